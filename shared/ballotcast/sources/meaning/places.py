"""Each row's unit, from its `state` column and from any other column that names a place."""

import re
from collections.abc import Callable

import pandas as pd

from ballotcast.election.states import NATION, REGIONS
from ballotcast.election.units import DISTRICTS, STATE_OF, find_unit
from ballotcast.inputs.kinds import TEXT
from ballotcast.sources.blanks import is_blank, is_empty
from ballotcast.sources.header import SECTION, squash
from ballotcast.sources.meaning.labels import is_notes, is_number, plain_heading
from ballotcast.sources.values import Values

_NAMED = r"( name| code| id| fips| number| num| no| abbr)?"
_DISTRICT_HEADING = re.compile(rf"((congressional|cong|house|electoral) )?(district|dist|cd|seat){_NAMED}")
_PART_HEADING = re.compile(
    r"(county|counties|parish|borough|city|town|township|municipality|precinct|ward|metro( area)?|msa|cbsa|dma"
    rf"|media market|zip|tract|locality)( or \w+| city| parish)?{_NAMED}"
)
_PLACE_HEADING = re.compile(
    r"((poll|survey|sample|sub) )?(state|location|geography|geo|region|area|place|jurisdiction|country|nation"
    rf"|territory|where|locale)( polled| surveyed| covered)?{_NAMED}"
)
_CODE_HEADING = re.compile(r"(geo ?id|fips|area fips) ?(code)?")
_DISTRICT = re.compile(
    r"(?i)(congressional|district|dist|cd|no|[\W_])*0*(\d\d?)(\.0|st|nd|rd|th)?(congressional|district|cd|\W)*"
)
_AROUND_A_PLACE = re.compile(
    r"(?i)^(in|among) |( voters| adults| residents)?( only| polls?| sample| approval)?$|:.*"
)
_ORDINALS = {"first": "1", "second": "2", "third": "3"}
_WHOLE = frozenset(
    "all total totals statetotal statewide state atlarge allcounties alldistricts wholestate overall 0 00 000 "  # noqa: SIM905
    "president uspresident presidential pres potus".split()
)
_GROUPS_OF_STATES = re.compile(
    rf"(the)?({'|'.join(REGIONS)}|southeast|southwest|northwest|newengland|mid(dle)?atlantic|southatlantic|pacific"
    r"|mountain(west)?|(great)?(lakes|plains)|(rust|sun)belt|deepsouth|(east|west)(north|south)central|(east|west)coast)",
    re.I,
)

PART_FAULT = (
    "is only part of a state: rows for counties, cities and the like are not read, so give the state's own"
)


def place_reader(heading: str) -> Callable[[str, str], str | None] | None:
    """Return what reads a cell under a heading of places, given the row's unit so far. It gives None for no unit."""
    plain = plain_heading(heading)
    if _DISTRICT_HEADING.fullmatch(plain):
        return district_of
    if _PART_HEADING.fullmatch(plain):
        return part_of_state
    if _CODE_HEADING.fullmatch(plain):
        return _coded
    return _place if _PLACE_HEADING.fullmatch(plain) else None


def read_units(values: Values, required: bool = False) -> "pd.Series[str]":
    """Return each line's unit. Unless one is required, a line that names no place is about the nation.

    A second column may narrow the place, from the nation to a state or from a state to one of its districts.
    A line is rejected if such a column names a smaller place, or another one.
    """
    fault = "is unknown: use a postal code such as PA, a district such as ME-2, or US"
    units = values.parse("state", find_unit, TEXT, fault, required, is_empty).replace("", NATION)
    # A district's number means nothing until its state is known.
    for heading, role, cells in sorted(
        values.table.further(), key=lambda each: place_reader(each[1]) is district_of
    ):
        if read := place_reader(role):
            units = _narrowed(values, units, heading, cells, read)
        elif is_notes(role) and not (role == SECTION and "state" in values.table.cells):
            reject_other_places(values, units, heading, cells)
    return units


def reject_other_places(
    values: Values, units: "pd.Series[str]", heading: str, cells: "pd.Series[str]"
) -> None:
    """Reject the rows whose note, such as "Wyoming only", names another place. It never moves a row there."""
    bare = {text: _AROUND_A_PLACE.sub("", text[:80]) for text in cells.unique().tolist()}
    places = {
        text: find_unit(name) for text, name in bare.items() if len(squash(name)) > 3 and name[0].isalpha()
    }
    if any(places.values()):
        named = cells.map(lambda text: places.get(text) or NATION)
        other = (named != NATION) & (named != units) & (named != units.map(STATE_OF))
        values.reject(
            other, f"{heading[:60]} " + cells.str[:60].map(repr) + " is another place than " + units
        )


def _narrowed(
    values: Values,
    units: "pd.Series[str]",
    heading: str,
    cells: "pd.Series[str]",
    read: Callable[[str, str], str | None],
) -> "pd.Series[str]":
    pairs = list(zip(units.tolist(), cells.tolist(), strict=True))
    found: dict[tuple[str, str], str] = {}
    faults = {}
    for unit, text in set(pairs):
        named = unit if is_blank(text) or squash(text) in _WHOLE else read(unit, text)
        if named in (unit, NATION, STATE_OF.get(unit, NATION)):
            found[unit, text] = unit
        elif named and unit in (NATION, STATE_OF[named]):
            found[unit, text] = named
        else:
            fault = f"is another place than {unit}" if named else PART_FAULT
            if not named and unit == NATION:
                fault = "is not the nation, a state or a district with an electoral vote"
            faults[unit, text] = f"{heading[:60]} {text[:60]!r} {fault}"
    reasons = pd.Series([faults.get(pair, "") for pair in pairs], units.index, TEXT)
    values.reject(reasons != "", reasons)
    return pd.Series([found.get(pair, pair[0]) for pair in pairs], units.index, TEXT)


def _coded(unit: str, text: str) -> str | None:
    return None if re.fullmatch(r"\d{4,5}(?<!000)", text) else unit


def part_of_state(unit: str, text: str) -> str | None:
    return unit if find_unit(text) == unit == "DC" else None


def district_of(unit: str, text: str) -> str | None:
    text = re.sub("|".join(_ORDINALS), lambda word: _ORDINALS[word[0]], text.lower()[:60])
    if text == "al":
        return unit
    if number := _DISTRICT.fullmatch(text):
        district = f"{STATE_OF.get(unit)}-{int(number[2])}"
        return district if district in DISTRICTS else None
    return find_unit(text)


def _place(unit: str, text: str) -> str | None:
    if is_number(text) or (unit != NATION and _GROUPS_OF_STATES.fullmatch(squash(text))):
        return unit
    return district_of(unit, text) if squash(text) != "al" else "AL"
