"""The rule for unread columns: one that could change what a row means is never passed over in silence."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from ballotcast.errors import InputError
from ballotcast.sources.blanks import is_empty
from ballotcast.sources.dates import read_date
from ballotcast.sources.header import squash
from ballotcast.sources.meaning.labels import is_descriptive, is_notes, plain_heading, texts_in
from ballotcast.sources.meaning.places import names_places, place_headings
from ballotcast.sources.meaning.qualifier import Qualifier
from ballotcast.sources.meaning.vocabulary import STRUCK_OUT
from ballotcast.sources.reading import ReadOptions
from ballotcast.sources.table import SECTION, Table
from ballotcast.sources.values import FLAGS, Values

HEADINGS_LISTED = 12
LABEL_LENGTH = 40
"""Only cells this short show what their column is about, or are held to it."""

_KEEP_HEADING = re.compile(r"(is )?(use|used|include|included|keep|valid|publish|counts?|active|verified)")
_YEAR_HEADING = re.compile(r"(election |race )?(year|cycle)|(election|race|contest)( date| day| name)?")
_YEAR_OF_RACE = re.compile(
    r"(?i)(\w+ )?(\d{4} (\w+ )?(pres|general|election)\w*|(pres|general)\w* \d{4})( \w+)?"
)
_HOUR_OR_ZONE = re.compile(r"(lift|release|local)?(time|hour)(et|ct|mt|pt|utc)?|(time)?zone|tz")
_EMBARGO = re.compile(
    r"(?i)(?<!no )\bembargo(?!\w* (was |has |is )?(lifted|over|ended|expired))|\bhold (until|for)\b"
)


def judged_values(
    table: Table,
    options: ReadOptions,
    qualifiers: Sequence[Qualifier],
    year: int | None = None,
    window: tuple[date, date] | None = None,
) -> Values:
    """Start reading a table, by rejecting each row that an unread column shows to be something else.

    `year` is the election that every row must be about, if the kind of input has one. The columns that say nothing
    known, and could matter, are listed in a note.
    """
    values = Values(table, options, window)
    if "embargo" in table.cells and not all(map(is_empty, table.cells["embargo"].unique())):
        for heading in filter(_HOUR_OR_ZONE.fullmatch, map(squash, map(str, table.unread))):
            raise InputError(
                f"the column {heading[:60]!r} may be the embargo's: give its day, hour and zone in one cell,"
                " like 2020-10-31 06:00 ET"
            )
    for heading, cells in table.qualifying().items():
        if "embargo" in squash(heading):
            raise InputError(
                f"the column {heading[:60]!r} is not understood: "
                "only polls have an embargo, in one column named embargo, like 2020-10-31 06:00 ET"
            )
        held = dict.fromkeys(
            filter(_EMBARGO.search, texts_in(cells)), "mentions an embargo: give it under embargo"
        )
        faults = _faults(heading, cells, [*qualifiers, STRUCK_OUT]) | held
        _reject_cells(values, heading, cells, _other_years(heading, cells, year) | faults if year else faults)
    places = place_headings(table)
    if unread := [h for h in table.unread if not (h in places or is_descriptive(str(h)) or is_notes(str(h)))]:
        listed = ", ".join(repr(str(heading)[:40]) for heading in unread[:HEADINGS_LISTED])
        more = f" and {len(unread) - HEADINGS_LISTED} more" if len(unread) > HEADINGS_LISTED else ""
        values.notes.append(f"these columns give no figure that is stored: {listed}{more}")
    return values


def reject_qualified(values: Values, qualifiers: Sequence[Qualifier], among: "pd.Series[bool]") -> None:
    """Judge some of the rows by further qualifiers."""
    for heading, cells in values.table.qualifying().items() if among.any() else ():
        _reject_cells(values, heading, cells[among], _faults(heading, cells[among], qualifiers))


def reject_labels(
    values: Values, heading: str, cells: "pd.Series[str]", qualifiers: Sequence[Qualifier]
) -> None:
    """Reject the rows whose cell is nothing but an unwanted label."""
    faults = {
        text: each.fault for each in qualifiers for text in texts_in(cells) if each.is_unwanted(text, True)
    }
    _reject_cells(values, heading, cells, faults)


def _reject_cells(values: Values, heading: str, cells: "pd.Series[str]", faults: Mapping[str, str]) -> None:
    if faults:
        reasons = cells.map({text: f"{heading[:60]} {text[:60]!r} {fault}" for text, fault in faults.items()})
        values.reject_lines(reasons.index[reasons.notna()], reasons)


def _faults(heading: str, cells: "pd.Series[str]", qualifiers: Sequence[Qualifier]) -> dict[str, str]:
    """Return a fault for each distinct cell that has one. What a cell says goes before what its column implies."""
    plain, notes, texts = plain_heading(heading), is_notes(heading), texts_in(cells)
    qualifiers = [each for each in qualifiers if not re.fullmatch(each.harmless, plain)]
    named = [each for each in qualifiers if re.fullmatch(each.headings, plain)]
    if is_descriptive(heading) and not named:
        return {text: each.fault for each in qualifiers for text in texts if text.lower() in each.anywhere}
    flags = {text: FLAGS.get(text.lower()) for text in cells.unique().tolist() if text}
    if None not in flags.values():
        if _KEEP_HEADING.fullmatch(plain):
            return {text: STRUCK_OUT.fault for text, flag in flags.items() if not flag}
        # A yes under "primary" says what "primary" would say under any heading.
        meant = [each for each in qualifiers if each in named or each.is_unwanted(plain)]
        return {text: each.fault for each in meant for text, flag in flags.items() if flag}

    labels = [] if notes or names_places(heading) else [text for text in texts if len(text) <= LABEL_LENGTH]
    said: dict[str, str] = {}
    implied: dict[str, str] = {}
    for each in reversed(qualifiers):
        if heading != SECTION or each.telltale:
            said |= {text: each.fault for text in texts if each.is_unwanted(text, notes)}
            strict = texts if each in named else labels if any(map(each.is_telltale, labels)) else []
            implied |= {text: each.fault for text in strict if not _is_wanted(each, text)}
    return implied | said


def _is_wanted(qualifier: Qualifier, text: str) -> bool:
    """Beside "President", a matchup of two names is no other office."""
    return qualifier.is_wanted(text) or bool(re.search(r"(?i) (vs?\.?|versus) ", text))


def _other_years(heading: str, cells: "pd.Series[str]", year: int) -> dict[str, str]:
    """A column headed `year` may hold the year of the fieldwork or the rating, so any of the cycle's is sound."""
    plain = plain_heading(heading)
    named = bool(_YEAR_HEADING.fullmatch(plain))
    if not named and (is_descriptive(heading) or heading == SECTION):
        return {}
    sound = range(year - 3, year + 1) if plain == "year" else [year]
    faults = {}
    for text in cells.unique().tolist():
        if named or _YEAR_OF_RACE.fullmatch(text):
            day = read_date(text, False) or read_date(text, True)
            years = [day.year] if day else list(map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)))
            if years and not set(years) & set(sound):
                faults[text] = f"is not the election of {year}"
    return faults
