"""A night's state as counts, calls and proposals come in. Every count is made up."""

from dataclasses import replace
from datetime import timedelta

import pytest

from ballotcast.election.states import STATES
from ballotcast.errors import InputError, StateError
from ballotcast.runs.night import intake, reckoner
from ballotcast.runs.night.acts import calls, proposals, rulings, switches
from ballotcast.runs.night.queue import open_proposals
from ballotcast.runs.night.views import desk_night, readers_night, stale_since
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import Expectation
from ballotcast.wire.counts import encode_count
from tests.made_up_counts import ap_reply
from tests.unit.runs.night.desk import Night
from tests.unit.simulation.night.made_up_nights import DAY, at
from tests.unit.simulation.outlooks import ELECTORATE


@pytest.fixture
def night():
    return Night()


def test_readers_get_the_counts_at_once_and_the_estimate_only_on_the_air(night):
    before = readers_night(night.state, 1)
    night.add(night.count("PA", 22, 90, swing=-9))
    off = readers_night(night.state, 2)
    assert (off.forecast, list(off.course), [each.unit for each in off.counts]) == (
        before.forecast,
        [],
        ["PA"],
    )
    assert night.do(switches.switch_estimate, True).changed
    assert not night.do(switches.switch_estimate, True).changed
    on = readers_night(night.state, 3)
    assert on.forecast == desk_night(night.state, 3, []).estimate
    assert (
        on.course[-1].dem_win_probability
        == on.forecast.dem_win_probability
        < off.forecast.dem_win_probability
    )


def test_a_failed_estimate_leaves_the_counts_and_calls_on_the_air(night, monkeypatch):
    def failing(outlook, forecast, calls, counts=None, expected=None):
        raise ArithmeticError("made up")

    night.add(night.count("PA", 21, 40))
    night.do(switches.switch_estimate, True)
    monkeypatch.setattr(reckoner, "night", failing)
    night.add(night.count("PA", 22, 60))
    shown = readers_night(night.state, 1)
    assert (shown.estimate_on_air, shown.counts[0].percent_in, night.state.estimate_failure) == (
        False,
        60,
        "made up",
    )


def test_the_order_of_arrival_does_not_change_the_night(night):
    counts = [night.count("PA", 21, 30), night.count("PA", 22, 60, 2), night.count("MI", 22, 50, -3)]
    at_once = Night()
    at_once.add(*counts)
    for each in reversed(counts):
        night.add(each)
    assert night.state.estimate == at_once.state.estimate


def test_an_editor_can_accept_a_doubted_count_and_dismiss_a_standing_one_with_its_repeats(night):
    good = night.count("PA", 21, 50)
    first, doubted = night.add(good, replace(night.count("PA", 22, 60), dem=good.dem * 12))
    assert ([each.id for each in night.state.counts], night.state.set_aside[0].id) == ([first.id], doubted.id)
    night.rule(rulings.accept_count, doubted.id)
    night.add(replace(night.count("PA", 22.5, 60), dem=good.dem * 12))
    assert ([each.id for each in night.state.counts], list(night.state.set_aside)) == ([doubted.id], [])

    spike = night.state.course[-1].dem_win_probability
    night.rule(rulings.dismiss_count, doubted.id)
    assert ([each.id for each in night.state.counts], list(night.state.set_aside)) == ([first.id], [])
    assert spike not in [point.dem_win_probability for point in night.state.course]


def test_an_expectation_moves_the_estimate_its_own_way(night):
    night.add(night.count("PA", 21, 60))
    before = night.estimated("PA")
    night.do(switches.expect, Expectation(unit="Pennsylvania", shift=25))
    assert night.estimated("PA") > before
    with pytest.raises(InputError, match="from -100 to 100"):
        night.do(switches.expect, Expectation(unit="PA", shift=float("nan")))


def test_calls_in_doubt_are_made_all_together_or_not_at_all(night):
    assert "California" in night.call(CA="rep", Wyoming="rep", confirmed=False).doubts[0].text
    assert night.called() == {}
    assert "California" in night.call(CA="rep", Wyoming="rep").entries[0].reason
    assert not night.call(CA="rep", Wyoming="rep", confirmed=False).outcome.changed
    with pytest.raises(StateError, match="already called"):
        night.call(CA="dem")


def test_following_makes_the_aps_sure_calls_and_never_overrules_an_editor(night):
    night.ap_says(WY="rep", VT="dem", CA="rep", OK="rep", OH="")
    assert (night.called(), list(open_proposals(night.state))) == ({}, ["CA", "OK", "VT", "WY"])
    night.call(OK="rep", confirmed=False)
    night.do(switches.switch_following, True)
    night.ap_says()
    assert (night.called(), list(open_proposals(night.state))) == (
        {"OK": "rep", "VT": "dem", "WY": "rep"},
        ["CA"],
    )

    night.do(calls.retract_call, "VT", "")
    night.ap_says(WY="", VT="dem", OK="")
    assert (night.called(), list(open_proposals(night.state))) == ({"OK": "rep"}, ["CA", "OK"])


def test_silence_is_stale_only_while_votes_are_being_counted(night):
    patience = timedelta(minutes=3)
    silences = [(None, 22), (at(12), 17), (at(12), 19), (at(21), 21.01), (at(21), 22)]
    found = [stale_since(night.state, heard, at(hour), patience) for heard, hour in silences]
    assert found == [None, None, at(18), None, at(21)]
    night.state.calls.extend(Call(unit=state, party="dem") for state in STATES)
    assert stale_since(night.state, at(21), at(22), patience) is None


def test_a_count_from_the_future_is_taken_only_in_a_rehearsal(night):
    typed = [encode_count(night.count("PA", 22, 50))]
    with pytest.raises(InputError, match="dated in the future"):
        intake.from_messages(typed, intake.Occasion(DAY, False, at(21)), ELECTORATE)
    assert intake.from_messages(typed, intake.Occasion(DAY, True, at(21)), ELECTORATE).counts == [
        night.count("PA", 22, 50)
    ]


def test_a_late_or_future_report_of_the_aps_neither_makes_nor_undoes_a_call(night):
    def says(hour, *winners):
        reply = ap_reply([encode_count(night.count("WY", hour, 50))], winners, electionDate=str(DAY))
        said = intake.from_ap_reply(reply, intake.Occasion(DAY, False, at(24))).winners
        night.state, _ = proposals.propose(night.state, said)
        return [each.call.party for each in open_proposals(night.state).values()]

    assert says(30, ("WY", "Dem")) == []
    assert says(22, ("WY", "GOP")) == ["rep"]
    assert says(21) == ["rep"]
    assert says(23) == []
