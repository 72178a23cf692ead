"""Taking each Run from its Snapshot to its Forecasts.

A replica leases a Run and renews the lease while it works. Every step can be repeated, so when a replica
dies another picks the Run up where PostgreSQL says it stands.
"""

import asyncio
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from prometheus_client import Counter
from structlog.contextvars import bind_contextvars

from ballotcast import __version__
from ballotcast.election.arrays import Ints
from ballotcast.errors import BallotcastError, StateError, UnavailableError
from ballotcast.models.registry import MODELS
from ballotcast.runs.products import Method, product_of
from ballotcast.runs.provenance import sign
from ballotcast.runs.states import has_ended
from ballotcast.simulation.kernel import batch_count
from ballotcast.v1.internal_pb2 import Progress
from ballotcast.v1.run_service_pb2 import RUN_STATE_ESTIMATING, RUN_STATE_SIMULATING, GetRunRequest, Run
from ballotcast.v1.values_pb2 import Batch
from ballotcast_services.forecaster import records, run_verdicts
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.estimator_client import Planner
from ballotcast_services.forecaster.run_outlooks import open_run
from ballotcast_services.forecaster.tracker_runs import compute_tracker
from ballotcast_services.runtime import bitmaps
from ballotcast_services.runtime.broker import QUEUES, woken
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.memo import Memo
from ballotcast_services.runtime.metrics import TASK_FAILURES
from ballotcast_services.runtime.rpc import DEADLINE_SECONDS, QUICK_SECONDS, as_error
from ballotcast_services.runtime.service import Service

_RUNS_AT_ONCE = 4
_WINDOW = 3000
"""Batches of one Run in flight. It bounds the queues, however many simulations there are."""

REQUEUED = Counter("ballotcast_batches_requeued", "Batches queued again because they never arrived")


def unmerged(progress: Progress, simulations: int) -> dict[str, Ints]:
    """By model, the index of every Batch still to come."""
    return {
        each.model: np.flatnonzero(~bitmaps.unpack(each.merged, batch_count(simulations)))
        for each in progress.models
        if not each.finished
    }


class Driver:
    def __init__(self, service: Service, desk: Desk) -> None:
        self._service, self._desk = service, desk
        self._planner = Planner(service, desk)
        self._driving: dict[str, asyncio.Task[None]] = {}
        self._progress_times: dict[str, float] = {}
        service.resources.push_async_callback(self._release_leases)

    async def lease_runs(self) -> None:
        """Renew this replica's leases, and take up Runs that nobody holds.

        A Run can wait for an earlier one, so later Runs that are held here never keep an earlier one out.
        """
        # However a Run's task ended, its lease is not renewed, so a Run that is unfinished is taken up again.
        self._driving = {run_id: task for run_id, task in self._driving.items() if not task.done()}
        held = list(self._driving)
        leased = await self._desk.database.fetch(
            "WITH free AS (SELECT id, kind, number FROM forecaster.runs"
            " WHERE state IN ('estimating', 'simulating') AND (id = ANY($2) OR leased_until < now())"
            " FOR NO KEY UPDATE SKIP LOCKED)"
            " UPDATE forecaster.runs SET leased_until = now() + make_interval(secs => $1) WHERE id IN ("
            " SELECT id FROM free WHERE id = ANY($2)"
            " UNION (SELECT id FROM free ORDER BY kind = 'trial', number LIMIT $3)) RETURNING id",
            *(self._desk.settings.lease_seconds, held, _RUNS_AT_ONCE),
        )
        for run_id in {row["id"] for row in leased} - self._driving.keys():
            self._driving[run_id] = self._service.spawn(self._drive(run_id))

    async def _release_leases(self) -> None:
        if self._driving:
            try:
                async with asyncio.timeout(2):
                    await self._desk.database.value(
                        "UPDATE forecaster.runs SET leased_until = '-infinity' WHERE id = ANY($1)",
                        list(self._driving),
                    )
            except (UnavailableError, TimeoutError):
                log.warning("leases left to run out")

    async def _drive(self, run_id: str) -> None:
        """Wait out whatever is unavailable, until the Run has made no progress for too long."""
        bind_contextvars(run=run_id)
        self._progress_times[run_id] = time.monotonic()
        failure: BallotcastError | None = None
        log.info("Run taken up")
        # Kept between attempts, or a wait for one service would bury the others in repeated work.
        estimates = Memo[Any](sum(len(model.estimators) for model in MODELS.values()))
        # A step that hangs never says that it has stalled, so it is stopped a call's deadline later.
        tasks, limit = self._service.tasks, self._desk.settings.stall_seconds + DEADLINE_SECONDS
        try:
            while True:
                try:
                    async with tasks.attempt("drive", limit) as renew:
                        if failure:
                            return await run_verdicts.fail_run(self._desk, run_id, failure)
                        return await self._advance(run_id, estimates, renew)
                except Exception as trouble:
                    error = as_error(trouble)
                    TASK_FAILURES.labels(self._service.name, "drive").inc()
                    log.warning("Run interrupted", error=str(error))
                    if not isinstance(error, UnavailableError) or self._stalled(run_id):
                        failure = failure or error
                    await asyncio.sleep(0.5)
        finally:
            del self._progress_times[run_id]
            self._desk.run_added.set()

    def _stalled(self, run_id: str) -> bool:
        return time.monotonic() - self._progress_times[run_id] > self._desk.settings.stall_seconds

    async def _advance(self, run_id: str, estimates: Memo[Any], renew: Callable[[], None]) -> None:
        def progress() -> None:
            self._progress_times[run_id] = time.monotonic()
            renew()

        try:
            async with self._desk.database.transaction() as connection:
                run = await records.get(connection, run_id, for_update=True)
                settings = await records.settings_of(connection, run)
                if (
                    run.state == RUN_STATE_ESTIMATING
                ):  # nothing of it is stored yet, so any release may make it
                    sign(run, settings.configuration)
                    await records.save(connection, run)
        except UnavailableError:
            # Nobody could be told of a failure before PostgreSQL is back, and by then the Run can finish.
            progress()
            raise
        if run.state == RUN_STATE_ESTIMATING and product_of(run).method is Method.TRACKED:
            await compute_tracker(self._desk, run)
        elif run.state == RUN_STATE_ESTIMATING:
            run = await open_run(self._desk, run, await self._planner.plan(run, settings, estimates))
            progress()
        if run.state == RUN_STATE_SIMULATING:
            if run.version != __version__:
                raise StateError(f"release {run.version} began it, and this is {__version__}: start it again")
            await self._simulate(run, progress)
        if not has_ended(run):
            renew()
            await run_verdicts.finish_run(self._desk, run)

    async def _simulate(self, run: Run, progress: Callable[[], None]) -> None:
        """Keep the queue fed until the aggregator has every Batch."""
        desk = self._desk
        async with desk.database.transaction() as connection:
            outlooks = await records.outlook_hashes(connection, run.id)
        queued: set[tuple[str, int]] = set()
        left, last_change = -1, time.monotonic()
        with desk.broker.listen("tallies") as merged:
            while missing := await self._missing(run):
                if sum(map(len, missing.values())) < left:
                    last_change = time.monotonic()
                    progress()
                elif self._stalled(run.id):
                    raise StateError(
                        f"no batch came back for {desk.settings.stall_seconds:g} s: is a simulator running?"
                    )
                elif await self._batches_lost(time.monotonic() - last_change):
                    REQUEUED.inc(len(queued))
                    queued.clear()
                    last_change = time.monotonic()
                left = sum(map(len, missing.values()))
                window = list(islice(((model, int(i)) for model in missing for i in missing[model]), _WINDOW))
                fresh = [each for each in window if each not in queued]
                await desk.broker.enqueue(
                    "batches", (_batch(run, model, index, outlooks) for model, index in fresh)
                )
                queued = set(window)
                # Look less often while much is left: each look is a query, and reads the whole bitmap.
                await asyncio.sleep(min(0.1, left / 5000))
                await woken(merged, 0.5)

    async def _missing(self, run: Run) -> dict[str, Ints]:
        progress = await self._desk.aggregator.GetProgress(
            GetRunRequest(run_id=run.id), timeout=QUICK_SECONDS
        )
        for each in progress.models:
            if each.failure:
                raise StateError(each.failure)
        return unmerged(progress, run.simulations)

    async def _batches_lost(self, quiet_seconds: float) -> bool:
        """Empty queues show it soon. Other Runs can keep them busy, so a long silence counts too."""
        settings = self._desk.settings
        return quiet_seconds > settings.stall_seconds / 3 or (
            quiet_seconds > settings.requeue_seconds
            and not any([await self._desk.broker.backlog(queue) for queue in QUEUES])
        )


def _batch(run: Run, model: str, index: int, outlooks: dict[str, str]) -> Batch:
    return Batch(
        run_id=run.id,
        model=model,
        index=index,
        outlook=outlooks[model],
        seed=run.seed,
        release=run.version,
        simulations=run.simulations,
    )
