"""The desk's calls in the made-up Senate, where each party needs 18 races."""

from datetime import UTC, datetime

import pytest

from ballotcast.errors import InputError
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.acts.calls import make_calls
from ballotcast.runs.night.reckoner import Reckoner
from ballotcast.v1.night_pb2 import CallUnitsRequest, NightState
from tests.made_up_senate import MARGINS, senate_run
from tests.unit.runs.night.desk import words


def call(unit, winner, won=(), three_way=False):
    state = NightState(calls=[{"unit": code, "party": "dem"} for code in won])
    reckoner = Reckoner(*senate_run(simulations=2000, three_way=three_way))
    reckoner.reckon(state, []).apply(state)
    request = CallUnitsRequest(calls=[{"unit": unit, "party": winner}])
    called = make_calls(state, request, Hand("Editor A", datetime(2030, 11, 6, 12, tzinfo=UTC)))
    reckoner.reckon(called.state, []).apply(called.state)
    return called


def test_the_call_of_an_independent_ally_names_the_candidate_and_decides_control():
    called = call("Maine", "Linden", [code for code in MARGINS if code != "ME-S2"][:17])
    assert words(called.outcome) == (
        "This will decide control of the Senate. Readers will see Maine called for Ash Linden (I)."
    )
    assert [each.id for each in called.doubts] == ["deciding the Democrats"]


@pytest.mark.parametrize("three_way", [False, True])
def test_a_races_third_candidate_is_called_by_name_whether_or_not_the_forecast_foresaw_it(three_way):
    called = call("Nebraska", "Vale", three_way=three_way)
    assert words(called.outcome) == "Readers will see Nebraska called for Quinn Vale."
    [nebraska] = (unit for unit in called.state.forecast.units if unit.code == "NE-S2")
    assert nebraska.other_win_probability == 1


@pytest.mark.parametrize(
    ("unit", "winner", "field"), [("GA-S2", "Vale", "calls[0].party"), ("Georgia", "dem", "calls[0].unit")]
)
def test_a_call_for_another_races_candidate_or_of_two_races_is_refused_by_its_field(unit, winner, field):
    with pytest.raises(InputError) as refused:
        call(unit, winner, three_way=True)
    assert refused.value.field == field
