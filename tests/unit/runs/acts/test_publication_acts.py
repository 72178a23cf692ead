"""What editors are told about publishing, beside what readers then get. The desk and its figures are made up."""

import pytest

from ballotcast.errors import InputError, StateError
from ballotcast.runs.acts import reviews
from ballotcast.runs.acts.starts import start_outcome
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.series import is_public
from ballotcast.runs.products import FORECAST
from ballotcast.runs.subject import Subject
from ballotcast.v1 import run_service_pb2 as pb
from tests.made_up_desk import CYCLE, MadeUpDesk


@pytest.fixture
def desk():
    desk = MadeUpDesk()
    desk.run()
    return desk


def told(desk, *act, **fields):
    return " ".join(desk.carry_out(desk.decide(*act, **fields)).effects)


def says_paused(desk):
    return desk.catalogue.bulletin(CYCLE).HasField("pause_time")


@pytest.mark.parametrize("what", ["approve", "discard", "withdraw", "withdraw poll", "cancel", "pause"])
def test_the_second_editor_hears_who_got_there_first_and_is_logged(desk, what):
    poll = desk.add(10, 1 if "withdraw" in what else -30)
    run = desk.start() if what == "cancel" else desk.run()
    act = {
        "discard": ("withdraw", run),
        "withdraw poll": (what, poll),
        "pause": ("publishing", pb.ACTION_PAUSE),
    }.get(what, (what, run))
    field = "readers_note" if what == "approve" else "note"
    seen = desk.decide(*act, "Editor B", reason="B's reason", **{field: "B's note"}).outcome.etag
    assert desk.carry_out(desk.decide(*act, "Editor A", **{field: "A's note"})).changed
    before = desk.state

    second = desk.carry_out(desk.decide(*act, "Editor B", reason="B's reason", **{field: "B's note"}), seen)
    assert (second.changed, second.first_author, desk.state) == (False, "Editor A", before)
    assert second.effects[0].startswith("Nothing was changed")
    logged = desk.log[-1]
    assert (logged.author, "B's reason" in logged.reason) == ("Editor B", True)
    assert what == "cancel" or "B's note" in logged.reason + logged.outcome.note


def test_a_pauses_note_is_edited_and_comes_down_without_harming_the_standing_one(desk):
    desk.act(pb.ACTION_NOTE, note="Our method changed.")
    desk.act(pb.ACTION_PAUSE, note="We are loking.")
    desk.act(pb.ACTION_NOTE, note="We are looking.", life=pb.NOTE_LIFE_PAUSE)
    assert desk.notes() == ["We are looking.", "Our method changed."]
    words = told(desk, "publishing", pb.ACTION_RESUME)
    assert "The pause's note is down: “We are looking.”" in words
    assert "The standing note stays: “Our method changed.”" in words
    assert desk.notes() == ["Our method changed."]
    with pytest.raises(StateError, match="no pause's note"):
        desk.act(pb.ACTION_NOTE, note="Too late", life=pb.NOTE_LIFE_PAUSE)


def test_a_note_put_up_during_a_pause_is_said_to_stay(desk):
    desk.act(pb.ACTION_PAUSE, note="One"), desk.act(pb.ACTION_NOTE, note="Two")
    with pytest.raises(InputError, match="say which"):
        desk.act(pb.ACTION_NOTE)
    assert "The standing note stays: “Two”" in told(desk, "publishing", pb.ACTION_RESUME)
    assert desk.notes() == ["Two"]


def test_a_note_that_the_last_release_erased_does_not_come_back(desk):
    for action, note in ((pb.ACTION_NOTE, "Erased"), (pb.ACTION_PAUSE, "Paused")):
        desk.acts.append(pb.Act(cycle=CYCLE, action=action, note=note, act_time=desk.now()))
    assert desk.notes() == ["Paused"]
    desk.act(pb.ACTION_RESUME)
    assert desk.notes() == []


@pytest.mark.parametrize("ending", ["approval", "taken down"])
def test_the_notice_outlasts_a_resumption_while_readers_have_an_outdated_run(desk, ending):
    left = desk.add(10, 30)
    desk.approve(desk.run())
    desk.act(pb.ACTION_PAUSE, note="Candidate A has left.")
    desk.change(left, retracted=True)
    assert "The pause's notice stays on the forecast" in told(desk, "publishing", pb.ACTION_RESUME)
    held = desk.run()
    assert (is_public(held), desk.notes(), says_paused(desk)) == (False, ["Candidate A has left."], True)
    if ending == "approval":
        assert "notice is down" in told(desk, "approve", held)
    else:
        desk.act(pb.ACTION_NOTE, life=pb.NOTE_LIFE_PAUSE)
    assert (desk.notes(), says_paused(desk)) == ([], False)


@pytest.mark.parametrize("ending", ["a week", "withdrawal", "taken down"])
def test_an_approvals_note_has_its_own_life(desk, ending):
    desk.add(10, -30)
    approved = desk.approve(desk.run(), readers_note="A debate moved the polls.")
    desk.act(pb.ACTION_PAUSE), desk.act(pb.ACTION_RESUME), desk.add(10, 1)
    assert (is_public(desk.run()), desk.notes()) == (True, ["A debate moved the polls."])
    if ending == "a week":
        desk._ticks += 8 * 86400
        desk.run()
    elif ending == "withdrawal":
        assert "note is down: “A debate" in told(desk, "withdraw", approved, note="Wrong")
    else:
        desk.act(pb.ACTION_NOTE)
    assert desk.notes() == []


def test_keeping_an_outdated_run_holds_only_for_the_changes_that_were_seen(desk):
    polls = desk.add(10, 1), desk.add(10, 2)
    desk.run(), desk.change(polls[0], retracted=True)
    desk.act(pb.ACTION_KEEP)
    assert desk.state.is_kept(desk.outdated[FORECAST]).author == "Editor A"
    desk.change(polls[1], retracted=True)
    assert desk.state.is_kept(desk.outdated[FORECAST]) is None


def test_a_withdrawal_says_what_readers_fall_back_on(desk):
    first = desk.series.standing
    desk.add(10, 2)
    words = told(desk, "withdraw", desk.run(), note="Wrong")
    assert f"Readers' latest is the forecast of 2028-05-10 (Run {first.id}), with 50%" in words
    assert "next Run will be held" in words
    assert "Readers have no forecast" in told(desk, "withdraw", first, note="Wrong")


def test_a_withdrawal_warns_of_an_outdated_fallback_and_never_brings_an_embargoed_poll_back(desk):
    poll = desk.add(10, 2)
    desk.run(), desk.change(poll, embargoed=True)
    latest = desk.run()
    with pytest.raises(StateError, match=r"fall back on .* under embargo"):
        desk.withdraw(latest)
    unchecked = reviews.withdraw(
        desk.state,
        latest,
        pb.ReviewRunRequest(note="Wrong"),
        reviews.Staleness(unknown=True),
        "A",
        desk.now(),
    )
    assert any("could not be checked" in each.before for each in unchecked.outcome.effects)
    desk.change(poll, embargoed=False, retracted=True)
    assert "the forecast that readers fall back on is outdated" in told(
        desk, "withdraw", latest, note="Wrong"
    )


def test_the_held_days_are_approved_in_one_act(desk):
    desk.act(pb.ACTION_PAUSE), desk.backfill(7, 9)
    for author, changed in (("Editor A", True), ("Editor B", False)):
        days = reviews.days_to_approve(desk.state)
        outcome = desk.carry_out(
            reviews.approve(desk.state, days, pb.ReviewRunRequest(), desk.staleness, author, desk.now())
        )
        assert (outcome.changed, len(desk.series.days)) == (changed, 4)
    assert outcome.first_author == "Editor A"


def test_a_first_run_by_hand_says_that_it_turns_the_forecast_on(desk):
    def words(state):
        return " ".join(each.before for each in start_outcome(state, FORECAST, "", trial=False).effects)

    assert ElectionRuns(Subject(CYCLE)).scheduled == []
    assert (
        "will turn the forecast on" in words(ElectionRuns(Subject(CYCLE))),
        "will turn" in words(desk.state),
    ) == (
        True,
        False,
    )
    desk.act(pb.ACTION_OFF)
    assert "will be held" in words(desk.state)
