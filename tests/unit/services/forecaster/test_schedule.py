"""Which cycles get a daily Run, and what follows its failure. The stores are stand-ins."""

import asyncio
from datetime import UTC, datetime, time, timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from ballotcast.errors import Reason
from ballotcast.runs.subject import Subject
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.internal_pb2 import ListStampsResponse, Stamp
from ballotcast_services.forecaster import schedule
from ballotcast_services.forecaster.desk import Desk


def test_a_cycle_that_was_only_looked_at_is_not_in_use():
    stamps = [Stamp(cycle=2020), Stamp(cycle=2024, stamp="1:0"), Stamp(cycle=2028)]
    ingest = SimpleNamespace(ListStamps=AsyncMock(return_value=ListStampsResponse(stamps=stamps)))
    with_runs = SimpleNamespace(fetch=AsyncMock(return_value=[{"year": 2020}]))
    desk = SimpleNamespace(snapshots=SimpleNamespace(ingest=ingest), database=with_runs)
    assert [each.cycle for each in asyncio.run(Desk.cycles_in_use(desk))] == [2020, 2024]


@pytest.mark.parametrize(
    ("failure", "seconds"), [(Reason.TIMED_OUT, [0, 15, 75]), (Reason.RUN_CANCELLED, [0])]
)
async def test_a_failed_daily_run_is_tried_ever_more_slowly_until_it_finishes_unless_it_was_cancelled(
    monkeypatch, failure, seconds
):
    morning, started = datetime(2028, 10, 1, 10, tzinfo=UTC), {}

    async def start_run(desk, request, asked, serves):
        started[asked.request_id] = (now - morning).total_seconds()
        if len(started) == 3:
            return pb.Run(id="sound", state=pb.RUN_STATE_FINISHED)
        return pb.Run(id="failed", state=pb.RUN_STATE_FAILED, failure_reason=failure, finish_time=now)

    monkeypatch.setattr(schedule, "start_run", start_run)
    daily = schedule.Schedule(None)
    for second in range(600):
        now = morning + timedelta(seconds=second)
        await daily._keep(Subject(2028), "daily schedule", "2028-10-01", now)
    assert list(started.values()) == seconds


@pytest.mark.parametrize(
    ("author", "hour", "serves"), [("Editor A", 7, True), ("Editor A", 5, False), ("new inputs", 7, False)]
)
def test_an_editors_run_from_the_daily_time_on_is_the_days_run(author, hour, serves):
    daily = schedule.Schedule(SimpleNamespace(settings=SimpleNamespace(timezone=UTC, daily_at=time(6))))
    twin = pb.Run(author=author, create_time=datetime(2028, 10, 1, hour, tzinfo=UTC))
    assert (daily._serves("daily schedule", twin), daily._serves("new inputs", twin)) == (serves, True)


def test_other_inputs_do_not_make_a_tracker_with_no_polls_fail_again():
    failed = [
        pb.Run(state=pb.RUN_STATE_FAILED, failure_reason=each) for each in (Reason.NO_POLLS, Reason.TIMED_OUT)
    ]
    assert [schedule.Schedule(None)._serves("new inputs", each) for each in failed] == [True, False]
