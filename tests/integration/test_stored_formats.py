"""Databases written by each release, which every later one has to open. See tests/stored/making.py."""

import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from ballotcast import __version__
from ballotcast.client import Client
from ballotcast.errors import InputError
from ballotcast.v1.feed_pb2 import FetchFeedsRequest
from ballotcast.v1.forecast_service_pb2 import GetDrawsRequest, GetMovementRequest, GetNightRequest
from ballotcast.v1.input_service_pb2 import AddPollRequest, ListCorrectionsRequest
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.night_pb2 import CallUnitsRequest, ChangeNightRequest
from ballotcast.v1.report_pb2 import Poll
from ballotcast.v1.run_service_pb2 import (
    RUN_STATE_FINISHED,
    CallUnitRequest,
    GetRunRequest,
    GetStatusRequest,
    ListRunsRequest,
    PreviewPollRequest,
    RetractCallRequest,
    StartRunRequest,
)
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.json import as_json_value
from ballotcast.wire.tables import decode_table, encode_snapshot
from ballotcast.wire.workings import unpack_workings
from ballotcast_services.runtime.snapshots import unpack_snapshot
from tests.poll_files import as_csv, grid
from tests.stored.reading import CYCLE, read_back, sql
from tests.system import environment, eventually, run_command, up
from tests.web_server import web_server

FOLDER = Path(__file__).parents[1] / "stored"
RELEASES = sorted(path.stem for path in FOLDER.glob("*.json"))


@pytest.fixture(scope="module", params=RELEASES)
def old(request, tmp_path_factory):
    home, events = tmp_path_factory.mktemp("old"), []
    (home / "backup").write_bytes(lzma.decompress((FOLDER / f"{request.param}.dump.xz").read_bytes()))
    run_command(environment(home), "database", "restore", home / "backup")
    expected = json.loads((FOLDER / f"{request.param}.json").read_text())

    def webhook(_, headers, body):
        events.append(json.loads(body)["event"])
        return 204, {}, b""

    with (
        web_server(webhook) as address,
        up(home, 1, automatic=False, keep_days=100_000, webhook_url=address) as system,
        system.admin() as admin,
    ):
        expected |= {
            "release": request.param,
            "log": admin.log.ListLog(ListLogRequest(page_size=1000)).entries,
        }
        yield SimpleNamespace(system=system, admin=admin, events=events, found=read_back(admin), **expected)


def as_much_as(found, expected):
    """`found`, without the fields that later releases have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: as_much_as(found.get(name), value) for name, value in expected.items()}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(as_much_as, found, expected))
    return found


def test_this_release_has_its_database():
    assert __version__ in RELEASES, "run `python -m tests.stored.making`, and commit its three files"


def test_every_stored_value_reads_back(old):
    for part, expected in old.stored.items():
        assert as_much_as(old.found[part], expected) == expected, part


def test_every_stored_forecast_has_the_republicans_figures_and_its_polls(old):
    night = old.admin.forecasts.GetNight(GetNightRequest(cycle=CYCLE))
    stored = [
        old.admin.forecast(run_id=run_id, model=model)
        for run_id, models in old.stored["forecasts"].items()
        for model in models
    ]
    for forecast in (night.forecast, *stored):
        assert forecast.HasField("rep_electoral_vote_quantiles")
        assert any(unit.rep_win_probability for unit in forecast.units)
        assert 537 < forecast.dem_electoral_votes + forecast.rep_electoral_votes < 538.001
    for (packed,) in sql(old.system, "SELECT packed FROM forecaster.reports WHERE models <> '{}'"):
        assert decode_table(unpack_workings(packed).polls)["discount"].between(0, 1).all()


def test_a_stored_failure_has_its_reason(old):
    failed = [run for run in old.found["runs"] if run["failure"].startswith("no model can run")]
    assert {run["failure_reason"] for run in failed} == {"NO_MODEL"}


def test_every_stored_snapshot_opens_and_keeps_its_hash(old):
    stored = sql(old.system, "SELECT hash, content FROM ingest.snapshots")
    assert stored
    for name, content in stored:
        assert content_hash(encode_snapshot(unpack_snapshot(content))) == name


def test_every_finished_run_has_its_report_and_the_aggregator_keeps_no_copy(old):
    runs = old.admin.runs.ListRuns(ListRunsRequest(page_size=500)).runs
    finished = {run.id: list(run.models) for run in runs if run.state == RUN_STATE_FINISHED}
    stored = dict(map(tuple, sql(old.system, "SELECT run_id, models FROM forecaster.reports")))
    assert any(finished.values())
    assert {run_id: stored.get(run_id) for run_id in finished} == finished
    assert not {row[0] for row in sql(old.system, "SELECT run_id FROM aggregator.forecasts")} & set(finished)


def test_only_the_feeds_that_a_desk_never_used_count_as_shipped(old):
    own = sql(old.system, "SELECT name FROM ingest.feeds WHERE NOT shipped ORDER BY name")
    assert [name for (name,) in own] == ["made-up-broken", "made-up-polls"]
    fetches = old.admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=CYCLE)).feeds
    assert [each.reason for each in fetches] == ["an editor turned it off"] * 2


def test_what_an_upgraded_desk_publishes_stays_on(old):
    published = sql(
        old.system,
        f"SELECT DISTINCT tracker FROM forecaster.runs WHERE cycle = {CYCLE} AND publication = 'published'",
    )
    status = old.admin.runs.GetStatus(GetStatusRequest(cycle=CYCLE, without_outdated=True))
    assert published
    assert set(status.publishing.scheduled) == {tracker or "forecast" for (tracker,) in published}


def test_an_old_key_still_works(old):
    with Client(old.system.address, old.key) as editor:
        assert editor.runs.ListRuns(ListRunsRequest()).runs


def test_events_that_were_waiting_are_sent(old):
    assert eventually(lambda: {"feed.broken", "run.failed"} <= set(old.events))


def test_an_old_run_can_be_drawn_from_shown_and_recomputed(old):
    run_id = old.stored["on_air"]
    assert len(old.admin.forecasts.GetDraws(GetDrawsRequest(run_id=run_id, count=10)).margins) == 570
    assert old.admin.scenario(["PA=rep"], run_id=run_id).given
    assert httpx.get(f"{old.system.page}runs/{run_id}/", timeout=100).is_success
    reproduction = old.admin.runs.ReproduceRun(GetRunRequest(run_id=run_id))
    assert reproduction.matches or reproduction.differences  # the models may have changed since


def test_old_inputs_make_a_new_run(old):
    run = old.admin.run(StartRunRequest(cycle=CYCLE, simulations=500))
    before, after = (old.admin.forecast(run_id=each) for each in (old.stored["on_air"], run.id))
    rows = {each.kind: each.rows for each in after.inputs}
    assert all(rows[each.kind] == each.rows for each in before.inputs)
    assert old.admin.forecasts.GetMovement(
        GetMovementRequest(from_run_id=before.run_id, to_run_id=run.id)
    ).ByteSize()


@pytest.mark.parametrize("old", ["0.1.0", "0.2.0"], indirect=True)
def test_the_log_of_a_release_before_the_journal_keeps_its_ids_words_and_order(old):
    fields = ("act_time", "id", "cycle", "author", "action", "reason", "summary")
    lines = [" | ".join(str(as_json_value(entry)[name]) for name in fields) for entry in old.log]
    assert lines == (Path(__file__).parent / "old_logs" / f"{old.release}.txt").read_text().splitlines()
    found = old.admin.log.ListLog(ListLogRequest(query="AMEND pollster 2020-10-22")).entries
    assert [each.id for each in found] == ["correction 1"]


def test_every_old_correction_says_what_it_does(old):
    corrections = old.admin.inputs.ListCorrections(ListCorrectionsRequest(cycle=CYCLE)).corrections
    assert all(each.summary for each in corrections)
    assert "Pollster Y, PA, 2020-10-20 to 2020-10-22" in corrections[0].summary


def test_a_poll_that_is_sent_again_after_the_upgrade_gets_its_first_answer(old):
    poll = Poll(
        pollster="Pollster Y", state="PA", start_date="2020-10-20", end_date="2020-10-22", sample_size=900,
        population="lv", dem=49, rep=45,
    )  # fmt: skip
    request = AddPollRequest(cycle=CYCLE, poll=poll, request_id="made-up Pollster Y")
    assert old.admin.inputs.AddPoll(request).new == 1
    request.poll.dem = 48
    with pytest.raises(InputError, match="another act"):
        old.admin.inputs.AddPoll(request)


@pytest.mark.parametrize("old", ["0.2.0"], indirect=True)
def test_an_act_of_the_night_that_is_sent_again_after_the_upgrade_is_answered_and_not_repeated(old):
    ids, runs = dict(sql(old.system, "SELECT call, id FROM journal.requests WHERE hash = ''")), old.admin.runs
    before = old.admin.log.ListLog(ListLogRequest())
    call = CallUnitsRequest(
        cycle=CYCLE, calls=[{"unit": "PA", "party": "dem"}], request_id=ids["CallUnitsRequest"]
    )
    retraction = RetractCallRequest(
        cycle=CYCLE, unit="OH", reason="A made-up slip", request_id=ids["RetractCallRequest"]
    )
    change = ChangeNightRequest(cycle=CYCLE, estimate_on_air=True, request_id=ids["ChangeNightRequest"])
    for night in (runs.CallUnits(call).night, runs.RetractCall(retraction), runs.ChangeNight(change).night):
        assert [each.unit for each in night.calls] == ["PA"]
    assert old.admin.log.ListLog(ListLogRequest()) == before


def test_pasted_rows_are_previewed_as_the_same_typed_polls_are(old):
    plain = {"start_date": "2020-10-25", "end_date": "2020-10-27", "population": "lv", "dem": 44, "rep": 50}
    rows = [{"pollster": "Pollster Q", "state": state, "sample_size": 900, **plain} for state in ("PA", "OH")]
    sent = ({"polls": rows}, {"file": {"content": as_csv(grid(*rows), separator="\t")}})
    typed, pasted = (
        old.admin.runs.PreviewPoll(PreviewPollRequest(cycle=CYCLE, model="three-leg", **each))
        for each in sent
    )
    assert typed == pasted
    assert len(typed.polls) == 2


def test_an_open_night_takes_a_call_and_keeps_its_counts(old):
    before = old.admin.forecasts.GetNight(GetNightRequest(cycle=CYCLE))
    after = old.admin.runs.CallUnit(CallUnitRequest(cycle=CYCLE, unit="VT", party="dem", confirmed=True))
    assert [each.unit for each in after.calls] == [*(each.unit for each in before.calls), "VT"]
    assert (after.counts, after.estimate_on_air) == (before.counts, before.estimate_on_air)
    assert after.sequence > before.sequence
    [(frozen,)] = sql(old.system, "SELECT run_id FROM forecaster.freezes")
    assert frozen == before.forecast.run_id
