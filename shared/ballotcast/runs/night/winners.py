"""Names for a call's place and winner, and whether two calls agree."""

from collections.abc import Iterable

from ballotcast.election.states import NATION, NATION_NAME
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.wording import PARTY_NAMES

NOBODY = "none"


def is_same_person(first: str, second: str) -> bool:
    """The AP gives a full name where polls may give only the last."""
    shorter, longer = sorted((set(name.casefold().split()) for name in (first, second)), key=len)
    return shorter <= longer


def agree(first: Call, second: Call) -> bool:
    """A call for a third candidate who is not named agrees with a call for any."""
    return first.party == second.party and is_same_person(first.candidate, second.candidate)


def stands(call: Call, own: Call | None) -> bool:
    """Say whether a call is made already. Naming a third candidate who was left unnamed is a change."""
    return own is not None and agree(call, own) and bool(own.candidate or not call.candidate)


def winner_of(call: Call) -> str:
    """Give the winner as a request names them."""
    return call.candidate or call.party or NOBODY


def place_name(code: str, forecast: Forecast) -> str:
    """Give a contest's name for readers. A count that is set aside may be of a place that the forecast lacks."""
    names = (unit.name for unit in forecast.units if unit.code == code)
    return next(names, NATION_NAME if code == NATION else code)


def winner_name(call: Call, forecast: Forecast) -> str:
    """Give a name such as "Candidate A (D)", or "the Democrat" while there is no nominee."""
    if call.party not in PARTY_NAMES:
        return call.candidate or "a third candidate"
    nominee = forecast.dem_nominee if call.party == "dem" else forecast.rep_nominee
    running = (
        each for contest in forecast.contests if contest.code == call.unit for each in contest.candidates
    )
    if own := next((each for each in running if call.party in (each.party, each.caucus)), None):
        return f"{own.name} ({'I' if own.party == 'other' else own.party[0].upper()})"
    return f"{nominee} ({call.party[0].upper()})" if nominee else f"the {PARTY_NAMES[call.party]}"


def call_text(call: Call, forecast: Forecast) -> str:
    """Give words such as "Ohio for Candidate A (D)"."""
    return f"{place_name(call.unit, forecast)} for {winner_name(call, forecast)}"


def call_of(calls: Iterable[Call], unit: str) -> Call | None:
    return next((call for call in calls if call.unit == unit), None)
