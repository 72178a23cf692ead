"""Rows that stop one product reach readers through no other, on the running system. Every figure is made up.

The tests share one system with its schedule on, and run in order. Each leaves nothing held for the next.
"""

import pytest

from ballotcast.runs.states import has_ended, standing_of
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import run_service_pb2 as pb
from tests.integration.test_console import screen_of
from tests.made_up_cycle import YEAR, ago, define_cycle, import_polls, import_results, import_rows
from tests.system import eventually, up

pytestmark = pytest.mark.slow
SHARED = [pb.HOLD_CAUSE_SHARED]
LIMITS = {"jump_probability": 1, "jump_margin": 2, "jump_unit_margin": 30, "jump_tracker": 15}
"""They let approval polls stop only their tracker, and other polls only the forecast."""


def import_approval(editor, letters, approve, days_ago=10):
    rows = (
        f"Pollster {each},{ago(days_ago + 2)},{ago(days_ago)},{900 + ord(each)},a,{approve},{95 - approve}"
        for each in letters
    )
    return import_rows(
        editor, "approval", "pollster,start_date,end_date,sample_size,population,approve,disapprove", rows
    )


def publish_all(editor):
    define_cycle(editor), import_results(editor)
    import_polls(editor, "ABCD", 50, 44), import_approval(editor, "ABCD", 45)
    for tracker in ("", "approval", "general"):
        assert standing_of(editor.run(pb.StartRunRequest(cycle=YEAR, tracker=tracker))) == "published"


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with up(tmp_path_factory.mktemp("home"), 1, daily_at="23:59:59", **LIMITS) as system:
        yield system


@pytest.fixture(scope="module")
def editor(system):
    with system.admin() as editor:
        publish_all(editor)
        yield editor


def latest(editor, tracker):
    return editor.runs.ListRuns(pb.ListRunsRequest(cycle=YEAR, tracker=tracker)).runs[0]


def runs_after(editor, change, tracker="approval"):
    """Make a change, and give its answer with the forecast's Run and the tracker's."""
    before = {name: latest(editor, name).id for name in ("forecast", tracker)}

    def ended(name):
        return eventually(
            lambda: (run := latest(editor, name)).id != before[name] and has_ended(run) and run, 180
        )

    return change(), *map(ended, before)


def retract(editor, poll_id):
    correction = inputs.Correction(reason="A slip", retract={"poll_id": poll_id, "kind": "approval"})
    editor.inputs.CreateCorrection(inputs.CreateCorrectionRequest(cycle=YEAR, correction=correction))


def review(method, run, **fields):
    """Decide as the dry run said, and give what it said."""
    seen = method(pb.ReviewRunRequest(run_id=run.id, validate_only=True, **fields)).outcome
    method(pb.ReviewRunRequest(run_id=run.id, outcome_etag=seen.etag, **fields))
    return " ".join(seen.effects)


def test_an_ordinary_approval_poll_holds_nothing(editor):
    _, *runs = runs_after(editor, lambda: import_approval(editor, "E", 46, days_ago=9))
    assert list(map(standing_of, runs)) == ["published"] * 2


def test_polls_that_stop_the_tracker_hold_the_forecast_until_they_are_taken_back(system, editor):
    wrong, forecast, tracker = runs_after(editor, lambda: import_approval(editor, "FGHIJK", 33, days_ago=5))
    assert (list(tracker.hold_causes), list(forecast.hold_causes)) == ([pb.HOLD_CAUSE_JUMP], SHARED)
    assert "approval tracker" in forecast.holds[0]
    assert "passed its own checks. If the approval tracker has" in screen_of(system, f"runs/{forecast.id}")
    assert f"discard the forecast of {ago(0)} (Run {forecast.id})" in review(editor.runs.WithdrawRun, tracker)
    assert standing_of(latest(editor, "forecast")) == "discarded"

    for poll_id in wrong.poll_ids[2:]:
        retract(editor, poll_id)
    retract(editor, wrong.poll_ids[1])
    diluted = editor.run(pb.StartRunRequest(cycle=YEAR))
    assert (list(diluted.hold_causes), diluted.holds[0].count("Pollster")) == (SHARED, 1)
    editor.run(pb.StartRunRequest(cycle=YEAR, tracker="approval"))
    _, *runs = runs_after(editor, lambda: retract(editor, wrong.poll_ids[0]))
    assert list(map(standing_of, runs)) == ["published"] * 2


def test_approving_the_tracker_publishes_the_forecast_that_waited_for_it(editor):
    _, _, tracker = runs_after(editor, lambda: import_approval(editor, "LMNOPQ", 33, days_ago=4))
    _, forecast, general = runs_after(editor, lambda: import_polls(editor, "E", 50, 44), "general")
    assert (list(forecast.hold_causes), standing_of(general)) == (SHARED, "published")
    assert f"also publish the forecast of {ago(0)} (Run {forecast.id})" in review(
        editor.runs.ApproveRun, tracker
    )
    assert editor.forecast(YEAR).run_id == forecast.id


def test_polls_that_stop_the_forecast_hold_their_tracker_and_not_the_other(editor):
    def import_and_run():
        import_polls(editor, "FGHIJK", 43, 51, days_ago=5)
        return editor.run(pb.StartRunRequest(cycle=YEAR, tracker="general"))

    by_hand, forecast, _ = runs_after(editor, import_and_run, "general")
    assert (list(forecast.hold_causes), list(by_hand.hold_causes)) == ([pb.HOLD_CAUSE_JUMP], SHARED)
    _, forecast, approval = runs_after(editor, lambda: import_approval(editor, "R", 37, days_ago=3))
    assert standing_of(approval) == "published"
    review(editor.runs.ApproveRun, forecast)
    assert standing_of(latest(editor, "general")) == "published"


def test_a_run_that_jumped_itself_needs_its_own_decision_and_holds_no_later_poll(editor):
    _, forecast, general = runs_after(
        editor, lambda: import_polls(editor, "LMNOPQRSTUVW", 57, 38, 2), "general"
    )
    assert [list(run.hold_causes) for run in (forecast, general)] == [[pb.HOLD_CAUSE_JUMP, *SHARED]] * 2
    assert "will still hold the general-election tracker" in review(editor.runs.ApproveRun, forecast)
    _, forecast, general = runs_after(editor, lambda: import_polls(editor, "X", 55, 40, 2), "general")
    assert (standing_of(forecast), standing_of(general)) == ("published", "held")
    review(editor.runs.ApproveRun, general)


def test_a_tracker_that_is_off_holds_nothing(editor):
    _, forecast, _ = runs_after(editor, lambda: import_approval(editor, "STUVWXYZ", 52, days_ago=1))
    assert list(forecast.hold_causes) == SHARED
    editor.runs.ChangePublishing(pb.ActRequest(cycle=YEAR, action=pb.ACTION_OFF, tracker="approval"))
    assert standing_of(editor.run(pb.StartRunRequest(cycle=YEAR))) == "published"


def test_a_tracker_that_has_fallen_behind_holds_no_ordinary_poll_but_still_holds_a_second_batch(editor):
    editor.runs.ChangePublishing(pb.ActRequest(cycle=YEAR, action=pb.ACTION_ON, tracker="approval"))
    _, forecast, tracker = runs_after(editor, lambda: import_approval(editor, "A", 50, days_ago=1))
    assert (standing_of(forecast), standing_of(tracker)) == ("published", "held")

    wrong, forecast, tracker = runs_after(editor, lambda: import_approval(editor, "STUVWXYZ", 72, days_ago=2))
    assert list(forecast.hold_causes) == SHARED
    for poll_id in wrong.poll_ids[1:]:
        retract(editor, poll_id)
    diluted = editor.run(pb.StartRunRequest(cycle=YEAR))
    assert (list(diluted.hold_causes), diluted.holds[0].count("Pollster")) == (SHARED, 1)
    editor.run(pb.StartRunRequest(cycle=YEAR, tracker="approval"))
    _, forecast, _ = runs_after(editor, lambda: retract(editor, wrong.poll_ids[0]))
    assert standing_of(forecast) == "published"
