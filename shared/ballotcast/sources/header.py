"""Finds a file's header row, and the layout that it shows, by the names of its columns."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ballotcast.errors import InputError, LimitError
from ballotcast.sources.limits import MAX_COLUMNS, MAX_TITLE_ROWS, check_shape
from ballotcast.sources.mapping import SHARE, MappingNeededError
from ballotcast.sources.sheets import Sheet

SECTION = "the heading above it"
"""A further column, which repeats the last title, or row with a single cell, above each line."""

_MAIN = ("pollster", "state", "start_date", "sample_size", "population")
_ROLES = {
    "candidate_name": "candidate", "candidate_votes": "votes", "simple_party": "party", "source_id": "poll_id",
    "mean_reverted_bias": "bias", "office_type": "office", "rated_as": "pollster_rating_name", "third": SHARE,
}  # fmt: skip
_FILLER = frozenset((
    "of", "the", "date", "day", "field", "fieldwork", "fielding", "poll", "polling", "polled", "survey", "surveyed",
    "sampled", "number", "collection", "interviewing", "data",
))  # fmt: skip
_VAGUE = ("name", "group", "house")
"""A "Polling group" is a pollster, but a "Group" may be anything."""
_LETTER_NOTE = re.compile(r"^(\d\d?(?:[.,]\d)?%?) ?\([a-z]\)$")
_PARTY_IN_SQUARE_BRACKETS = re.compile(r"^([^\W\d][^\[(]{0,200}?) ?\[(D|R|Dem|Rep|GOP)\]$")
"""Beside other brackets, as in "Pollster A (R)[41][D]", it is a footnote."""
_MATCHUP_IN_SQUARE_BRACKETS = re.compile(r"^([^\[(]{1,80}?) ?\[([DR])\]([^\[(]{4,80}?) ?\[([DR])\]$")
_PROVISIONAL = re.compile(r"^(\d[\d.,]{0,20}) ?(?:\([Ppr]\)|[pr])$")
"""Statistical offices mark preliminary and revised figures in this way."""
_FOOTNOTE = re.compile(
    r"(?<=\S) ?\[(?:[a-zA-Z]{1,2}|(?:[Nn](?:ote|b)? ?)?\d{1,4}|[Nn]ote [a-z]|citation needed)\]"
    r"|(?<=\S) ?[*^\u2020\u2021\u00a7\u00b9\u00b2\u00b3\u2070-\u2079\u1d43-\u1d4d]{1,4}$|(?<=\S)\^\w$"
)


@dataclass(frozen=True)
class Layout:
    """Each column's name, with its other spellings, the preferred first. Case and punctuation are ignored."""

    name: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    month_first: bool = False
    """The publisher writes 01/02 for 2 January, so that holds unless the rows show otherwise."""
    joined: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each column that can hold others, and stands in for them where the file has none of them."""
    advice: str = ""
    """What to add to the refusal of a header that lacks some of the required columns."""
    recognise: Callable[[str], str | None] | None = None
    """Names the column under a heading that no spelling matches, unless a spelling has found that column.

    Where several headings get one name, the later columns have their position after it, as in "dem 7".
    """
    share: Callable[[str], str | None] | None = None
    """Names, in the same way, a column that a mapping says is one candidate's."""
    side_by_side: bool = False
    """A mapping may give a row several candidates, each with a name, a figure and perhaps a party."""

    @cached_property
    def heading_keys(self) -> dict[str, list[str]]:
        columns = {**self.required, **self.optional}
        return {name: list(map(squash, (name, *spellings))) for name, spellings in columns.items()}

    @cached_property
    def heading_words(self) -> dict[str, list[frozenset[str]]]:
        """The words by which a wordier heading, such as "Start of fieldwork", names one of the main columns."""
        columns = {**{name: self.optional[name] for name in _MAIN if name in self.optional}, **self.required}
        return {
            name: list(filter(None, map(_telling_words, (name, *spellings))))
            for name, spellings in columns.items()
        }


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    line: int
    cells: list[str]
    layout: Layout
    places: dict[str, list[int]]
    """The positions of each column that was found: several, if its heading repeats."""
    names: Sequence[str] = ()
    """Under a mapping, each column's name. Its constants count as columns after the file's."""
    roles: Mapping[int, str] = field(default_factory=dict)
    """Under a mapping, the role of each further column."""
    required: Collection[str] | None = None

    @property
    def missing(self) -> list[str]:
        found = set(self.places)
        for name, held in self.layout.joined.items():
            if name in found and found.isdisjoint(held):
                found.update(held)
        return [role_of(name) for name in self.required or self.layout.required if name not in found]


def role_of(column: str) -> str:
    """Give the name by which a plain file, a mapping and a message know one of a layout's columns."""
    return _ROLES.get(family := column.split()[0], family)


def squash(text: str) -> str:
    """Reduce text to its letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def words_of(text: str) -> list[str]:
    """Split a heading or a label into lower-case words and numbers, at camelCase's capitals too."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def without_footnotes(text: str) -> str:
    """Trim a cell, and take off marks such as [12], [a], an asterisk or a chart's "@@" key. A link stays as it is."""
    text = text.partition("@@")[0].strip()
    if text.endswith(("p", "r", ")")):
        text = _PROVISIONAL.sub(r"\1", text)
    if "://" in text or (text[-1:].isalnum() and text.isascii() and "[" not in text and "^" not in text):
        return text
    text = _MATCHUP_IN_SQUARE_BRACKETS.sub(r"\1 (\2)\3 (\4)", text)
    return _LETTER_NOTE.sub(r"\1", _FOOTNOTE.sub("", _PARTY_IN_SQUARE_BRACKETS.sub(r"\1 (\2)", text)))


def headings_in(cells: Sequence[str]) -> list[str]:
    """Name a header's columns, and then `SECTION`. One that is blank or repeats has its number, as in "pct #7"."""
    names: dict[str, str] = {}
    for place, heading in enumerate(map(without_footnotes, cells), 1):
        name = heading if heading and heading.casefold() not in names else f"{heading} #{place}".strip()
        names[name.casefold() if name.casefold() not in names else str(place)] = name
    return [*names.values(), SECTION]


def top_rows(sheets: Iterable[Sheet], name: str = "") -> Iterator[tuple[Sheet, int, list[str]]]:
    """Give each row that could be a header, in any worksheet or the named one. Any failure to read comes last."""
    failures = []
    for sheet in (each for each in sheets if name in ("", each.name) or not each.is_worksheet):
        try:
            for line, cells in islice(sheet.rows(), MAX_TITLE_ROWS + 1):
                if any(cells[MAX_COLUMNS:]):
                    check_shape(1, len(cells))
                if "".join(cells).strip():
                    yield sheet, line, cells
        except LimitError:
            raise
        except InputError as error:  # cut at the wrong separator, a sound file can look broken
            failures.append(error)
    if failures:
        raise failures[0]


def find_header(sheets: Iterable[Sheet], layouts: Sequence[Layout]) -> Header:
    """Return the first row that has a layout's required columns. Earlier layouts are preferred."""
    found: list[Header] = []
    near = []
    for sheet, line, cells in top_rows(sheets):
        headings = list(map(without_footnotes, cells[:MAX_COLUMNS]))
        for layout in layouts if not found or found[-1].sheet is not sheet else ():
            header = Header(sheet, line, cells, layout, find_columns(headings, layout))
            if not header.missing and sum(map(bool, headings)) > 1:
                found.append(header)
                break
            is_data = len(header.places) < 2 and any(cell[:1].isdigit() for cell in cells)
            if header.missing:
                near.append(replace(header, places={}) if is_data else header)
        if found and not sheet.is_worksheet:
            break
    if not found:
        raise _no_header(max(near, key=lambda h: (_likeness(h), not h.layout.month_first), default=None))
    if len(found) > 1:
        names = ", ".join(repr(header.sheet.name) for header in found)
        raise MappingNeededError(f"several sheets hold such a table ({names})")
    return found[0]


def find_columns(headings: list[str], layout: Layout) -> dict[str, list[int]]:
    free: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        # Among candidates' columns, "Name +" is that candidate's lead.
        lead = "lead" if layout.recognise and heading.endswith(("+", "+/-")) else ""
        free.setdefault(squash(heading) + lead, []).append(place)
    places = {}
    for name, spellings in layout.heading_keys.items():
        if key := next(filter(free.__contains__, spellings), ""):
            places[name] = free.pop(key)
    held = layout.joined.get("sample_size", ()) if "sample_size" in places else ()
    if unfound := [name for name in layout.heading_words if name not in places and name not in held]:
        wordy = {
            _telling_words(headings[at[0]]): key for key, at in reversed(free.items()) if key not in _VAGUE
        }
        for name in unfound:
            if key := next((wordy[w] for w in layout.heading_words[name] if wordy.get(w) in free), ""):
                places[name] = free.pop(key)
    spelt = set(places)
    for key, group in free.items():
        family = layout.recognise(headings[group[0]]) if key and layout.recognise else None
        if family and family not in spelt:
            places[f"{family} {group[0]}" if family in places else family] = group
    return places


def _telling_words(heading: str) -> frozenset[str]:
    return frozenset(words_of(heading)) - _FILLER


def _likeness(header: Header) -> float:
    return 1 - len(header.missing) / len(header.layout.required)


def _no_header(nearest: Header | None) -> InputError:
    if nearest is None:
        return InputError("the file is empty: it needs a header row and data")
    needed = ", ".join(map(role_of, nearest.layout.required))
    if nearest.sheet.is_json:
        return MappingNeededError("the file is JSON, in a layout that is not known")
    if not _likeness(nearest):
        return MappingNeededError(f"no header row in the first {MAX_TITLE_ROWS} rows names {needed}")
    return MappingNeededError(
        f"the header on line {nearest.line} has no column for {', '.join(nearest.missing)}: "
        f"the {nearest.layout.name} layout needs {needed}{nearest.layout.advice}"
    )
