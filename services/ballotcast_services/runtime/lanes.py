"""Lanes: processes that do long computations, so that these never hold a service's interpreter."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from prometheus_client import Counter as CounterMetric
from prometheus_client import Gauge

from ballotcast.errors import LimitError, Reason, UnavailableError
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.logs import log

T = TypeVar("T")

PLACES = 48
"""The jobs that fill a lane, waiting or running. One asker may take half of the places."""
JOB_SECONDS = 150
"""A job that has run for so long has hung, and nobody is still waiting for it."""
IDLE_SECONDS = 600
"""A lane that has had no job for so long ends its processes, which gives all of their memory back."""
_NICENESS = 5
"""On a busy core this gives a lane a quarter of the time: it yields to the desk, and a Run cannot starve it."""

HELD = Gauge("ballotcast_lane_jobs", "Jobs that are waiting or running", ["lane"])
JOBS = CounterMetric("ballotcast_lane_outcomes", "Jobs, by what became of them", ["lane", "outcome"])


def _prepare_worker(niceness: int) -> None:
    """Make the worker ignore Ctrl-C, and exit when its parent does, even if the parent is killed."""
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


class Lane:
    """A few processes, by default one of low priority, with a short queue. They exist only while jobs come."""

    def __init__(
        self,
        name: str,
        *,
        workers: int = 1,
        niceness: int = _NICENESS,
        places: int = PLACES,
        job_seconds: float = JOB_SECONDS,
        idle_seconds: float = IDLE_SECONDS,
    ) -> None:
        self._job_seconds, self._idle_seconds = job_seconds, idle_seconds
        self._idle: asyncio.TimerHandle | None = None
        self._name, self._workers, self._niceness, self._places = name, workers, niceness, places
        self._pool: ProcessPoolExecutor | None = None
        self._turn = asyncio.Semaphore(workers)
        self._queues = defaultdict[object, asyncio.Semaphore](asyncio.Semaphore)
        """Each function has a queue, and only its first job waits for a process, so the functions take turns."""
        self._held: Counter[str] = Counter()
        HELD.labels(name)
        self._outcomes = {each: JOBS.labels(name, each) for each in ("started", "dropped", "refused", "hung")}

    async def run(self, function: Callable[..., T], *arguments: object, asker: str = "") -> T:
        """Call the function in the lane's process. It, its arguments and its result must be picklable.

        A job that is cancelled while it waits never runs. A full lane raises `LimitError` at once, but each
        function can always have one job waiting, so that a crowd of one kind shuts out no other.
        """
        queue = self._queues[function]
        full = self._held.total() >= self._places or self._held[asker] >= self._places // 2
        if full and queue.locked():
            self._outcomes["refused"].inc()
            raise LimitError(
                "too many costly requests are waiting: try again in a few seconds", reason=Reason.BUSY
            )
        self._hold(asker, 1)
        try:
            async with queue:
                await self._turn.acquire()
        except asyncio.CancelledError:
            self._outcomes["dropped"].inc()
            self._hold(asker, -1)
            raise

        def finish(job: asyncio.Task[T]) -> None:
            self._hold(asker, -1)
            self._turn.release()
            if not job.cancelled():
                job.exception()  # or asyncio logs a failure whose caller has left

        # A job that has started cannot be stopped, so it keeps its turn even if its caller leaves.
        self._outcomes["started"].inc()
        job = asyncio.create_task(self._in_process(function, arguments))
        job.add_done_callback(finish)
        return await asyncio.shield(job)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None

    def _hold(self, asker: str, change: int) -> None:
        self._held += Counter({asker: change})  # adding forgets an asker that holds nothing
        HELD.labels(self._name).set(self._held.total())
        if self._idle:
            self._idle.cancel()
        if not self._held:
            self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, self.close)

    async def _in_process(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        """Try twice, since the process may have been killed while it was idle."""
        for _ in range(2):
            pool = self._pool = self._pool or ProcessPoolExecutor(
                self._workers, multiprocessing.get_context("spawn"), _prepare_worker, (self._niceness,)
            )
            try:
                with ordinary_failures():
                    async with asyncio.timeout(self._job_seconds) as limit:
                        return await asyncio.wrap_future(pool.submit(function, *arguments))
            except BrokenProcessPool:
                if pool is self._pool:
                    self.close()
            except TimeoutError:
                if not limit.expired():
                    raise
                self._kill(pool)
                raise UnavailableError(
                    f"computing this took over {self._job_seconds:g} s", reason=Reason.TIMED_OUT
                ) from None
        raise UnavailableError("a process died while computing this, perhaps for lack of memory")

    def _kill(self, pool: ProcessPoolExecutor) -> None:
        """End the processes of a job that has hung. The pool's other jobs are tried again in new ones."""
        self._outcomes["hung"].inc()
        log.warning("a lane's job hung, and its process is replaced", lane=self._name)
        for process in list((pool._processes or {}).values()):  # Python 3.14 calls this `kill_workers`
            process.kill()
        if pool is self._pool:
            self.close()
