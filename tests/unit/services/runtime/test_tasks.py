"""No background work ends or hangs unnoticed."""

import asyncio
import time
from contextlib import suppress

import pytest
from prometheus_client import REGISTRY

from ballotcast.errors import UnavailableError
from ballotcast_services.runtime import tasks as module
from ballotcast_services.runtime.metrics import READY
from ballotcast_services.runtime.service import Service, until_signalled
from ballotcast_services.runtime.settings import Settings
from ballotcast_services.runtime.tasks import background


class Odd(BaseException):
    pass


def raising(kind):
    async def fail():
        raise kind

    return fail


async def await_a_cancelled_future():
    (future := asyncio.Future()).cancel()
    await future


async def be_cancelled():
    asyncio.current_task().cancel()
    await asyncio.sleep(0)


async def hang():
    await asyncio.Event().wait()


KINDS = (OSError, TimeoutError, MemoryError, Odd, SystemExit, KeyboardInterrupt, GeneratorExit)
FAULTS = {kind.__name__: raising(kind) for kind in KINDS} | {
    each.__name__: each for each in (await_a_cancelled_future, be_cancelled)
}


@pytest.fixture
async def tasks(request, monkeypatch):
    monkeypatch.setattr(module, "_PAUSE_SECONDS", 0)
    async with background(request.node.name) as made:
        yield made


@pytest.fixture
def failures(request):
    return lambda task: REGISTRY.get_sample_value(
        "ballotcast_task_failures_total", {"service": request.node.name, "task": task}
    )


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("fault", [*FAULTS.values(), hang], ids=[*FAULTS, "hang"])
async def test_a_loop_counts_any_failure_and_takes_its_next_turn(tasks, failures, fault):
    turns = []

    async def turn():
        turns.append(None)
        if len(turns) <= 2:
            await fault()

    tasks.every(0.001, turn, limit_seconds=0.05)
    await until(lambda: len(turns) > 3)
    assert (failures("turn"), tasks.stuck()) == (2, [])


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
async def test_work_that_is_done_once_reports_any_failure(tasks, failures, fault):
    async def work():
        await fault()

    await asyncio.wait([tasks.spawn(work())])
    assert failures("work") == 1


async def test_stopping_is_no_failure_and_starts_nothing_again(tasks, failures):
    turns = []

    async def turn():
        turns.append(None)
        await hang()

    tasks.every(0, turn)
    await until(lambda: turns)
    await tasks.stop()
    await asyncio.sleep(0.01)
    assert (len(turns), failures("turn")) == (1, 0)


async def test_progress_puts_off_the_limit(tasks):
    loop = asyncio.get_running_loop()
    with pytest.raises(UnavailableError, match="no progress"):
        async with tasks.attempt("work", 0.05) as progress:
            time.sleep(0.03)  # noqa: ASYNC251
            last = loop.time()
            progress()
            await hang()
    assert loop.time() >= last + 0.049


@pytest.fixture
async def service():
    made = Service("averages", Settings(internal_token="x" * 16), 0)
    made.begin_work()
    assert await made.probe()
    yield made
    await made.stop()
    READY.remove("averages")  # or its gRPC server would outlive the interpreter


async def test_a_turn_that_cannot_be_stopped_makes_its_service_neither_live_nor_ready(service, monkeypatch):
    monkeypatch.setattr(module, "STUCK_SECONDS", 0)

    async def stubborn():
        with suppress(asyncio.CancelledError):
            await hang()
        await hang()

    service.every(1, stubborn, limit_seconds=0.01)
    await until(service.faults)
    await asyncio.sleep(0.02)
    assert service.faults() == ["stubborn"]
    assert REGISTRY.get_sample_value("ballotcast_ready", {"service": "averages"}) == 0
    assert not await service.probe()


async def test_the_end_of_a_server_makes_its_service_not_live(service):
    service.tasks.require("http_server", asyncio.create_task(asyncio.sleep(0)))
    await until(service.faults)
    assert service.faults() == ["http_server"]


async def test_a_check_that_fails_in_any_way_makes_its_service_not_ready(service):
    service.checks.append(raising(KeyError))
    assert not await service.probe()
    assert not service.faults()


async def test_a_cancellation_that_no_signal_caused_is_no_clean_stop(monkeypatch):
    monkeypatch.setattr(asyncio.get_running_loop(), "add_signal_handler", lambda *_: None)
    with pytest.raises(asyncio.CancelledError):
        await until_signalled(await_a_cancelled_future())
