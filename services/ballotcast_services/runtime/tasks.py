"""Background work. None ends or hangs unnoticed: it is started again, or its service stops being live."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from ballotcast.errors import UnavailableError
from ballotcast_services.runtime.broker import woken
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.metrics import TASK_FAILURES
from ballotcast_services.runtime.rpc import DEADLINE_SECONDS, as_error

TURN_SECONDS = 2 * DEADLINE_SECONDS
"""A turn that takes longer has hung. It is longer than any one call or job that a turn can wait for."""
STUCK_SECONDS = 60
"""How long the event loop, or work that has been cancelled, may fail to respond while its service stays live."""
_PAUSE_SECONDS = 0.5


class Tasks:
    """The background work of one service, or of whatever keeps its processes running."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self.started, self.stopping = asyncio.Event(), asyncio.Event()
        """Loops wait for the first, and end with the second."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._deadlines: dict[object, tuple[str, float]] = {}
        self._errors: dict[str, str] = {}

    def stuck(self) -> list[str]:
        """Name the work that only a restart would bring back. Any thread may ask."""
        now = time.monotonic()
        return sorted({name for name, deadline in self._deadlines.copy().values() if deadline < now})

    def report(self, name: str, failure: Exception) -> None:
        """Count a failure, and log it unless it is the same as this work's last."""
        TASK_FAILURES.labels(self._owner, name).inc()
        if (error := str(as_error(failure))) != self._errors.get(name):
            log.warning("task failed", task=name, error=error)
        self._errors[name] = error

    @contextmanager
    def watched(self, name: str, seconds: float) -> Iterator[Callable[[], None]]:
        """Count the block as stuck once it has lasted so long. It gives a function that restarts the clock."""
        key = object()

        def renew() -> None:
            self._deadlines[key] = name, time.monotonic() + seconds

        renew()
        try:
            yield renew
        finally:
            del self._deadlines[key]

    @asynccontextmanager
    async def attempt(self, name: str, seconds: float) -> AsyncIterator[Callable[[], None]]:
        """Make the block raise an ordinary Exception however it fails, even by hanging for so long.

        It gives a function to call on progress, which restarts the clock.
        """

        def progress() -> None:
            renew()
            if not limit.expired():
                limit.reschedule(asyncio.get_running_loop().time() + seconds)

        try:
            with self.watched(name, seconds + STUCK_SECONDS) as renew, ordinary_failures():
                async with asyncio.timeout(seconds) as limit:
                    yield progress
        except TimeoutError as error:
            if limit.expired():
                raise UnavailableError(f"it made no progress for {seconds:g} s") from error
            raise

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Do some work once. If it fails or is cancelled before the service stops, that is reported."""
        name = getattr(work, "__name__", "work").strip("_")

        async def once() -> None:
            with ordinary_failures():
                await work
            self._errors.pop(name, None)

        task = self._start(name, once())
        task.add_done_callback(lambda _: work.close())  # in case it was cancelled before it began
        return task

    def require(self, name: str, task: asyncio.Task[None]) -> None:
        """Count a task that cannot be started again as stuck, should it end before the service does."""

        def ended(_: object) -> None:
            if not self.stopping.is_set():
                self._deadlines[task] = name, 0
                self.report(name, _failure_of(task) or RuntimeError("the task ended"))

        task.add_done_callback(ended)

    def every(
        self,
        seconds: float,
        turn: Callable[[], Awaitable[object]],
        wake: asyncio.Event | None = None,
        *,
        limit_seconds: float = TURN_SECONDS,
    ) -> None:
        """Repeat a turn at intervals, and sooner when woken. One that fails or hangs is reported, and tried again."""
        name, event = turn.__name__.strip("_"), wake or asyncio.Event()
        TASK_FAILURES.labels(self._owner, name)

        async def repeat(pause: float) -> None:
            await self.started.wait()
            await asyncio.sleep(pause)
            while not self.stopping.is_set():
                async with self.attempt(name, limit_seconds):
                    await turn()
                self._errors.pop(name, None)
                await woken(event, seconds)

        def begin(pause: float) -> None:
            if not self.stopping.is_set():
                self._start(name, repeat(pause)).add_done_callback(lambda _: begin(_PAUSE_SECONDS))

        begin(0)

    async def stop(self) -> None:
        self.stopping.set()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, name: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if (failure := _failure_of(task)) and not self.stopping.is_set():
                self.report(name, failure)

        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(ended)
        return task


def _failure_of(task: asyncio.Task[None]) -> Exception | None:
    if task.cancelled():
        return UnavailableError("it was cancelled")
    failure = task.exception()
    return failure if failure is None or isinstance(failure, Exception) else RuntimeError(repr(failure))


@asynccontextmanager
async def background(owner: str) -> AsyncIterator[Tasks]:
    """Give Tasks that start at once, and stop when the block ends."""
    tasks = Tasks(owner)
    tasks.started.set()
    try:
        yield tasks
    finally:
        await tasks.stop()
