"""Election night on the running system, with the sample's Run frozen. Counts are made up, unless marked `archive`.

The AP is a local server. The tests share one night, and each uses states of its own.
"""

import csv
import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from ballotcast.errors import InputError, NotFoundError, StateError
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest
from ballotcast.v1.run_service_pb2 import CallUnitRequest, GetRunRequest, RetractCallRequest, StartRunRequest
from tests.integration.test_console import sign_in
from tests.made_up_counts import ap_reply, count_of, every_state, plain_file
from tests.system import eventually, up
from tests.web_server import web_server

pytestmark = pytest.mark.slow

KEY = "made-up-key-of-the-ap"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    settings = {"automatic": False, "ap_key": KEY, "night_stale_seconds": 3}
    with (
        up(tmp_path_factory.mktemp("home"), 1, **settings) as system,
        system.admin() as editor,
        system.reader() as reader,
    ):
        run = editor.run(StartRunRequest())
        final = editor.runs.FreezeRun(GetRunRequest(run_id=run.id)).forecast
        yield SimpleNamespace(
            system=system, editor=editor, runs=editor.runs, reader=reader, final=final, run=run
        )


def shown(desk):
    return desk.reader.forecasts.GetNight(GetNightRequest())


def view(desk, rehearsal=False):
    return desk.runs.GetNightDesk(GetNightRequest(rehearsal=rehearsal))


def unit(desk, code):
    return next(each for each in view(desk).units if each.unit == code)


def feed(desk, rehearsal=False, remove=False, **fields):
    chosen = pb.NightFeed(interval_seconds=1, **fields)
    return desk.runs.SetNightFeed(pb.SetNightFeedRequest(rehearsal=rehearsal, remove=remove, feed=chosen))


def test_counts_reach_readers_and_the_estimate_waits_for_its_switch(desk, tmp_path):
    stream = desk.reader.forecasts.WatchNight(GetNightRequest())
    first, good = next(stream), count_of(desk.final, "PA", 1, 80, swing=-8)
    assert desk.runs.AddCounts(pb.AddCountsRequest(counts=[good])).new == 1
    counted = next(stream)
    assert (list(counted.counts), counted.forecast, counted.sequence > first.sequence) == (
        [good],
        first.forecast,
        True,
    )

    wrong = count_of(desk.final, "PA", 2, 85, swing=-8)
    wrong.dem *= 10
    (tmp_path / "counts.csv").write_bytes(plain_file([good, wrong]))
    told = desk.system.command("night", "counts", tmp_path / "counts.csv").stdout
    assert "1 new count, 1 repeated" in told
    assert unit(desk, "PA").set_aside.count == wrong
    assert "set aside" in told
    desk.runs.ChangeNight(pb.ChangeNightRequest(estimate_on_air=True))
    assert list(shown(desk).counts) == [good]
    assert shown(desk).forecast.dem_win_probability < first.forecast.dem_win_probability

    accepted = desk.runs.ChangeNight(pb.ChangeNightRequest(accept_count=unit(desk, "PA").set_aside.id))
    same_time = count_of(desk.final, "PA", 1, 81, swing=-8)  # a source can give two counts for one time
    desk.runs.AddCounts(pb.AddCountsRequest(counts=[same_time]))
    assert list(accepted.night.counts) == [wrong]
    record = desk.system.command("night", "record").stdout
    assert next(csv.DictReader(record.splitlines()))["source"] == "from tester (key admin)"
    (tmp_path / "record.csv").write_text(record)
    replayed = desk.system.json("scenario", "--in-process", "--counts", tmp_path / "record.csv")
    assert replayed["dem_win_probability"] == view(desk).estimate.dem_win_probability
    dismissed = desk.runs.ChangeNight(pb.ChangeNightRequest(dismiss_count=unit(desk, "PA").count.id))
    assert list(dismissed.night.counts) == [same_time]

    desk.runs.ChangeNight(pb.ChangeNightRequest(estimate_on_air=False))
    answer = httpx.get(f"{desk.system.page}v1/night", timeout=60, trust_env=False).json()
    assert (answer["forecast"]["dem_win_probability"], answer["course"], len(answer["counts"])) == (
        first.forecast.dem_win_probability,
        [],
        1,
    )


def test_a_doubted_call_needs_a_second_yes_and_a_retry_acts_once(desk):
    assert "--yes" in desk.system.command("night", "call", "CA", "rep", succeeds=False).stderr
    with pytest.raises(StateError, match="second yes"):
        desk.runs.CallUnit(CallUnitRequest(unit="CA", party="rep"))
    calls = [Call(unit="CA", party="rep"), Call(unit="OK", party="rep")]
    assert desk.runs.CallUnits(pb.CallUnitsRequest(calls=calls)).doubts
    assert not shown(desk).calls

    request = pb.CallUnitsRequest(calls=calls, confirmed=True, request_id="once")
    assert len(desk.runs.CallUnits(request).night.calls) == 2
    desk.runs.RetractCall(RetractCallRequest(unit="CA", reason="A slip"))
    desk.runs.CallUnits(request)
    assert [call.unit for call in shown(desk).calls] == ["OK"]


def test_the_aps_feed_is_followed_page_by_page_and_shows_as_stale_when_it_fails(desk):
    asked, elsewhere = [], "http://elsewhere.invalid/v3/elections/2016-11-08?apiKey=x&page="
    counts = {code: count_of(desk.final, code, 3, 70) for code in ("WY", "VT", "OH")}
    replies = [
        (
            200,
            ap_reply(
                [counts["OH"]], [("OH", "Dem")], test=True, nextrequest=f"{elsewhere}2", isTruncated=True
            ),
        ),
        (403, b"Per-minute quota exceeded"),
        (200, ap_reply([counts["WY"]], [("WY", "GOP")], nextrequest=f"{elsewhere}3", isTruncated=True)),
        (200, json.dumps({"nextrequest": f"{elsewhere}4"}).encode()),
        (200, ap_reply([counts["VT"]], nextrequest=f"{elsewhere}5")),
    ]

    def ap(path, headers, _):
        asked.append((path.partition("?")[2], headers["x-api-key"], time.monotonic()))
        status, body = replies.pop(0) if replies else (500, b"")
        return status, {}, body

    with pytest.raises(InputError, match="only over https"):
        feed(desk, format="ap", url="http://ap.invalid/v3")
    with web_server(ap) as address:
        feed(desk, format="ap", url=f"{address}/v3/elections/2016-11-08?format=json")
        eventually(lambda: unit(desk, "VT").HasField("count"))
        assert [each[:2] for each in asked[:5]] == [
            (query, KEY) for query in ("format=json", "page=2", "page=2", "page=3", "page=4")
        ]
        assert asked[2][2] - asked[1][2] >= 5
        assert not (unit(desk, "OH").HasField("count") or unit(desk, "OH").HasField("proposal"))
        assert (unit(desk, "WY").proposal.call.party, unit(desk, "WY").HasField("call")) == ("rep", False)
        desk.runs.ChangeNight(pb.ChangeNightRequest(follow_calls=True))
        eventually(lambda: "WY" in [call.unit for call in shown(desk).calls])

        eventually(lambda: shown(desk).HasField("stale_since") and "HTTP 500" in view(desk).feeds[0].error)
        metrics = lambda: httpx.get(desk.system.metrics, timeout=60, trust_env=False).text  # noqa: E731
        eventually(lambda: 'ballotcast_night_stale{night="2016"} 1.0' in metrics())
        assert KEY not in str(view(desk)) + str(desk.runs.GetNightLog(GetNightRequest()))
        feed(desk, format="ap", remove=True)


def test_a_file_at_an_address_is_read_and_makes_the_counts_current_again(desk):
    eventually(lambda: shown(desk).HasField("stale_since"))
    stream, file = (
        desk.reader.forecasts.WatchNight(GetNightRequest()),
        plain_file([count_of(desk.final, "MI", 5, 40)]),
    )
    with web_server(lambda *_: (200, {}, file)) as address:
        assert "secret" not in str(feed(desk, format="file", url=f"{address}/counts.csv?token=secret"))
        current = next(night for night in stream if not night.HasField("stale_since"))
        assert "MI" in [count.unit for count in current.counts]
        assert unit(desk, "MI").count.source == "file"
        feed(desk, format="file", remove=True)


def test_a_rehearsal_is_marked_and_no_reader_finds_it(desk, tmp_path):
    before = shown(desk)
    (tmp_path / "night.csv").write_bytes(
        plain_file([*every_state(desk.final, 0, 30), *every_state(desk.final, 60, 90)])
    )
    playing = ("--run", desk.run.id, "--counts", tmp_path / "night.csv", "--speed", 100_000)
    assert "51 counting" in desk.system.command("night", "rehearse", *playing).stdout
    assert "REHEARSAL" in desk.system.command("night", "call", "NY", "IL", "dem", "--rehearsal").stdout
    rehearsed = desk.editor.forecasts.GetNight(GetNightRequest(rehearsal=True))
    assert (rehearsed.rehearsal, len(rehearsed.calls), len(rehearsed.counts)) == (True, 2, 51)
    with pytest.raises(NotFoundError):
        desk.reader.forecasts.GetNight(GetNightRequest(rehearsal=True))
    assert (shown(desk).calls, shown(desk).counts) == (before.calls, before.counts)
    with httpx.Client(base_url=desk.system.page, timeout=120, trust_env=False) as web:
        home = f"/desk/rehearsals/{desk.run.cycle}/"
        assert "Rehearsal" not in web.get(home).text + web.get("/").text
        sign_in(web, desk.system.shared["admin_key"])
        page = web.get(home).text
        assert "Rehearsal" in page and f'data-base="{home}"' in page
        assert web.get(f"{home}assets/page.css").is_success
        preview = f"/desk/pages/{desk.run.id}/"
        assert f'data-base="{preview}"' in web.get(preview).text
    desk.runs.ThawCycle(GetNightRequest(rehearsal=True))
    with pytest.raises(NotFoundError):
        desk.editor.forecasts.GetNight(GetNightRequest(rehearsal=True))


@pytest.mark.archive
def test_a_real_reply_of_test_data_is_taken_only_by_a_rehearsal(desk):
    [path] = Path(os.environ["BALLOTCAST_MIRROR"], "nprapps").rglob("test_districts.json")
    desk.runs.StartRehearsal(GetRunRequest(run_id=desk.run.id))
    with web_server(lambda *_: (200, {}, path.read_bytes())) as address:
        for rehearsal in (False, True):
            feed(desk, rehearsal, format="ap", url=f"{address}/v2/elections/2016-11-08")
            eventually(lambda: view(desk, rehearsal).feeds[0].success_time.seconds)  # noqa: B023
        assert "test data" in view(desk).feeds[0].note
    real, rehearsed = (
        {each.count.unit for each in desk.runs.ListCounts(pb.ListCountsRequest(rehearsal=rehearsal)).counts}
        for rehearsal in (False, True)
    )
    assert {"ME-1", "ME-2"} <= rehearsed - real
