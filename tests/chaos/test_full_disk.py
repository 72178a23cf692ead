"""`ballotcast up` while its disk fills and is freed, by day and on election night. Polls and counts are made up."""

import asyncio
import secrets
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from itertools import count
from types import SimpleNamespace

import asyncpg
import httpx
import pytest

from ballotcast.election.states import STATES
from ballotcast.errors import UnavailableError
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import night_pb2 as night
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest
from ballotcast.v1.run_service_pb2 import (
    PUBLICATION_PUBLISHED,
    RUN_STATE_ESTIMATING,
    GetRunRequest,
    Run,
    StartRunRequest,
)
from tests.chaos.disks import small_disk
from tests.chaos.newsroom import ended, numbers, retried, until
from tests.made_up_counts import count_of, every_state, plain_file
from tests.system import up
from tests.web_server import web_server

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(600)]

either_fault = pytest.mark.parametrize("fault", ["full", "unwritable"])


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """Its terminal is a file on the same disk, as under `nohup`."""
    with (
        small_disk(tmp_path_factory.mktemp("disk")) as disk,
        (disk.folder / "terminal.log").open("a") as terminal,
        up(disk.folder / "home", 1, stderr=terminal) as system,
        system.admin() as editor,
        httpx.Client(base_url=system.page, timeout=60, trust_env=False) as web,
    ):
        editor.run(StartRunRequest())
        yield SimpleNamespace(disk=disk, system=system, editor=editor, web=web)
    assert system.process.returncode == 0


def passes(desk, probe):
    return desk.web.get(desk.system.metrics.replace("metrics", probe)).is_success


@contextmanager
def struck(desk, fault):
    """The fault lasts at least until an error handler has failed to write the log."""
    lost = desk.system.metric("log_lines_lost")
    with getattr(desk.disk, fault)(desk.system.process):
        yield
        until(lambda: desk.system.metric("log_lines_lost") > lost)
        assert passes(desk, "livez")
    until(lambda: passes(desk, "readyz"))


@contextmanager
def tallies_locked(desk):
    """No Run can get past estimating until the function that this gives is called."""
    with asyncio.Runner() as runner:
        connection = runner.run(asyncpg.connect(desk.system.shared["database_url"]))
        runner.run(connection.execute("BEGIN; LOCK aggregator.forecasts IN SHARE MODE"))

        def unlock():
            connection.terminate()
            runner.run(asyncio.sleep(0))  # lets the socket close

        try:
            yield unlock
        finally:
            unlock()


class PollFeed:
    """Each answer has one more poll, and a note too long to fit in any room that the database has left."""

    def __init__(self, name):
        self.pollster, self.rows = f"Pollster {name}", []

    def __call__(self, *_):
        day = date(2020, 1, 1) + timedelta(len(self.rows))
        self.rows.append(f"{self.pollster},PA,{day},{day},900,lv,48,46,")
        heading = "pollster,state,start_date,end_date,sample_size,population,dem,rep,remarks"
        return 200, {}, ("\n".join([heading, *self.rows]) + secrets.token_hex(30_000)).encode()

    def stored(self, editor):
        request = inputs.ListPollsRequest(cycle=2020, pollster=self.pollster, page_size=1000)
        return len(retried(lambda: editor.inputs.ListPolls(request)).polls)


@either_fault
def test_by_day_the_run_finishes_and_feeds_are_fetched_again(desk, fault):
    editor, system, polls = desk.editor, desk.system, PollFeed(fault)
    published = editor.forecast()
    with web_server(polls) as address, tallies_locked(desk) as unlock:
        editor.inputs.SetFeed(
            inputs.Feed(name=fault, url=address, cycle=2020, interval_seconds=1, enabled=True)
        )
        until(lambda: polls.stored(editor))
        run = editor.runs.StartRun(StartRunRequest())
        assert editor.runs.GetRun(GetRunRequest(run_id=run.id)).state == RUN_STATE_ESTIMATING
        failures = system.metric("task_failures", "fetch_feed")
        with struck(desk, fault):
            unlock()
            until(lambda: system.metric("task_failures", "fetch_feed") > failures + 1)
            assert desk.web.get("/v1/forecast").json()["run_id"] == published.run_id
            with suppress(UnavailableError):  # PostgreSQL may have stopped
                feeds = editor.inputs.ListFeeds(inputs.ListFeedsRequest(cycle=2020), timeout=3).feeds
                assert [each.error for each in feeds if each.name == fault] == [""]
        served = len(polls.rows)
        until(lambda: polls.stored(editor) > served)
        switch = inputs.SwitchFeedsRequest(cycle=2020, name=fault)
        retried(lambda: editor.inputs.SwitchFeeds(switch))

    assert ended(editor, run).publication == PUBLICATION_PUBLISHED
    assert numbers(retried(lambda: editor.forecast(run_id=run.id))) == numbers(published)
    until(lambda: desk.web.get("/v1/forecast").json()["run_id"] == run.id)
    assert run.id in (system.home / "private/services.log").read_text().rpartition("\n\n")[2]


async def test_postgres_panics_stays_down_while_the_disk_is_full_and_comes_back_with_its_data(desk):
    published, failures = desk.editor.forecast(), desk.system.metric("task_failures", "keep_server")
    connection = await asyncpg.connect(desk.system.shared["database_url"])
    # Not `struck`: PostgreSQL deletes a few files as it crashes, which can leave room for the log.
    with desk.disk.full(desk.system.process):
        with pytest.raises((asyncpg.PostgresError, asyncpg.InterfaceError, OSError)):
            for _ in range(20):  # each takes a new file of the write-ahead log
                await connection.execute("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
        connection.terminate()
        until(lambda: desk.system.metric("task_failures", "keep_server") > failures + 1)
        assert passes(desk, "livez") and not passes(desk, "readyz")
        assert desk.web.get("/v1/forecast").json()["run_id"] == published.run_id
    until(lambda: passes(desk, "readyz"))
    run = retried(lambda: desk.editor.run(StartRunRequest()))
    assert numbers(desk.editor.forecast(run_id=run.id)) == numbers(published)
    assert ended(desk.editor, Run(id=published.run_id)).publication == PUBLICATION_PUBLISHED


@pytest.fixture(scope="module")
def election(desk):
    """A night on the air, whose feed has a newer count of every state whenever it is asked."""
    final = desk.editor.runs.FreezeRun(GetRunRequest(run_id=desk.editor.forecast().run_id)).forecast
    desk.editor.runs.ChangeNight(night.ChangeNightRequest(estimate_on_air=True))
    minutes, served = count(), []

    def counts(*_):
        minute = next(minutes)
        served.append(every_state(final, minute, min(20 + minute / 10, 99))[1:])
        return 200, {}, plain_file(served[-1])

    with web_server(counts) as address:
        feed = night.NightFeed(format="file", url=address, interval_seconds=1)
        desk.editor.runs.SetNightFeed(night.SetNightFeedRequest(feed=feed))
        yield SimpleNamespace(
            final=final, served=served, typed=[], minutes=minutes, uncalled=list(final.units)
        )


@either_fault
def test_on_election_night_nothing_acknowledged_is_lost_and_counts_flow_again(desk, election, fault):
    editor = desk.editor

    def shown():
        return editor.forecasts.GetNight(GetNightRequest())

    def newest(counts):
        return max((each.count_time.seconds for each in counts if each.unit != STATES[0]), default=0)

    def count_is_refused():
        """The first state's counts are typed, each only once, so one that was lost would stay lost."""
        minute = next(election.minutes)
        typed = count_of(election.final, STATES[0], minute, min(20 + minute / 10, 99))
        with suppress(UnavailableError):
            editor.runs.AddCounts(night.AddCountsRequest(counts=[typed]), timeout=5)
            election.typed.append(typed)
            return False
        return True

    def call():
        unit = election.uncalled.pop(0)
        made = Call(unit=unit.code, party="dem" if unit.margin > 0 else "rep")
        request = night.CallUnitsRequest(calls=[made], confirmed=True, request_id=unit.code)
        retried(lambda: editor.runs.CallUnits(request))
        return unit.code

    called = [call()]
    until(lambda: not count_is_refused() and newest(shown().counts))
    before = shown()
    with struck(desk, fault):
        until(count_is_refused)
        during = shown()
        assert called[0] in [each.unit for each in during.calls]
        assert desk.web.get("/v1/night").is_success
    last_served = newest(election.served[-1])
    until(lambda: newest(shown().counts) > last_served)
    until(lambda: not count_is_refused())
    called.append(call())

    after = shown()
    assert before.sequence <= during.sequence < after.sequence
    assert set(called) <= {each.unit for each in after.calls}
    assert election.typed[-1] in after.counts
    request = night.ListCountsRequest(page_size=20_000)
    stored = [each.count for each in editor.runs.ListCounts(request).counts]
    assert all(each in stored for each in election.typed)
