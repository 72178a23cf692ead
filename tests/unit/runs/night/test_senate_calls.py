"""The desk's calls in the made-up Senate, where each party needs 18 races."""

from datetime import UTC, datetime

from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.acts.calls import make_calls
from ballotcast.runs.night.reckoner import Reckoner
from ballotcast.v1.night_pb2 import CallUnitsRequest, NightState
from tests.made_up_senate import MARGINS, senate_run
from tests.unit.runs.night.desk import words


def test_the_call_of_an_independent_ally_names_the_candidate_and_decides_control():
    others = [code for code in MARGINS if code != "ME-S2"][:17]
    state = NightState(calls=[{"unit": code, "party": "dem"} for code in others])
    Reckoner(*senate_run(simulations=2000)).reckon(state, []).apply(state)

    request = CallUnitsRequest(calls=[{"unit": "Maine", "party": "Linden"}])
    called = make_calls(state, request, Hand("Editor A", datetime(2030, 11, 6, 12, tzinfo=UTC)))
    assert words(called.outcome) == (
        "This will decide control of the Senate. Readers will see Maine called for Ash Linden (I)."
    )
    assert [each.id for each in called.doubts] == ["deciding the Democrats"]
