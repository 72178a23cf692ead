"""Calls, paths and the estimate in the made-up Senate, where each party needs 18 races. Every count is invented."""

from dataclasses import replace
from datetime import date

import pytest

from ballotcast.election.calendar import eastern_hour
from ballotcast.election.counts import Count
from ballotcast.simulation.night import night
from ballotcast.simulation.night.calls import doubts, read_call
from ballotcast.simulation.night.count_screen import screen
from ballotcast.simulation.night.estimate import MOST_SURE
from ballotcast.v1.forecast_service_pb2 import Call, Night
from tests.made_up_senate import CONTROL, ELECTION_DAY, MARGINS, senate_run

DAY, LATE = date.fromisoformat(ELECTION_DAY), eastern_hour(date.fromisoformat(ELECTION_DAY), 26)
OUTLOOK, FORECAST = senate_run(simulations=2000)
SENATE, RACES = OUTLOOK.electorate, list(MARGINS)


def calls(dem=(), rep=()):
    return [Call(unit=code, party=party) for party, own in (("dem", dem), ("rep", rep)) for code in own]


def count(code, margin, percent=100, time=LATE):
    votes = SENATE.voters[SENATE.index[code]] * percent / 100
    return Count(
        time, code, round(votes * (100 + margin) / 200), round(votes * (100 - margin) / 200), percent
    )


def estimated(margins, made=()):
    counts = screen([count(*each) for each in margins.items()], OUTLOOK, DAY)
    assert not counts.set_aside
    forecast = night(OUTLOOK, FORECAST, made, counts).forecast
    return forecast, {unit.code: unit for unit in forecast.units}


def deciding(made, new, electorate=SENATE):
    found = doubts(Night(forecast=FORECAST, calls=made), new, electorate, LATE)
    return [each.text for each in found if not each.unit]


def test_each_of_a_states_two_races_is_called_by_its_own_name_and_an_ally_for_the_party():
    read = [
        read_call(unit, winner, FORECAST, SENATE)
        for unit, winner in (("ga-s2", "D"), ("Maine", "Linden"), ("Georgia (special)", "Robin"))
    ]
    assert read == calls(["GA-S2", "ME-S2"], ["GA-S3"])


def test_the_call_that_decides_control_needs_a_second_yes():
    decides = "this decides control of the Senate: the "
    assert deciding(calls(RACES[:16]), calls(RACES[16:17])) == []
    assert deciding(calls(RACES[:17]), calls(RACES[17:18])) == [f"{decides}Democrats would have 51 seats"]
    assert deciding(calls(rep=RACES[18:]), calls(rep=RACES[17:18])) == [
        f"{decides}Republicans would have 50 seats and the tie-break"
    ]
    assert deciding(calls(RACES[:18]), calls(RACES[18:19])) == []


def test_a_call_that_leaves_an_unaligned_senator_the_balance_needs_a_second_yes():
    made = [
        *calls(RACES[:17], [code for code in RACES[18:] if code != "NE-S2"]),
        Call(unit="NE-S2", party="other"),
    ]
    assert deciding(made, calls(rep=RACES[17:18])) == [
        "this decides control of the Senate: nobody could reach a majority"
    ]


def test_no_call_decides_what_the_seats_not_up_have_decided_or_what_nobody_can_win():
    for control in (replace(CONTROL, dem_not_up=55, rep_not_up=10), None):
        assert deciding(calls(rep=RACES[1:]), calls(RACES[:1]), replace(SENATE, control=control)) == []


def test_a_race_closes_with_its_state():
    early = eastern_hour(DAY, 18)
    [doubt] = doubts(Night(forecast=FORECAST), calls(rep=["GA-S3"]), SENATE, early)
    assert doubt.text == "the last polls in Georgia (special) are open until 19:00 Eastern"
    assert not screen([count("GA-S3", -1, 10, early)], OUTLOOK, DAY).good


def test_the_paths_are_the_ways_to_the_seats_that_each_party_lacks():
    left = ["GA-S2", "GA-S3", "ME-S2"]
    rest = [code for code in RACES if code not in left]
    dem, rep = night(OUTLOOK, FORECAST, calls(rest[:17], rest[17:])).paths
    assert (dem.called_votes, rep.called_votes) == (17, 15)
    assert sorted(list(path.units) for path in dem.paths) == [[code] for code in left]
    assert [sorted(path.units) for path in rep.paths] == [left]
    assert max(path.probability for path in dem.paths) <= 1 - rep.paths[0].probability


def test_one_of_a_states_races_is_not_counted_for_the_other():
    _, units = estimated({"GA-S2": 7})
    assert units["GA-S2"].margin == pytest.approx(7, abs=0.5)
    assert MARGINS["GA-S3"] + 0.5 < units["GA-S3"].margin < 3
    assert units["GA-S3"].margin == pytest.approx(units["NC-S2"].margin, abs=0.5)


@pytest.mark.parametrize(("won", "party"), [(18, "dem"), (17, "rep")])
def test_a_full_count_gives_control_by_the_seats_not_up_and_the_tie_break_but_calls_nothing(won, party):
    margins = {code: MARGINS[code] + (6 if place < won else -6) for place, code in enumerate(RACES)}
    forecast, units = estimated(margins)
    assert getattr(forecast, f"{party}_win_probability") == pytest.approx(MOST_SURE, abs=0.002)
    assert forecast.dem_electoral_votes == pytest.approx(won, abs=0.02)
    assert not any(unit.decided for unit in units.values())


def test_control_is_certain_once_the_calls_reach_it():
    assert estimated({"GA-S2": 1}, calls(rep=RACES[17:]))[0].rep_win_probability == 1
