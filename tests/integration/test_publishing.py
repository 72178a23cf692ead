"""The publication policy on the running system. The cycle and every figure are made up.

The tests of `desk` share one system, and each leaves a sound Run on the air for the next.
"""

import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import nats
import pytest

from ballotcast import __version__, fitted
from ballotcast.errors import NotFoundError, StateError
from ballotcast.v1 import forecast_service_pb2 as read
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.values_pb2 import BatchResult
from tests.made_up_cycle import YEAR, ago, define_cycle, import_polls, import_results, import_rows
from tests.stored.reading import sql
from tests.system import environment, eventually, run_command, up
from tests.web_server import webhook

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with (
        webhook() as (address, hooks),
        up(
            tmp_path_factory.mktemp("home"),
            1,
            automatic=False,
            backfill_workers=1,
            webhook_url=address,
            timezone="America/Los_Angeles",
        ) as system,
        system.admin() as editor,
        system.reader() as reader,
    ):
        define_cycle(editor), import_results(editor), import_polls(editor, "ABCD", 50, 44)
        desk = SimpleNamespace(system=system, editor=editor, reader=reader, hooks=hooks)
        assert run(desk).publication == pb.PUBLICATION_PUBLISHED
        yield desk


def run(desk):
    return desk.editor.run(pb.StartRunRequest(cycle=YEAR))


def backfill(desk, days_ago):
    request = pb.BackfillRequest(cycle=YEAR, first_day=ago(days_ago), last_day=ago(days_ago))
    return next(iter(desk.editor.runs.Backfill(request))).run


def held(desk):
    return [each.id for each in desk.editor.runs.GetStatus(pb.GetStatusRequest(cycle=YEAR)).held]


def get(desk, path):
    return httpx.get(desk.system.page + path, timeout=120, trust_env=False)


def retract(desk, poll_id):
    correction = inputs.Correction(retract={"poll_id": poll_id}, reason="Wrong")
    desk.editor.inputs.CreateCorrection(inputs.CreateCorrectionRequest(cycle=YEAR, correction=correction))


def approve(desk, held_run):
    return desk.editor.runs.ApproveRun(pb.ReviewRunRequest(run_id=held_run.id))


def test_a_backfill_keeps_back_what_a_hold_does_until_a_later_run_overtakes_both(desk):
    before = desk.reader.forecast(YEAR)
    assert (before.release, before.fits) == (__version__, fitted.fingerprint())
    swapped = import_polls(desk.editor, "EFGHIJKL", 35, 59, days_ago=5)
    day = backfill(desk, 1)  # no Run has seen the swapped polls, so the backfill first starts one
    latest, _ = sorted(held(desk), key=day.id.__eq__)
    assert day.holds == [f"it has the inputs of Run {latest}, which was held"]
    assert [point.run_id for point in desk.reader.history(YEAR)] == [before.run_id]
    for name in (day.id, latest):
        paths = (f"runs/{name}/", f"v1/report?run_id={name}", f"v1/movement?from_run_id={name}")
        assert {get(desk, path).status_code for path in paths} == {404}
    [hook] = eventually(lambda: [each for each in desk.hooks if each.get("run_id") == latest])
    assert hook["url"] == f"{desk.system.page}desk/{hook['cycle']}/runs/{hook['run_id']}"
    assert hook["text"].endswith(f"held: it jumped too far from what readers have {hook['url']}")

    for poll_id in swapped.poll_ids:
        retract(desk, poll_id)
    mended = backfill(desk, 1)
    assert (mended.publication, held(desk)) == (pb.PUBLICATION_PUBLISHED, [])
    assert desk.reader.forecast(YEAR).units == before.units


def test_every_run_that_rests_on_an_input_goes_in_one_act_and_no_day_comes_back_unreviewed(desk):
    before = desk.reader.forecast(YEAR)
    [poll_id] = import_polls(desk.editor, "M", 51, 44, days_ago=5).poll_ids
    day = backfill(desk, 2)
    resting = {day.id, desk.reader.forecast(YEAR).run_id}
    import_id = sql(desk.system, "SELECT max(id) FROM ingest.imports")[0][0]
    for named in ({"poll_id": poll_id}, {"pollster": "pollster m"}, {"import_id": import_id}):
        listed = desk.editor.runs.WithdrawInput(pb.WithdrawInputRequest(cycle=YEAR, check=True, **named))
        assert {each.id for each in listed.runs} == resting
    [first] = resting - {day.id}
    listed = desk.system.command("runs", "withdraw", "--since", first, "--check").stdout
    listed = listed.partition("This concerns")[0]
    assert [name in listed for name in (first, day.id, before.run_id)] == [True, True, False]

    told = desk.system.command("runs", "withdraw", "--poll", poll_id, "--note", "A poll was wrong.").stdout
    assert f"Readers' latest is the forecast of {before.as_of} (Run {before.run_id})" in told
    assert [notice.note for notice in desk.reader.forecast(YEAR).notices] == ["A poll was wrong."]
    with pytest.raises(NotFoundError, match="A poll was wrong"):
        desk.reader.forecast(run_id=day.id)
    act = desk.editor.runs.ListActs(pb.ListActsRequest(cycle=YEAR)).acts[0]
    assert (set(act.run_ids), act.reason) == (resting, f"They rested on poll {poll_id}")

    retract(desk, poll_id)
    following = run(desk)
    assert [approve(desk, following).outcome.changed for _ in range(2)] == [True, False]
    assert backfill(desk, 2).holds[0].startswith("it would bring back the day")
    desk.system.command("runs", "approve", "--recomputed", YEAR)
    assert ago(2) in [point.as_of for point in desk.reader.history(YEAR)]


def test_a_withdrawal_since_a_run_takes_every_later_one_too(desk):
    before, later = desk.reader.forecast(YEAR), []
    for letter in "NO":
        import_polls(desk.editor, letter, 50, 44)
        later.append(run(desk).id)
    desk.system.command("runs", "withdraw", "--since", later[0], "--note", "A file was wrong.")
    assert desk.reader.forecast(YEAR).run_id == before.run_id
    assert {get(desk, f"v1/forecast?run_id={name}").status_code for name in later} == {404}
    approve(desk, run(desk))


def test_a_western_desks_embargo_lifts_at_one_instant_however_it_is_given(desk, tmp_path):
    header, when = (
        "pollster,state,start_date,end_date,sample_size,population,dem,rep",
        f"{YEAR + 1}-01-10 06:00",
    )

    def poll(letter):
        return f"Pollster {letter},US,{ago(3)},{ago(2)},{900 + ord(letter)},lv,50,44"

    import_rows(desk.editor, "polls", f"{header},embargo", [f"{poll('X')},{when}"])
    (tmp_path / "column.csv").write_text(f"{header},embargo\n{poll('Y')},{when}")
    (tmp_path / "option.csv").write_text(f"{header}\n{poll('Z')}")
    desk.system.command("polls", "import", tmp_path / "column.csv", "--cycle", YEAR)
    desk.system.command("polls", "import", tmp_path / "option.csv", "--cycle", YEAR, "--embargo", when)
    rows = desk.editor.inputs.ListRows(inputs.ListRowsRequest(cycle=YEAR, embargoed=True)).rows
    assert [row.embargo_time.ToDatetime(UTC) for row in rows] == [
        datetime(YEAR + 1, 1, 10, 14, tzinfo=UTC)
    ] * 3


def test_one_command_pauses_a_cycle_and_tells_readers(desk):
    stream = desk.reader.forecasts.WatchForecasts(read.WatchForecastsRequest(cycle=YEAR))
    before, note = next(stream), "Candidate A has left the race <b>."
    desk.system.command("publishing", "pause", "--cycle", YEAR, "--note", note, "--reason", "Withdrawal")
    paused = next(stream)
    assert (paused.run_id, paused.editors_note.text, paused.HasField("pause_time")) == (
        before.run_id,
        note,
        True,
    )
    assert get(desk, "v1/bulletin").json()["editors_note"]["text"] == note
    waiting = run(desk)
    assert list(waiting.hold_causes) == [pb.HOLD_CAUSE_PAUSE]

    resuming = pb.ActRequest(cycle=YEAR, action=pb.ACTION_RESUME, request_id="once")
    resumed = desk.editor.runs.ChangePublishing(resuming)
    assert (next(stream).HasField("editors_note"), desk.reader.forecast(YEAR).run_id) == (
        False,
        before.run_id,
    )
    desk.editor.runs.ChangePublishing(pb.ActRequest(cycle=YEAR, action=pb.ACTION_PAUSE))
    assert desk.editor.runs.ChangePublishing(resuming) == resumed  # a late retry does not undo it
    assert desk.reader.forecast(YEAR).HasField("pause_time")
    with pytest.raises(StateError, match="readers now have"):
        desk.editor.runs.ApproveRun(pb.ReviewRunRequest(run_id=waiting.id, seen_readers_run_id="another"))


def test_a_page_that_no_desk_published_is_marked_as_a_trial(tmp_path):
    run_command(environment(tmp_path), "forecast", "--in-process", "--out", tmp_path / "page")
    assert "not a published forecast" in (tmp_path / "page" / "index.html").read_text()


def test_a_failed_daily_run_is_tried_again_and_takes_nothing_from_another_release(tmp_path):
    def dailies():
        listed = admin.runs.ListRuns(pb.ListRunsRequest(cycle=YEAR)).runs
        return [each for each in listed if each.author == "daily schedule"]

    async def send(result):
        async with await nats.connect(system.shared["nats_url"]) as client:
            await client.jetstream().publish("ballotcast.results", result.SerializeToString())

    with up(tmp_path, 0, daily_at="00:00") as system, system.admin() as admin:
        define_cycle(admin)
        admin.runs.ChangePublishing(pb.ActRequest(cycle=YEAR, action=pb.ACTION_ON))
        eventually(lambda: dailies() and dailies()[0].failure)
        import_results(admin)
        retry = eventually(lambda: dailies()[0].state == pb.RUN_STATE_SIMULATING and dailies()[0], 180)
        for release, failure in (("0.0.1", "from another release"), (__version__, "from this release")):
            result = BatchResult(
                run_id=retry.id, model="ensemble", indices=[0], failure=failure, release=release
            )
            asyncio.run(send(result))
        failure = eventually(lambda: admin.runs.GetRun(pb.GetRunRequest(run_id=retry.id)).failure)
        assert "from this release" in failure
