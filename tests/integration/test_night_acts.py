"""The night's acts on the running system, with a webhook. The counts are made up, and the AP is a local server."""

import json
import threading
from types import SimpleNamespace

import httpx
import pytest

from ballotcast.errors import InputError, StateError
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, RetractCallRequest, StartRunRequest
from tests.made_up_counts import ap_reply, count_of, plain_file
from tests.system import eventually, up
from tests.web_server import web_server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    hooks, ap = [], SimpleNamespace(reply=None, asked=0, answers=threading.Event())

    def answer(path, _, body):
        if path == "/hook":
            hooks.append(json.loads(body))
            return 200, {}, b""
        ap.asked += 1
        ap.answers.wait(120)
        return (200, {}, ap.reply) if ap.reply else (500, {}, b"")

    with web_server(answer) as address:
        settings = {"automatic": False, "ap_key": "made-up", "night_stale_seconds": 4}
        with (
            up(tmp_path_factory.mktemp("home"), 1, webhook_url=f"{address}/hook", **settings) as system,
            system.admin() as editor,
        ):
            run = editor.run(StartRunRequest())
            assert "will be frozen" in system.command("night", "freeze", "--check").stdout
            final = editor.runs.FreezeRun(GetRunRequest(run_id=run.id)).forecast
            feed = pb.NightFeed(format="ap", url=f"{address}/v3", interval_seconds=1)
            editor.runs.SetNightFeed(pb.SetNightFeedRequest(feed=feed))
            yield SimpleNamespace(
                system=system, editor=editor, runs=editor.runs, final=final, hooks=hooks, ap=ap, run=run
            )
            ap.answers.set()


def view(desk, rehearsal=False):
    return desk.runs.GetNightDesk(GetNightRequest(rehearsal=rehearsal))


def said(desk, *words):
    return " ".join(desk.system.command("night", *words).stdout.split())


def heard(desk, event, **facts):
    wanted = {"event": f"night.{event}", **facts}.items()
    return [each for each in desk.hooks if wanted <= each.items()]


def metrics(desk):
    return httpx.get(desk.system.metrics, timeout=60, trust_env=False).text


@pytest.mark.parametrize(("fault", "percent"), [("no answer in", 40), ("HTTP 500", 45)])
def test_typed_counts_are_current_while_the_feed_hangs_or_fails_and_the_desk_hears_of_it(
    desk, fault, percent
):
    if fault == "HTTP 500":
        desk.ap.answers.set()
    eventually(lambda: fault in view(desk).feeds[0].error and heard(desk, "feed_failing", feed="ap"))
    eventually(lambda: view(desk).night.HasField("stale_since"))
    counted = count_of(desk.final, "MI", 0, percent)
    counted.ClearField("count_time")
    added = desk.runs.AddCounts(pb.AddCountsRequest(counts=[counted]))
    assert not added.desk.night.HasField("stale_since")
    eventually(lambda: view(desk).night.HasField("stale_since"))
    assert view(desk).night.stale_since.seconds >= added.desk.night.count_time.seconds
    assert (len(heard(desk, "frozen")), len(heard(desk, "feed_failing"))) == (1, 1)


def test_a_dry_run_writes_nothing_a_retry_gets_the_first_answer_and_a_second_editor_is_logged(desk):
    def log():
        return desk.runs.GetNightLog(GetNightRequest()).entries

    before, call = log(), {"calls": [Call(unit="OK", party="rep")]}
    checked = desk.runs.CallUnits(pb.CallUnitsRequest(**call, validate_only=True))
    assert (log(), list(view(desk).night.calls)) == (before, [])
    desk.runs.AddCounts(pb.AddCountsRequest(counts=[count_of(desk.final, "OK", 1, 50)]))
    request = pb.CallUnitsRequest(**call, outcome_etag=checked.outcome.etag, request_id="first")
    first = desk.runs.CallUnits(request)
    second = desk.runs.CallUnits(pb.CallUnitsRequest(**call, reason="I saw it too"))
    assert (second.outcome.changed, second.outcome.first_author) == (False, "tester (key admin)")
    assert desk.editor.log.ListLog(ListLogRequest(query="saw it too")).entries
    assert desk.runs.CallUnits(request) == first
    with pytest.raises(InputError):
        contradicting = [
            Call(unit="ME-1", party="rep"),
            Call(unit="ME-2", party="rep"),
            Call(unit="ME", party="dem"),
        ]
        desk.runs.CallUnits(pb.CallUnitsRequest(calls=contradicting, validate_only=True))

    stale = desk.runs.RetractCall(RetractCallRequest(unit="OK", validate_only=True)).outcome.etag
    assert "is retracted" in said(desk, "call", "OK", "dem", "--change", "--yes", "--reason", "A test")
    with pytest.raises(StateError, match="things have changed"):
        desk.runs.RetractCall(RetractCallRequest(unit="OK", reason="Private", outcome_etag=stale))
    said(desk, "retract", "OK", "--reason", "Private", "--note", "Too early.")
    eventually(lambda: heard(desk, "retracted", unit="OK", party="dem", note="Too early."))
    assert (len(heard(desk, "called", unit="OK")), "Private" in str(desk.hooks)) == (2, False)


def test_the_aps_retraction_is_an_alarm_first_on_the_desk(desk):
    desk.ap.answers.set()
    desk.ap.reply = ap_reply([count_of(desk.final, "WY", 2, 70)], [("WY", "GOP")])
    eventually(lambda: view(desk).decisions)
    desk.runs.CallUnits(pb.CallUnitsRequest(calls=[Call(unit="WY", party="rep")]))
    desk.ap.reply = ap_reply([count_of(desk.final, "WY", 3, 72)])
    eventually(lambda: heard(desk, "alarm", unit="WY") and 'night_alarms{night="2016"} 1.0' in metrics(desk))
    assert said(desk, "desk").startswith("ALARM. The AP has retracted its call of Wyoming")
    assert "has retracted" in desk.system.command("night", "decline", "WY", "rep", succeeds=False).stderr
    assert "stays called" in said(desk, "decline", "WY", "none")
    assert not view(desk).decisions


def test_a_count_is_dismissed_restored_and_held_from_the_command_line(desk, tmp_path):
    def standing():
        return next(each.count for each in view(desk).units if each.unit == "PA")

    good, bad, later = (count_of(desk.final, "PA", n, 20 * n, swing=n) for n in (1, 2, 3))
    desk.runs.AddCounts(pb.AddCountsRequest(counts=[good, bad]))
    wrong = standing().id
    assert f"will see this count: Pennsylvania ({good.dem:,}" in said(desk, "dismiss", wrong, "--check")
    assert standing().count == bad
    said(desk, "dismiss", wrong)
    said(desk, "hold", "PA")
    (tmp_path / "counts.csv").write_bytes(plain_file([later]))
    assert "feed is held" in said(desk, "counts", tmp_path / "counts.csv")
    (tmp_path / "counts.csv").write_bytes(plain_file([count_of(desk.final, "NV", 3, 50)]))
    said(desk, "counts", tmp_path / "counts.csv")
    logged = [each.detail for each in desk.runs.GetNightLog(GetNightRequest()).entries]
    assert logged.count("the file counts.csv") == 1
    assert str(later.dem) not in said(desk, "record")
    said(desk, "restore", wrong)
    assert standing().count == bad
    said(desk, "release", "PA")
    assert standing().count == later


def test_a_rehearsal_plays_by_itself_and_the_webhook_hears_nothing_of_it(desk):
    started = desk.runs.ChangeNight(
        pb.ChangeNightRequest(rehearse=pb.Rehearsal(run_id=desk.run.id, speed=5000))
    )
    assert "archive with 2020's is missing" in " ".join(started.outcome.effects)
    eventually(lambda: len(view(desk, rehearsal=True).night.counts) == 51)
    said(desk, "call", "AL", "rep", "--rehearsal", "--yes")
    assert view(desk, rehearsal=True).night.calls[0].call_time.ToDatetime().year == 2016
    assert "is over" in said(desk, "thaw", "--rehearsal")
    assert "already been ended, by " in said(desk, "thaw", "--rehearsal")
    said(desk, "estimate", "on")
    eventually(lambda: heard(desk, "estimate_on"))
    assert not heard(desk, "called", unit="AL") + heard(desk, "thawed") + heard(desk, "frozen")[1:]


def test_a_final_night_keeps_its_calls_and_counts_and_its_feeds_stop(desk):
    desk.ap.answers.set()
    before = view(desk).night
    assert "declare it final" in desk.system.command("night", "thaw", succeeds=False).stderr
    said(desk, "final")
    eventually(lambda: heard(desk, "final") and 'night_stale{night="2016"}' not in metrics(desk))
    desk.ap.reply = ap_reply([count_of(desk.final, "VT", 4, 70)])
    assert "declared final" in desk.system.command("night", "call", "VT", "dem", succeeds=False).stderr
    asked = desk.ap.asked
    assert "FINAL" in said(desk, "show")
    night = desk.editor.forecasts.GetNight(GetNightRequest())
    assert (night.calls, night.counts, desk.ap.asked) == (before.calls, before.counts, asked)
    assert (night.HasField("final_time"), night.HasField("stale_since")) == (True, False)
    said(desk, "reopen")
    eventually(lambda: heard(desk, "reopened") and "VT" in [each.unit for each in view(desk).night.counts])
