"""Nothing suspect or unasked goes out, on the running system. The cycle and every figure are made up.

The tests share one system with its schedule on, and run in order. Each leaves a sound Run on the air for the next.
"""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from ballotcast.client import Client
from ballotcast.errors import NotFoundError, StateError
from ballotcast.runs.states import has_ended
from ballotcast.v1 import forecast_service_pb2 as read
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.log_service_pb2 import ListLogRequest
from tests.integration.test_console import screen_of
from tests.made_up_cycle import YEAR, ago, define_cycle, import_polls, import_results, import_rows
from tests.stored.reading import sql
from tests.system import eventually, up
from tests.web_server import webhook

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with (
        webhook() as (address, hooks),
        up(
            tmp_path_factory.mktemp("home"), 1, backfill_workers=1, webhook_url=address, daily_at="23:59:59"
        ) as system,
        system.admin() as editor,
        Client(system.address, system.shared["admin_key"], author="second") as second,
        system.reader() as reader,
    ):
        define_cycle(editor), import_results(editor)
        yield SimpleNamespace(system=system, editor=editor, second=second, reader=reader, hooks=hooks)


def status(desk):
    return desk.editor.runs.GetStatus(pb.GetStatusRequest(cycle=YEAR))


def latest(desk, tracker="forecast"):
    return next(
        iter(desk.editor.runs.ListRuns(pb.ListRunsRequest(cycle=YEAR, tracker=tracker)).runs), pb.Run()
    )


def run_after(desk, change, tracker="forecast"):
    """Make a change, and give its answer with the Run that the schedule starts for it."""
    before, answer = latest(desk, tracker).id, change()
    return answer, eventually(
        lambda: (run := latest(desk, tracker)).id != before and has_ended(run) and run, 180
    )


def correct(desk, **action):
    correction = inputs.Correction(reason="A slip", **action)
    return desk.editor.inputs.CreateCorrection(
        inputs.CreateCorrectionRequest(cycle=YEAR, correction=correction)
    )


def approve(editor, run, **fields):
    return editor.runs.ApproveRun(pb.ReviewRunRequest(run_id=run.id, **fields))


def publishing(desk, action, **fields):
    return desk.editor.runs.ChangePublishing(pb.ActRequest(cycle=YEAR, action=action, **fields))


def hooks(desk, event, **facts):
    return [each for each in desk.hooks if each["event"] == event and facts.items() <= each.items()]


def test_an_import_turns_nothing_on_and_an_undone_one_demands_a_decision(desk):
    rows = [
        f"Pollster P,dem,US,{ago(4)},{ago(2)},600,lv,Candidate {name},{pct}" for name, pct in ("A3", "B2")
    ]
    header = "pollster,party,state,start_date,end_date,sample_size,population,candidate,pct"
    imported = import_rows(desk.editor, "primaries", header, [f"{row}0" for row in rows])
    _, first = run_after(desk, lambda: publishing(desk, pb.ACTION_ON, tracker="primary"), "primary")
    assert (first.publication, latest(desk).id, status(desk).publishing.scheduled) == (
        pb.PUBLICATION_PUBLISHED,
        "",
        ["primary"],
    )

    undo = inputs.UndoImportRequest(id=imported.id, reason="The wrong file")
    _, failed = run_after(desk, lambda: desk.editor.inputs.UndoImport(undo), "primary")
    [outdated] = status(desk).outdated
    assert ([each.id for each in status(desk).failed], outdated.run.id) == ([failed.id], first.id)
    assert "Pollster P" in outdated.changes[0]
    today = screen_of(desk.system, "")
    assert (f"runs/{failed.id}" in today, "Pollster P" in today) == (True, True)
    assert f"--outdated {first.id}" in desk.system.command("status", "--cycle", YEAR).stdout
    desk.system.command("runs", "withdraw", "--outdated", first.id, "--note", "The poll was not sound.")
    with pytest.raises(NotFoundError, match="not sound"):
        desk.reader.tracker("primary")
    assert not status(desk).outdated
    publishing(desk, pb.ACTION_OFF, tracker="primary")


def test_a_run_by_hand_turns_the_forecast_on_and_the_sample_then_sends_no_webhook(desk):
    import_polls(desk.editor, "ABCD", 50, 44)
    assert desk.editor.runs.StartRun(pb.StartRunRequest(cycle=YEAR, validate_only=True)).outcome.validate_only
    assert not latest(desk).id
    sample, real = (desk.editor.run(pb.StartRunRequest(cycle=cycle)) for cycle in (0, YEAR))
    eventually(lambda: hooks(desk, "run.published", run_id=real.id))
    assert (sample.publication, hooks(desk, "run.published", run_id=sample.id)) == (
        pb.PUBLICATION_PUBLISHED,
        [],
    )
    assert status(desk).publishing.scheduled == ["forecast"]


def test_a_hold_lasts_until_the_last_poll_behind_it_is_corrected(desk):
    before = desk.reader.forecast(YEAR).run_id
    swapped, held = run_after(desk, lambda: import_polls(desk.editor, "EFGHIJKL", 35, 59, days_ago=5))
    assert pb.HOLD_CAUSE_JUMP in held.hold_causes
    publishing(desk, pb.ACTION_OFF)
    for poll_id in swapped.poll_ids[1:]:
        correct(desk, amend={"poll_id": poll_id, "dem": 50, "rep": 44})
    _, diluted = run_after(desk, lambda: publishing(desk, pb.ACTION_ON))
    assert (list(diluted.hold_causes), desk.reader.forecast(YEAR).run_id) == ([pb.HOLD_CAUSE_INPUTS], before)
    assert diluted.holds[0].count("Pollster") == 1
    _, settled = run_after(desk, lambda: correct(desk, retract={"poll_id": swapped.poll_ids[0]}))
    assert settled.publication == pb.PUBLICATION_PUBLISHED


def test_a_withdrawal_spares_the_corrected_runs_and_every_system_hears_of_it(desk):
    desk.editor.run(pb.StartRunRequest(cycle=YEAR, tracker="general"))
    typed, wrong = run_after(desk, lambda: import_polls(desk.editor, "M", 52, 44, days_ago=4))
    eventually(lambda: "Pollster M" in str(desk.reader.tracker("general")))
    tracked = desk.reader.tracker("general").heading.run_id
    _, right = run_after(desk, lambda: correct(desk, amend={"poll_id": typed.poll_ids[0], "dem": 49}))
    eventually(lambda: desk.reader.tracker("general").heading.run_id != tracked)

    request = pb.WithdrawInputRequest(cycle=YEAR, poll_id=typed.poll_ids[0], note="A poll was mistyped.")
    assert {each.id for each in desk.editor.runs.WithdrawInput(request).runs} == {wrong.id, tracked}
    assert desk.reader.forecast(YEAR).run_id == right.id
    eventually(lambda: all(hooks(desk, "run.withdrawn", run_id=each) for each in (wrong.id, tracked)))
    assert "tester" in desk.second.runs.WithdrawInput(request).outcome.first_author
    assert len(desk.editor.log.ListLog(ListLogRequest(query="pollster m's withdraw")).entries) == 2
    publishing(desk, pb.ACTION_OFF, tracker="general")
    _, following = run_after(desk, lambda: import_polls(desk.editor, "N", 50, 44))
    assert following.publication == pb.PUBLICATION_PUBLISHED


def test_a_backfilled_day_reaches_the_stream_and_the_webhook(desk):
    stream = desk.reader.forecasts.WatchChanges(read.WatchChangesRequest(cycle=YEAR))
    standing = next(stream).forecast.run_id
    [step] = desk.editor.runs.Backfill(pb.BackfillRequest(cycle=YEAR, first_day=ago(1)))
    change = next(each for each in stream if each.history_run_id)
    assert (change.history_as_of, change.history_run_id, change.forecast.run_id) == (
        ago(1),
        step.run.id,
        standing,
    )
    assert eventually(lambda: hooks(desk, "history.changed"))[0]["days"] == {ago(1): step.run.id}


def test_a_held_run_is_not_approved_with_a_poll_that_was_embargoed_since(desk):
    publishing(desk, pb.ACTION_PAUSE, note="Candidate A has left the race.")
    typed, held = run_after(desk, lambda: import_polls(desk.editor, "O", 50, 44, days_ago=3))
    until = datetime.now(UTC) + timedelta(days=1)
    run_after(desk, lambda: correct(desk, embargo={"poll_id": typed.poll_ids[0], "until_time": until}))
    with pytest.raises(StateError, match=r"Pollster O.* now under embargo"):
        approve(desk.editor, held)


def test_the_notice_stays_until_the_new_nominees_run_is_approved(desk):
    nominee = inputs.SetNomineeRequest(cycle=YEAR, party="dem", nominee="Candidate B", since=ago(0))
    run_after(desk, lambda: desk.editor.inputs.SetNominee(nominee))
    resumed, held = run_after(desk, lambda: publishing(desk, pb.ACTION_RESUME))
    assert ("forecast" in resumed.awaited, held.publication) == (True, pb.PUBLICATION_HELD)
    shown = desk.reader.forecast(YEAR)
    assert (shown.dem_nominee, shown.editors_note.text) == ("Candidate A", "Candidate A has left the race.")

    acts = sql(desk.system, "SELECT count(*) FROM forecaster.acts")
    seen = approve(desk.editor, held, readers_note="Candidate B is the nominee.", validate_only=True).outcome
    assert (sql(desk.system, "SELECT count(*) FROM forecaster.acts"), latest(desk)) == (acts, held)
    asked = {"readers_note": seen.note, "outcome_etag": seen.etag, "request_id": "approval"}
    first = approve(desk.editor, held, **asked)
    assert (first.outcome.changed, approve(desk.editor, held, **asked)) == (True, first)
    late = approve(desk.second, held, readers_note="Too late", reason="It looked right").outcome
    assert (late.changed, "tester" in late.first_author) == (False, True)
    [entry] = desk.editor.log.ListLog(ListLogRequest(query="looked right")).entries
    assert "Too late" in entry.summary
    shown = desk.reader.forecast(YEAR)
    assert (shown.editors_note.text, shown.editors_note.others, shown.HasField("pause_time")) == (
        seen.note,
        [],
        False,
    )
