"""What each act of the night says, beside what it does. Every figure is made up."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from ballotcast.election.units import NAME_OF
from ballotcast.errors import InputError, StateError
from ballotcast.runs.night.acts import additions, calls, feeds, freezes, proposals, rulings, switches
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.clock import clock
from ballotcast.runs.night.counts import figures_text
from ballotcast.runs.night.queue import alarms, decisions
from ballotcast.runs.night.rehearsals import archived_script, made_up_script
from ballotcast.runs.night.views import stale_since
from ballotcast.v1.night_pb2 import CallUnitsRequest, Expectation, NightFeed, SetNightFeedRequest
from ballotcast.wire.counts import encode_count
from tests.unit.runs.night.desk import FIRST, SECOND, Night, untimed, words
from tests.unit.simulation.night.made_up_nights import DAY, at, screened
from tests.unit.simulation.outlooks import ELECTORATE

YEARS_LATER = Hand("Editor A", datetime(2027, 1, 2, tzinfo=UTC))


@pytest.fixture
def night():
    return Night()


def told(night):
    return [each.name.removeprefix("night.") for each in night.events]


@pytest.mark.parametrize(
    ("act", "arguments"),
    [
        (switches.switch_estimate, [True]),
        (switches.switch_following, [True]),
        (switches.switch_final, [True]),
        (switches.expect, [Expectation(unit="PA", shift=5)]),
        (calls.retract_call, ["WY", "A note"]),
        (proposals.dismiss_proposal, ["VT", "dem"]),
        (rulings.hold_feed, ["PA"]),
    ],
)
def test_the_second_editor_hears_who_was_first_and_is_logged(night, act, arguments):
    night.call(WY="rep")
    night.ap_says(VT="dem")
    assert night.do(act, *arguments).changed
    second = act(night.state, *arguments, SECOND)
    assert (second.state, second.outcome.changed, second.outcome.first.author) == (
        night.state,
        False,
        "Editor A",
    )
    assert "by Editor A" in words(second.outcome)
    assert [entry.reason for entry in second.entries] == [SECOND.reason]


def test_a_calls_etag_outlasts_the_estimates_drift_but_its_second_yes_covers_no_new_doubt(night):
    night.add(night.count("PA", 21, 80, swing=-12))
    first, before = night.call(PA="dem", confirmed=False), night.estimated("PA")
    night.add(night.count("PA", 22, 82, swing=-12))
    later = night.call(PA="dem", confirmed=False)
    assert later.doubts
    assert night.estimated("PA") != before
    assert first.outcome.etag == later.outcome.etag
    assert night.call(PA="dem", doubt_ids=["open PA"]).doubts
    assert not night.call(PA="dem", doubt_ids=[each.id for each in first.doubts]).doubts


@pytest.mark.parametrize(("winner", "said"), [("dem", "has called Wyoming for"), ("", "has retracted")])
def test_a_call_that_the_ap_has_turned_from_says_so_and_is_not_the_one_that_was_read(night, winner, said):
    def tried():
        request = CallUnitsRequest(calls=[{"unit": "WY", "party": "rep"}], confirmed=True)
        return calls.make_calls(night.state, request, FIRST)

    night.ap_says(WY="rep")
    read = tried()
    night.ap_says(WY=winner)
    assert "AP" not in words(read.outcome)
    assert tried().outcome.etag != read.outcome.etag
    assert said in words(tried().outcome)
    assert ("an alarm" in words(tried().outcome), len(alarms(tried().state))) == (True, 1)


def test_a_call_against_one_that_was_turned_down_promises_no_alarm(night):
    night.ap_says(WY="dem")
    night.do(proposals.dismiss_proposal, "WY", "dem")
    said = words(night.call(WY="rep").outcome)
    assert ("the AP has called" in said, "alarm" in said, alarms(night.state)) == (True, False, [])


def test_the_log_has_a_doubt_only_beside_the_call_that_it_concerns(night):
    entries = night.call(YEARS_LATER, WY="dem", VT="dem").entries
    assert {each.unit: "Wyoming" in each.reason for each in entries} == {"WY": True, "VT": False}


def test_a_call_for_a_second_third_candidate_is_a_changed_call(night):
    night.ap_says(UT="Candidate X")
    night.state.calls.add(unit="UT", party="other", candidate="Candidate Y")
    request = {"calls": [{"unit": "UT", "party": "Candidate X"}], "confirmed": True}
    assert [each.kind for each in alarms(night.state)] == ["reversal"]
    with pytest.raises(StateError, match=r"already called for Candidate Y.*a changed call"):
        calls.make_calls(night.state, CallUnitsRequest(**request), SECOND)
    changed = calls.make_calls(night.state, CallUnitsRequest(**request, change=True), SECOND)
    assert [call.candidate for call in changed.state.calls] == ["Candidate X"]
    assert [each.call.candidate for each in changed.state.retractions] == ["Candidate Y"]
    assert ([each.action for each in changed.entries], alarms(changed.state)) == (["retract", "call"], [])


def test_turning_down_is_refused_once_the_ap_has_changed_its_call(night):
    night.ap_says(OH="dem")
    seen = proposals.dismiss_proposal(night.state, "OH", "", FIRST).outcome
    night.ap_says(OH="rep")
    assert proposals.dismiss_proposal(night.state, "OH", "", FIRST).outcome.etag != seen.etag
    with pytest.raises(StateError, match=r"the AP has called Ohio for .*(Republican|\(R\))"):
        night.do(proposals.dismiss_proposal, "OH", "dem")
    night.ap_says(OH="")
    with pytest.raises(StateError, match="has retracted its call of Ohio"):
        night.do(proposals.dismiss_proposal, "OH", "")


def test_the_aps_retraction_or_other_side_is_an_alarm_until_an_editor_decides(night):
    night.call(WY="rep", OK="rep")
    night.ap_says(AL="rep", WY="rep", OK="rep")
    night.ap_says(WY="", OK="dem")
    queue = [(each.unit, each.kind, each.alarm) for each in decisions(night.state)]
    assert queue == [("OK", "reversal", True), ("WY", "retraction", True), ("AL", "proposal", False)]
    assert told(night) == ["called", "called", "alarm", "alarm"]
    night.do(proposals.dismiss_proposal, "OK", "dem")
    night.do(calls.retract_call, "WY", "The AP withdrew it.")
    assert alarms(night.state) == []
    [retracted] = night.shown.retractions
    assert (retracted.call.unit, retracted.call.party, retracted.note) == ("WY", "rep", "The AP withdrew it.")
    assert FIRST.reason not in str(night.shown) + str(night.events)
    night.ap_says(OK="")
    assert [each.kind for each in alarms(night.state)] == ["retraction"]


def test_a_followed_retraction_reaches_readers_and_stays_an_alarm(night):
    night.do(switches.switch_following, True)
    night.ap_says(WY="rep")
    night.ap_says(WY="")
    assert ([each.call.unit for each in night.shown.retractions], night.called()) == (["WY"], {})
    assert ([each.kind for each in alarms(night.state)], told(night)) == (
        ["followed"],
        ["called", "alarm", "retracted"],
    )
    night.do(proposals.dismiss_proposal, "WY", "none")
    assert decisions(night.state) == []


def test_putting_a_followed_alarm_away_leaves_the_aps_new_call_to_be_decided(night):
    night.do(switches.switch_following, True)
    night.ap_says(WY="rep")
    night.ap_says(WY="dem")
    night.do(proposals.dismiss_proposal, "WY", "dem")
    assert [(each.kind, each.winner) for each in decisions(night.state)] == [("proposal", "dem")]


def test_an_editors_call_after_a_followed_one_is_never_retracted_by_following(night):
    night.do(switches.switch_following, True)
    night.ap_says(WY="rep")
    [doubt] = night.call(WY="dem", change=True, confirmed=False).doubts
    assert "overturns the call of Wyoming" in doubt.text
    night.call(WY="dem", change=True)
    night.ap_says(WY="")
    assert night.called() == {"WY": "dem"}


def test_an_act_that_frees_a_state_for_the_aps_call_says_that_it_goes_out(night):
    night.do(switches.switch_following, True)
    night.call(WY="dem")
    night.do(rulings.hold_feed, "OK")
    night.ap_says(WY="rep", OK="rep")
    assert "its call of Wyoming for" in words(night.do(calls.retract_call, "WY", ""))
    assert "its call of Oklahoma for" in words(night.rule(rulings.release_feed, "OK"))
    night.ap_says()
    assert night.called() == {"WY": "rep", "OK": "rep"}


def test_a_retraction_does_not_send_out_a_call_of_the_aps_that_was_turned_down(night):
    night.do(switches.switch_following, True)
    night.call(WY="dem")
    night.ap_says(WY="rep")
    night.do(proposals.dismiss_proposal, "WY", "rep")
    assert "will no longer be called" in words(night.do(calls.retract_call, "WY", ""))
    night.ap_says()
    assert night.called() == {}


def test_the_webhook_hears_when_a_standing_count_goes_with_an_earlier_one_that_it_repeats(night):
    counted = night.count("PA", 22, 50)
    first, _ = night.add(counted, replace(counted, time=at(23)))
    night.rule(rulings.dismiss_count, first.id)
    assert (night.standing("PA"), told(night)) == (None, ["count_dismissed"])


def test_a_dismissal_names_the_count_that_will_stand_and_can_be_undone(night):
    good, bad, worse = night.add(*(night.count("PA", 21 + n, 30 + 20 * n, swing=4 * n) for n in range(3)))
    assert figures_text(bad.count) in words(night.rule(rulings.dismiss_count, worse.id)).split("Readers")[1]
    assert night.standing("PA").id == bad.id
    assert night.rule(rulings.dismiss_count, worse.id, SECOND).first.author == "Editor A"
    night.rule(rulings.dismiss_count, bad.id)
    assert "no count of Pennsylvania" in words(night.rule(rulings.dismiss_count, good.id))
    assert figures_text(good.count) in words(night.rule(rulings.restore_count, good.id)).split("Readers")[1]
    assert (night.standing("PA").id, [each.id for each in night.state.dismissed]) == (
        good.id,
        [bad.id, worse.id],
    )


def test_a_held_feed_changes_nothing_until_it_is_released_but_a_typed_count_stands(night):
    [first] = night.add(night.count("PA", 21, 30))
    night.do(rulings.hold_feed, "Pennsylvania")
    night.do(switches.switch_following, True)
    held, elsewhere = night.add(night.count("PA", 22, 50), night.count("OH", 22, 50))
    assert ([each.id for each in night.state.counts], night.state.held[0].id) == (
        [elsewhere.id, first.id],
        held.id,
    )
    night.type(untimed(night.count("PA", 0, 60)))
    assert night.standing("PA").count.percent_in == 60
    [last] = night.add(night.count("PA", 25, 95, swing=9))
    night.do(rulings.hold_feed, "WY")
    night.ap_says(WY="rep")
    assert night.called() == {}
    assert figures_text(last.count) in words(night.rule(rulings.release_feed, "PA"))
    assert night.standing("PA").id == last.id


def test_a_typed_count_stands_or_the_editor_is_told_why_not(night):
    counted = night.count("PA", 22, 50, other=9000)
    [standing] = night.add(counted)
    assert "older than the count that stands" in words(night.type(encode_count(night.count("PA", 21, 40))))
    repeat = night.type(untimed(counted))
    assert (repeat.changed, repeat.first.author) == (False, "wire")
    night.rule(rulings.dismiss_count, standing.id)
    assert f"repeats count {standing.id}, which was dismissed, by Editor A" in words(
        night.type(untimed(counted))
    )
    assert night.standing("PA").count.percent_in == 40
    for other in (900, 950):
        assert "Readers will see" in words(night.type(untimed(replace(counted, other=other))))
        assert night.standing("PA").count.other == other
    assert "set aside" in words(night.type(untimed(replace(counted, dem=counted.dem * 10))))


def test_a_count_typed_now_replaces_one_whose_source_is_a_few_minutes_ahead(night):
    night.add(night.count("PA", 24.1, 50))
    night.type(untimed(night.count("PA", 0, 55)))
    assert night.standing("PA").count.percent_in == 55


def test_a_dismissal_of_an_earlier_release_still_covers_counts_that_differ_only_in_other(night):
    counted = night.count("PA", 22, 50, other=9000)
    first, _ = night.add(counted, replace(counted, time=at(23), other=9001), origin="")
    night.rule(rulings.dismiss_count, first.id)
    assert night.standing("PA") is None


def test_a_file_is_told_of_each_state_whose_count_does_not_stand(night):
    night.do(rulings.hold_feed, "OH")
    sent = [night.count(code, 22, 50) for code in ("PA", "OH")]
    said = words(additions.send_counts(night.state, night.book(), sent, "counts.csv", FIRST).outcome)
    assert ("feed is held" in said, "see this count: Pennsylvania" in said) == (True, True)


def test_a_fresh_count_clears_the_stale_mark_in_the_same_step(night):
    night.state.stale_since.FromDatetime(at(21))
    night.type(untimed(night.count("PA", 0, 50)))
    assert not night.shown.HasField("stale_since")


def test_a_final_night_keeps_everything_takes_nothing_and_can_be_reopened(night):
    night.add(night.count("PA", 22, 50))
    night.call(WY="rep")
    night.state.stale_since.FromDatetime(at(22))
    night.do(switches.switch_final, True)
    shown = night.shown
    assert (shown.final_time.ToDatetime(UTC), len(shown.calls), len(shown.counts)) == (FIRST.now, 1, 1)
    assert not shown.HasField("stale_since")
    assert stale_since(night.state, at(22), at(99), timedelta(minutes=3)) is None
    for refused in (lambda: night.call(VT="dem"), lambda: night.type(untimed(night.count("PA", 0, 60)))):
        with pytest.raises(StateError, match="declared final, by Editor A"):
            refused()
    night.do(switches.switch_final, False)
    assert not night.shown.HasField("final_time")
    assert told(night) == ["called", "final", "reopened"]


def test_a_count_typed_in_a_rehearsal_keeps_its_clock():
    night = Night(rehearsal=True)
    assert "REHEARSAL" in words(night.type(untimed(night.count("PA", 0, 10)), YEARS_LATER))
    assert clock(night.state, YEARS_LATER.now) == ELECTORATE.contest("PA").first_closing(DAY)
    night.add(night.count("OH", 21, 40))
    for percent in (20, 30):
        night.type(untimed(night.count("PA", 0, percent)), YEARS_LATER)
        assert night.standing("PA").count.percent_in == percent
    assert at(21) <= clock(night.state, YEARS_LATER.now) < at(21.01)
    with pytest.raises(InputError, match="leave its time out"):
        night.type(encode_count(replace(night.count("PA", 0, 40), time=YEARS_LATER.now)), YEARS_LATER)


def test_a_rehearsals_counts_fall_on_its_own_night_and_made_up_ones_say_so(night):
    script = archived_script([night.count("PA", 22, 50), night.count("PA", 21, 30)], date(2028, 11, 7), 60)
    assert [
        each.time - ELECTORATE.contest("PA").first_closing(date(2028, 11, 7)) for each in script.counts
    ] == [timedelta(hours=hours) for hours in (1, 2)]
    assert script.waits == [timedelta(0), timedelta(minutes=1)]
    made_up = made_up_script(night.frozen[0], DAY, 60, "no mirror")
    assert ("MADE-UP" in made_up.source, "no mirror" in made_up.source) == (True, True)
    assert (len(screened(made_up.counts).latest), screened(made_up.counts).set_aside) == (51, ())


def test_a_second_freeze_thaw_or_feed_changes_nothing(night):
    night.state.forecast.run_id = "r1"
    frozen = freezes.freeze(None, night.state, "r1", FIRST).state
    assert freezes.freeze(frozen, night.state, "r1", SECOND).outcome.first.author == "Editor A"
    thawed = freezes.thaw(frozen, True, SECOND).state
    assert freezes.thaw(thawed, False, FIRST).outcome.first.author == "Editor B"
    request = SetNightFeedRequest(feed=NightFeed(format="file", url="https://example.org/c.csv?token=secret"))
    first = feeds.set_feed(frozen, [], request, FIRST)
    second = feeds.set_feed(first.state, [first.feed], request, SECOND)
    assert (second.outcome.first.author, "secret" in repr((first.outcome, first.entries))) == (
        "Editor A",
        False,
    )


def test_a_call_of_every_state_says_first_that_it_decides_the_presidency_and_names_each_winner_once(night):
    called = night.call(**{unit: "dem" if margin > 0 else "rep" for unit, margin in night.margins.items()})
    deciding, *winners = (each.after for each in called.outcome.effects)
    assert (deciding, len(winners)) == ("This decides the presidency.", 2)
    assert all(NAME_OF[unit] in " ".join(winners) for unit in night.margins)
