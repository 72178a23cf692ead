"""Replies of the Associated Press's elections API, versions 2 and 3: the presidential counts and calls."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime

import msgspec

from ballotcast.election.counts import Count
from ballotcast.election.states import STATES
from ballotcast.election.units import DISTRICTS, DISTRICTS_OF
from ballotcast.errors import InputError
from ballotcast.sources.parties import OTHER_PARTY, party_named
from ballotcast.sources.sheets import check_is_data

_MOST_IN_A_DISTRICT = 0.75
"""The largest part of a state's counted votes that one of its districts is taken to hold."""


class _Candidate(msgspec.Struct, rename="camel"):
    first: str | None = None
    last: str | None = None
    party: str | None = None
    vote_count: int | None = None
    winner: str | None = None


class _ReportingUnit(msgspec.Struct, rename="camel"):
    state_postal: str = ""
    level: str = ""
    reportingunit_level: int | None = None
    reportingunit_name: str | None = None
    elect_total: int | None = None
    last_updated: datetime | None = None
    eevp: float | None = None
    precincts_reporting_pct: float | None = None
    candidates: list[_Candidate] = []


class _Race(msgspec.Struct, rename="camel"):
    office_id: str = msgspec.field(default="", name="officeID")
    race_type_id: str = msgspec.field(default="G", name="raceTypeID")
    test: bool = False
    results_type: str = ""
    seat_name: str | None = None
    seat_num: int | str | None = None
    eevp: float | None = None
    reporting_units: list[_ReportingUnit] = []


class _Reply(msgspec.Struct, rename="camel"):
    election_date: date | None = None
    races: list[msgspec.Raw] = []
    """Each is decoded alone, so that one faulty race does not cost the others their counts."""
    timestamp: datetime | None = None
    nextrequest: str | None = None
    is_truncated: bool = False


@dataclass(frozen=True)
class UnitReport:
    """What one reply says of one state or district."""

    unit: str
    test: bool
    """True for the AP's test data, which must never reach a reader."""
    count: Count | None
    """None if the reply has no usable count, in which case `fault` says why."""
    fault: str
    by_precincts: bool
    """True if the AP gave no expected vote, so that `percent_in` is the percent of precincts reporting."""
    winner: str
    """"dem", "rep" or "other" if the AP has called the unit. It is "" if not, and after a retraction."""
    winner_name: str


@dataclass(frozen=True)
class ApReply:
    election_day: date | None
    """None in a reply that only says that nothing has changed."""
    reports: tuple[UnitReport, ...]
    """The presidential general election only, in order of unit. Counties and the national total are left out."""
    next_request: str
    """The address that gives the races that change after this reply, or ""."""
    truncated: bool
    """True if more is waiting at `next_request` already."""
    faults: tuple[str, ...] = ()
    """Why each race or place that could not be read was left out."""


def read_ap_reply(content: bytes) -> ApReply:
    check_is_data(content)
    try:
        reply = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"), type=_Reply, strict=False)
        if not reply.election_date and (reply.races or not reply.nextrequest):
            raise msgspec.DecodeError("it has no electionDate")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"this is not a reply of the AP's elections API ({error}): check the address"
        ) from None
    found: dict[tuple[str, bool], list[UnitReport]] = {}
    faults = []
    for text in reply.races:
        try:
            race = msgspec.json.decode(text, type=_Race, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            faults.append(f"a race cannot be read ({error})")
            continue
        presidential = (race.office_id, race.race_type_id) == ("P", "G")
        for place in filter(_is_statewide_or_district, race.reporting_units if presidential else ()):
            if unit := _unit(race, place):
                report = _report(unit, race, place, reply.timestamp)
                found.setdefault((unit, report.test), []).append(report)
            else:
                faults.append(f"{place.state_postal}: a race is for a district, and does not say which")
    reports = tuple(_settled(found[key]) for key in sorted(found))
    return ApReply(reply.election_date, reports, reply.nextrequest or "", reply.is_truncated, tuple(faults))


def _is_statewide_or_district(place: _ReportingUnit) -> bool:
    statewide = place.level == "state" or (not place.level and place.reportingunit_level == 1)
    return place.state_postal in (STATES if statewide else DISTRICTS_OF if place.level == "district" else ())


def _unit(race: _Race, place: _ReportingUnit) -> str | None:
    """Name the state or district, or give None for a district that cannot be identified.

    Version 2 gives Maine's and Nebraska's districts as places within the state's race, one of them "At Large".
    Version 3 gives each as a race of its own at the level "state", with a seat and one electoral vote.
    """
    state, within = place.state_postal, place.level == "district"
    label = f"{race.seat_name or ''} {race.seat_num or ''} {place.reportingunit_name or ''}"
    if within:
        label = place.reportingunit_name or ""
    if state not in DISTRICTS_OF or re.search(r"(?i)at.large|statewide", label):
        return state
    if not within and (place.elect_total or 0) > 1:
        return state
    if number := re.search(r"[1-9]\d*", label):
        district = f"{state}-{number[0]}"
        return district if district in DISTRICTS else None
    return None if within or place.elect_total == 1 or re.search(r"(?i)district|\bcd\b", label) else state


def _report(unit: str, race: _Race, place: _ReportingUnit, replied: datetime | None) -> UnitReport:
    sides: dict[str, list[int]] = {}
    for candidate in place.candidates:
        if candidate.vote_count is not None:
            sides.setdefault(_side(candidate), []).append(candidate.vote_count)
    # A race's own expected vote is its state's, unless the race is the nation's and lists every state.
    one_state = unit in STATES and all(each.state_postal == unit for each in race.reporting_units)
    expected = race.eevp if place.eevp is None and one_state else place.eevp
    percent_in = place.precincts_reporting_pct if expected is None else expected
    time, count, fault = place.last_updated or replied, None, ""
    if not {"dem", "rep"} <= sides.keys():
        fault = "the reply lacks the Democrat's or the Republican's votes"
    elif time is None or percent_in is None:
        fault = "the reply does not say when the count was made, or how much of the vote it is"
    else:
        other = max(sides.get(OTHER_PARTY, ()), default=None)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        count = Count(time, unit, max(sides["dem"]), max(sides["rep"]), percent_in, other)
    winners = [candidate for candidate in place.candidates if candidate.winner == "X"]
    winner = winners[0] if len(winners) == 1 else None
    return UnitReport(
        unit=unit,
        test=race.test or race.results_type.lower() in ("t", "test"),
        count=count,
        fault=fault,
        by_precincts=expected is None,
        winner=_side(winner) if winner else "",
        winner_name=" ".join(filter(None, (winner.first, winner.last))) if winner else "",
    )


def _side(candidate: _Candidate) -> str:
    return party_named(candidate.party or "") or OTHER_PARTY


def _settled(reports: list[UnitReport]) -> UnitReport:
    """Of one unit's reports in a reply the latest stands, then the fullest, and then one with a call.

    A report of Maine or Nebraska that is far smaller than another is an unmarked district's, and is left out.
    """
    if reports[0].unit in DISTRICTS_OF and (counted := [each.count.votes for each in reports if each.count]):
        least = _MOST_IN_A_DISTRICT * max(counted)
        reports = [each for each in reports if each.count and each.count.votes >= least]

    def rank(report: UnitReport) -> tuple[object, ...]:
        count = report.count
        figures = (
            (count.time, count.votes, not report.by_precincts, count.percent_in, count.dem) if count else ()
        )
        return figures, report.winner

    return max(reports, key=rank)
