"""Calls: reading one as an editor types it, and saying which need a second yes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from ballotcast.election.calendar import CAMPAIGN_ZONE, campaign_day
from ballotcast.election.counts import last_closing
from ballotcast.election.units import NAME_OF, UNITS, majority_of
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


def as_conditions(calls: Sequence[Call], candidates: Sequence[str]) -> tuple[Condition, ...]:
    """Raises `InputError` unless each call gives a state or district to a party or a third candidate.

    A third candidate whom the forecast does not know is taken as "other".
    """
    typed = (
        f"{c.unit}={c.candidate if c.party == OTHER and c.candidate in candidates else c.party}"
        for c in calls
    )
    conditions = parse_conditions(list(typed), candidates)
    for each in conditions:
        if each.subject not in UNITS or not each.winner:
            raise InputError(f"cannot call {each.text}: call a state or district for dem, rep or other")
    return conditions


def read_call(unit: str, winner: str, forecast: Forecast) -> Call:
    """Return the call of a unit, in any common spelling, for a party or for a third candidate by name."""
    names = [each.candidate for each in forecast.shares if each.party == OTHER]
    try:
        [read] = as_conditions([Call(unit=unit, party=winner)], names)
    except InputError as error:
        if "unknown state" in str(error):
            raise
        choices = ", ".join(["dem", "rep", *(name for name in names if name.lower() != OTHER)])
        raise InputError(
            f"cannot call {unit} for {winner!r}: name a state or district, and {choices} or other"
        ) from None
    if read.winner in (*SIDES, OTHER):
        return Call(unit=read.subject, party=read.winner)
    return Call(unit=read.subject, party=OTHER, candidate=read.winner)


def doubts(standing: Night, new: Sequence[Call], now: datetime) -> list[Doubt]:
    """Return the reasons why these further calls need a second, explicit yes. With none they can go out.

    `standing` is the night before them. It should hold the estimate from the count, even if readers do not see it.
    """
    return [
        *(reason for call in new for reason in _own_doubts(standing.forecast, call, now)),
        *_deciding(standing, new),
    ]


def _own_doubts(forecast: Forecast, call: Call, now: datetime) -> Iterator[Doubt]:
    unit, name = next(each for each in forecast.units if each.code == call.unit), NAME_OF[call.unit]
    closing = last_closing(call.unit, date.fromisoformat(forecast.election_day))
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


def _deciding(standing: Night, new: Sequence[Call]) -> Iterator[Doubt]:
    votes = {unit.code: unit.electoral_votes for unit in standing.forecast.units}
    majority = majority_of(sum(votes.values()))

    def totals(calls: Sequence[Call]) -> dict[str, int]:
        winners = {call.unit: _called(call) for call in calls}
        return {
            name: sum(votes[code] for code in winners if winners[code] == name) for name in winners.values()
        }

    before, after = totals(standing.calls), totals([*standing.calls, *new])
    for name, total in after.items():
        if before.get(name, 0) < majority <= total:
            yield Doubt(
                f"{DECIDING} {name}",
                f"this decides the presidency: {name} would have {total} electoral votes",
            )
    was_possible, is_possible = (
        max(each.values(), default=0) + sum(votes.values()) - sum(each.values()) >= majority
        for each in (before, after)
    )
    if was_possible and not is_possible:
        yield Doubt(
            DECIDING, "this decides the presidency: nobody could reach a majority, so the House would choose"
        )


def _called(call: Call) -> str:
    return f"the {PARTY_NAMES[call.party]}" if call.party in SIDES else call.candidate or "another candidate"
