"""Calls: reading one as an editor types it, and saying which need a second yes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from ballotcast.election.calendar import CAMPAIGN_ZONE, campaign_day
from ballotcast.election.contests import Contest
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.errors import InputError
from ballotcast.simulation.conditions import SIDES, Condition, parse_conditions
from ballotcast.simulation.elections import OTHER
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call, Night
from ballotcast.wording import PARTY_NAMES, percent

DECIDING, UNLIKELY = "deciding", "unlikely"
"""How the ids of these kinds of doubt begin."""


@dataclass(frozen=True)
class Doubt:
    """Why a call needs a second yes."""

    id: str
    """It stays the same while the figures in the text drift."""
    text: str
    unit: str = ""
    """Empty if it concerns the calls together."""


def as_conditions(
    calls: Sequence[Call], electorate: Electorate, candidates: Sequence[str]
) -> tuple[Condition, ...]:
    """Return the calls as conditions. Raises `InputError` unless each gives a contest to a candidate.

    A third candidate whom the forecast does not know is taken as "other".
    """
    typed = (
        f"{c.unit}={c.candidate if c.party == OTHER and c.candidate in candidates else c.party}"
        for c in calls
    )
    conditions = parse_conditions(list(typed), electorate, candidates)
    for each in conditions:
        if each.subject not in electorate.units or not each.winner:
            noun = electorate.office.contest_noun
            raise InputError(f"cannot call {each.text}: call a {noun} for dem, rep or other")
    return conditions


def read_call(unit: str, winner: str, forecast: Forecast, electorate: Electorate) -> Call:
    """Return the call of a unit, in any common spelling, for a party or for a third candidate by name."""
    code = electorate.parse(unit)
    names = electorate.thirds_in(code, (each.candidate for each in forecast.shares if each.party == OTHER))
    try:
        [read] = as_conditions([Call(unit=code, party=winner)], electorate, names)
    except InputError:
        choices = ", ".join(["dem", "rep", *(name for name in names if name.lower() != OTHER)])
        raise InputError(
            f"cannot call {unit} for {winner!r}: name a {electorate.office.contest_noun}, and {choices} or other"
        ) from None
    if read.winner in (*SIDES, OTHER):
        return Call(unit=read.subject, party=read.winner)
    return Call(unit=read.subject, party=OTHER, candidate=read.winner)


def doubts(standing: Night, new: Sequence[Call], electorate: Electorate, now: datetime) -> list[Doubt]:
    """Return the reasons why these further calls need a second, explicit yes. With none they can go out.

    `standing` is the night before them. It should hold the estimate from the count, even if readers do not see it.
    """
    return [
        *(
            reason
            for call in new
            for reason in _own_doubts(standing.forecast, call, electorate.contest(call.unit), now)
        ),
        *_deciding(standing.calls, new, electorate),
    ]


def _own_doubts(forecast: Forecast, call: Call, contest: Contest, now: datetime) -> Iterator[Doubt]:
    unit, name = next(each for each in forecast.units if each.code == call.unit), contest.name
    closing = contest.last_closing(date.fromisoformat(forecast.election_day))
    if now < closing:
        local = closing.astimezone(CAMPAIGN_ZONE)
        until = f"{local:%H:%M} Eastern"
        if campaign_day(now) < date.fromisoformat(forecast.election_day):
            until += f" on {local.date()}"
        yield Doubt(f"open {call.unit}", f"the last polls in {name} are open until {until}", call.unit)
    named = [
        each.win_probability for each in unit.shares if call.candidate and each.candidate == call.candidate
    ]
    chance = named[0] if named else getattr(unit, f"{call.party}_win_probability")
    if chance < 0.5:
        yield Doubt(
            f"{UNLIKELY} {call.unit}",
            f"the estimate gives {_called(call)} only {percent(chance)} in {name}",
            call.unit,
        )


def _deciding(earlier: Sequence[Call], new: Sequence[Call], electorate: Electorate) -> Iterator[Doubt]:
    office, decides = electorate.office, f"this decides {electorate.office.prize}"
    (before, was_open), (after, is_open) = (
        _lacking(calls, electorate) for calls in (earlier, [*earlier, *new])
    )
    for (party, name), lacking in after.items():
        if lacking <= 0 < before.get((party, name), 1):
            total = electorate.majority(party) - lacking
            broken = " and the tie-break" if 2 * total == electorate.size else ""
            yield Doubt(
                f"{DECIDING} {name}", f"{decides}: {name} would have {total} {office.votes_noun}{broken}"
            )
    if min(before.values()) <= was_open and min(after.values()) > is_open:
        then = ", so the House would choose" if office is Office.PRESIDENT else ""
        yield Doubt(DECIDING, f"{decides}: nobody could reach a majority{then}")


def _lacking(calls: Sequence[Call], electorate: Electorate) -> tuple[dict[tuple[str, str], int], int]:
    """Return the votes that each side still lacks, by its party and name, and the votes that are not called."""
    side, latest = electorate.office.side, {call.unit: call for call in calls}
    lacking = {(party, side(party)): electorate.to_win(party) for party in SIDES}
    for code, call in latest.items():
        key = call.party, side(call.party) if call.party in SIDES else _called(call)
        lacking[key] = lacking.get(key, electorate.to_win(OTHER)) - electorate.contest(code).votes
    return lacking, electorate.total - sum(electorate.contest(code).votes for code in latest)


def _called(call: Call) -> str:
    return f"the {PARTY_NAMES[call.party]}" if call.party in SIDES else call.candidate or "another candidate"
