import asyncio
import os
import signal
import sys
import time
from contextlib import closing

import psutil
import pytest

from ballotcast.errors import LimitError, UnavailableError
from ballotcast_services.runtime.lanes import Lane
from tests.system import eventually


@pytest.fixture
def lane():
    with closing(Lane("test", places=4)) as made:
        yield made


async def test_work_runs_in_another_process_of_lower_priority_and_its_errors_come_back(lane):
    assert await lane.run(os.getpid) != os.getpid()
    assert await lane.run(os.nice, 0) == min(os.nice(0) + 5, 19)
    with pytest.raises(ValueError, match="invalid literal"):
        await lane.run(int, "x")


async def test_one_asker_gets_half_of_the_places_and_a_full_lane_refuses_everyone(lane):
    jobs = [lane.run(abs, -n, asker=asker) for n, asker in enumerate("aaabbc")]
    results = await asyncio.gather(*jobs, return_exceptions=True)
    assert ["refused" if isinstance(each, LimitError) else each for each in results] == [
        *(0, 1, "refused", 3, 4, "refused")
    ]
    assert await lane.run(abs, -1, asker="a") == 1


async def test_a_killed_process_is_replaced_and_work_that_kills_it_fails_alone(lane):
    first = await lane.run(os.getpid)
    os.kill(first, signal.SIGKILL)
    assert await lane.run(os.getpid) != first
    with pytest.raises(UnavailableError):
        await lane.run(os._exit, 1)
    assert await lane.run(abs, -1) == 1


async def test_an_idle_lane_has_no_process_but_a_long_job_is_not_idleness():
    with closing(Lane("test", idle_seconds=0.1)) as lane:
        first = await lane.run(os.getpid)
        await lane.run(time.sleep, 0.3)
        assert await lane.run(os.getpid) == first
        await asyncio.to_thread(eventually, lambda: not psutil.pid_exists(first))
        assert await lane.run(os.getpid) != first


async def test_a_crowd_of_one_kind_neither_shuts_out_nor_holds_up_another():
    order = []

    async def job(function, number):
        order.append(await lane.run(function, number, asker=str(number)))

    with closing(Lane("test", places=6)) as lane:
        await asyncio.gather(*(job(abs, number) for number in range(6)), job(str, 6))
    assert order == [0, 1, "6", 2, 3, 4, 5]


async def test_a_job_that_exits_ends_no_service(lane):
    with pytest.raises(RuntimeError, match="SystemExit"):
        await lane.run(sys.exit, 1)


async def test_a_process_that_hangs_is_killed_and_replaced(lane, monkeypatch):
    frozen = psutil.Process(await lane.run(os.getpid))
    frozen.suspend()
    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="took over"):
        patch.setattr(lane, "_job_seconds", 0.05)
        await lane.run(abs, -1)
    assert await lane.run(os.getpid) != frozen.pid
    assert eventually(lambda: not frozen.is_running())
