"""A guess at how a file is read, for the desk to confirm. Nothing is stored by it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, islice, zip_longest

from msgspec.structs import replace

from ballotcast.election.cycles import PARTIES, Cycle
from ballotcast.election.units import find_unit
from ballotcast.errors import InputError
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.counts import MOST_PERCENT_IN
from ballotcast.sources.dates import read_span
from ballotcast.sources.header import (
    Header,
    Layout,
    find_columns,
    headings_in,
    squash,
    top_rows,
    without_footnotes,
)
from ballotcast.sources.joined import with_year
from ballotcast.sources.mapped import closest_layout, mapped_row, places_of
from ballotcast.sources.mapping import IGNORE, SHARE, SourceMapping
from ballotcast.sources.meaning.judging import label_role
from ballotcast.sources.meaning.labels import is_descriptive, is_number
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, OFFICE, SUBSAMPLE
from ballotcast.sources.numbers import number_readings
from ballotcast.sources.parties import party_of_primary
from ballotcast.sources.polls.names import heading_name, reads_as_a_name
from ballotcast.sources.populations import POPULATION_OF
from ballotcast.sources.roles import layouts_of, role_of
from ballotcast.sources.sheets import Sheet, open_sheets

ROWS_SHOWN, ROWS_READ, MOST_LABELS = 5, 100_000, 30


@dataclass(frozen=True)
class Proposal:
    mapping: SourceMapping
    """It lists every heading, the ignored ones too."""
    headings: tuple[str, ...]
    first_rows: tuple[tuple[str, ...], ...]
    labels: Mapping[str, tuple[str, ...]]
    """The distinct cells of each column that has few."""
    missing: tuple[str, ...]
    """The roles that a column or a constant must still give."""
    sheets: tuple[str, ...]
    json_paths: tuple[str, ...]


def _within(low: float, high: float) -> Callable[[str], object]:
    return lambda text: any(
        low <= n <= high for n in number_readings(text.lstrip("<").split(" ")[0]).values()
    )


_SHARE = _within(0, MOST_PERCENT_IN)
_PLAINLY: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(
        ("start_date", "end_date", "dates", "released"), lambda text: read_span(with_year(text, "2000"))
    ),
    "time": lambda text: ":" in text and read_span(text),
    "state": lambda text: not is_number(text) and find_unit(text),
    "party": party_of_primary,
    "population": lambda text: squash(text) in POPULATION_OF,
}
"""The roles that a column's cells show by themselves. For the others, the heading must be like the role's too."""
_CELLS = {
    **dict.fromkeys(
        ("pollster", "candidate", "rater"), lambda text: not is_number(text) and "://" not in text
    ),
    **dict.fromkeys(
        ("pct", "percent_in", "approve", "disapprove", "dem_share", "rep_share", "chance"), _SHARE
    ),
    **dict.fromkeys(("dem", "rep", "votes", "total_votes", "value", "interest"), is_number),
    "sample_size": _within(100, 10**6),
    "year": _within(1900, 2100),
} | _PLAINLY


def file_headings(content: bytes, mapping: SourceMapping | None = None) -> tuple[str, ...]:
    """List the headings of a file's table, which is the one that a mapping reads, if it can."""
    given = mapping or SourceMapping()
    return tuple(headings_in(_header_row(open_sheets(content, given.file.rows), (), given)[2])[:-1])


def propose_mapping(kind: str, content: bytes, cycle: Cycle, given: SourceMapping | None = None) -> Proposal:
    """Guess the role of each column that `given` does not name. The kind may be "counts"."""
    given, layouts, sheets = given or SourceMapping(), layouts_of(kind, cycle), open_sheets(content)
    sheet, line, cells = _header_row(
        open_sheets(content, given.file.rows) if given.file.rows else sheets, layouts, given
    )
    headings = headings_in(cells)[:-1]
    rows = [row for number, row in islice(sheet.rows(), ROWS_READ) if number > line and any(row)]
    columns = {
        heading: list(dict.fromkeys(map(without_footnotes, dict.fromkeys(column[1:]))))
        for heading, column in zip(headings, zip_longest(cells, *rows, fillvalue=""), strict=False)
    }
    roles = min((_roles_in(layout, columns) for layout in layouts), key=lambda each: each[0])[1]
    kept = {
        headings[place]: given.columns[each] for each, place in places_of(given.columns, headings).items()
    }
    taken = {*kept.values(), *given.constants} - {SHARE}
    roles = {each: role for each, role in roles.items() if role not in taken}
    roles = {each: kept.get(each) or roles.get(each) or label_role(each) or IGNORE for each in headings}
    labels = {each: tuple(texts) for each, texts in columns.items() if len(texts) <= MOST_LABELS}
    wanted = {each: _wanted(labels[each]) for each in labels if roles[each] == IGNORE and each not in kept}
    names = {
        each: f"{heading_name(each)[0]} ({role[0].upper()})"
        for each, role in roles.items()
        if kind == "polls"
        and role in PARTIES
        and reads_as_a_name(each)
        and not (layouts[0].recognise or bool)(each)
    }
    place = {"rows" if sheet.is_json else "sheet": sheet.name} if sheet.is_json or len(sheets) > 1 else {}
    mapping = replace(
        given,
        columns=roles,
        labels={each: texts for each, texts in wanted.items() if texts} | given.labels,
        names=given.names | names | {each: name for each, name in given.names.items() if each in names},
        file=replace(given.file, **place),
    )
    missing = list(
        map(role_of, closest_layout(Header(sheet, line, cells, layouts[0], {}), layouts, mapping).missing)
    )
    ends = [
        text for each, role in roles.items() if role in ("end_date", "dates") for text in columns[each][:50]
    ]
    if ends and not any(map(read_span, ends)) and "year" not in {*roles.values(), *given.constants}:
        missing.append("year")
    return Proposal(
        mapping,
        tuple(headings),
        tuple(tuple([*row, *[""] * len(headings)][: len(headings)]) for row in rows[:ROWS_SHOWN]),
        labels,
        tuple(missing),
        tuple(each.name for each in sheets if each.is_worksheet),
        tuple(each.name for each in sheets if each.is_json),
    )


def _header_row(
    sheets: Sequence[Sheet], layouts: Sequence[Layout], given: SourceMapping
) -> tuple[Sheet, int, list[str]]:
    """In each sheet it is the first row with nearly the most words. The sheet with the most known ones is taken."""
    if given.columns and (found := mapped_row(sheets, given, required=False)):
        return found
    best = []
    for _, rows in groupby(top_rows(sheets, given.file.sheet), key=lambda row: row[0]):
        counted = [(len({cell for cell in row[2] if cell and not is_number(cell)}), row) for row in rows]
        most = max(count for count, _ in counted)
        count, row = next(each for each in counted if each[0] >= 0.6 * most)
        known = max((len(find_columns(headings_in(row[2])[:-1], each)) for each in layouts), default=0)
        best.append(((known, 0 if row[0].is_json else count), row))
        if row[0].separator and count > 2 and all(len(each[2]) > 2 for _, each in counted[-2:]):
            break
    if not best:
        raise InputError("the file is empty: it needs a header row and data")
    return max(best, key=lambda each: each[0])[1]


def _roles_in(layout: Layout, columns: Mapping[str, list[str]]) -> tuple[float, dict[str, str]]:
    """Give a layout's roles by the headings' spellings and then by the cells, and say how badly it fits."""

    def holds(heading: str, check: Callable[[str], object]) -> bool:
        texts = [text for text in columns[heading][:200] if not is_blank(text)]
        return 2 * sum(bool(check(text)) for text in texts) >= max(len(texts), 1)

    headings = list(columns)
    spelt = {headings[at[0]]: role_of(name) for name, at in find_columns(headings, layout).items()}
    roles = {
        each: role
        for each, role in spelt.items()
        if holds(each, _CELLS.get(role, bool))
        or all(map(is_blank, columns[each]))
        or role in ("state", "party", "population")
    }
    lacking = 0.0
    for name in [
        *layout.required,
        *(each for each in ("state", "pollster", "sample_size", "time") if each in layout.optional),
    ][::-1]:
        role = role_of(name)
        if role in roles.values() or ("dates" in roles.values() and role.endswith("_date")):
            continue
        free = [
            each for each in headings if each not in roles and role in _CELLS and holds(each, _CELLS[role])
        ]
        likeness = {
            each: max(
                SequenceMatcher(None, key, squash(each)).ratio() + (len(key) > 2 and key in squash(each))
                for key in layout.heading_keys[name]
            )
            for each in free
        }
        heading = max(reversed(free), key=likeness.__getitem__, default="")
        sole = (
            len(free) == 1 and name in layout.required and role not in PARTIES and not is_descriptive(heading)
        )
        if heading and (role in _PLAINLY or sole or likeness[heading] > 0.6):
            roles[heading] = role
            lacking += 0.3
        else:
            lacking += name in layout.required
    if layout.share and "pollster" in layout.required:
        roles |= {
            each: SHARE
            for each in headings
            if each not in roles and reads_as_a_name(each) and holds(each, _SHARE)
        }
        lacking += 2 * (sum(role in (SHARE, *PARTIES) for role in roles.values()) < 2)
    if "embargo" in layout.optional and "embargo" not in roles.values():
        roles |= {each: "embargo" for each in headings if "embargo" in squash(each)}
    return lacking, roles


def _wanted(texts: Sequence[str]) -> list[str]:
    """Beside "President" or "All", other labels are likely to be other offices, or parts of the sample."""
    wanted = [
        text for text in texts if any(each.is_wanted(text) for each in (OFFICE, GENERAL_ELECTION, SUBSAMPLE))
    ]
    return wanted if len(wanted) < len(texts) and any(not is_blank(text) for text in wanted) else []
