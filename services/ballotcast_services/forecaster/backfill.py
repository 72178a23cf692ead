"""Recomputing a span of days.

Days are independent, so each is one job for a worker process, which skips the queue's cost per Batch and
gives the same numbers.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, closing
from datetime import UTC, date, datetime, timedelta

from ballotcast import pipeline
from ballotcast.election.calendar import campaign_day, parse_day
from ballotcast.errors import InputError
from ballotcast.models.configuration import Configuration
from ballotcast.runs.acts.starts import backfill_outcome
from ballotcast.runs.policy.series import is_public
from ballotcast.runs.policy.webhook import history_text
from ballotcast.runs.repeats import needs_recomputing
from ballotcast.simulation.simulate import remembered_noise
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.values_pb2 import Results
from ballotcast_services.forecaster import records
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.finishing import finish_run, vetted_series
from ballotcast_services.forecaster.opening import open_run
from ballotcast_services.forecaster.starting import draft_run, vet_inputs
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.requests import Asked
from ballotcast_services.runtime.snapshots import unpack_snapshot

_DEFAULT_DAYS = 200


def _compute(packed_snapshot: bytes, configuration: Configuration) -> Results:
    settings = pipeline.RunSettings(configuration)
    return pipeline.run(unpack_snapshot(packed_snapshot), settings, noise=remembered_noise)


async def _span(desk: Desk, request: pb.BackfillRequest) -> list[date]:
    """List the days newest first, so that readers never get an old day as the latest while the rest are coming."""
    yesterday = campaign_day(datetime.now(UTC)) - timedelta(days=1)
    latest = await desk.snapshots.ingest.TakeSnapshot(
        pb.StartRunRequest(cycle=request.cycle, as_of=request.last_day, trial=True)
    )
    last = min(date.fromisoformat(latest.as_of), yesterday)
    first = parse_day(request.first_day) if request.first_day else last - timedelta(days=_DEFAULT_DAYS - 1)
    if first > last:
        raise InputError(f"nothing to backfill: the first day is after the last past one, {last}")
    await desk.snapshots.ingest.TakeSnapshot(
        pb.StartRunRequest(cycle=request.cycle, as_of=str(first), trial=True)
    )
    return [last - timedelta(days=back) for back in range((last - first).days + 1)]


async def backfill(
    desk: Desk, request: pb.BackfillRequest, asked: Asked
) -> AsyncIterator[pb.BackfillProgress]:
    """The first message has the Outcome. A dry run has no other."""
    days = await _span(desk, request)
    outcome: Outcome | None = asked.told(backfill_outcome(await desk.current(request.cycle), days))
    if asked.validate_only:
        yield pb.BackfillProgress(days_total=len(days), outcome=outcome)
        return
    published, done = [], 0
    try:
        async with aclosing(_recompute(desk, request, days, asked.author)) as runs:
            async for run in runs:
                published += [run] if run and is_public(run) else []
                yield pb.BackfillProgress(
                    days_done=(done := done + 1), days_total=len(days), run=run, outcome=outcome
                )
                outcome = None
    finally:
        if published:
            await asyncio.shield(_announce(desk, published))


async def _announce(desk: Desk, published: Sequence[pb.Run]) -> None:
    """Tell the webhook of all the days in one event, even if the backfill was cut short."""
    first, days = published[0], {run.as_of: run.id for run in published}
    async with desk.deciding(first.cycle) as (connection, _):
        text = history_text(published)
        await desk.tell(
            connection, "history.changed", text, sample=first.sample, cycle=first.cycle, tracker="", days=days
        )


async def _recompute(
    desk: Desk, request: pb.BackfillRequest, days: Sequence[date], author: str
) -> AsyncGenerator[pb.Run | None, None]:
    """Yield each day's new Run, or None for a day that needed none."""
    workers = desk.settings.backfill_workers

    async def compute(day: date) -> tuple[pb.Run, Results] | None:
        run = (await draft_run(desk, pb.StartRunRequest(cycle=request.cycle, as_of=str(day)), author)).run
        if not needs_recomputing(await desk.series(run), run):
            return None
        return run, await lane.run(_compute, await desk.snapshots.packed(run.snapshot), desk.configuration)

    waiting = deque(days)
    under_way: deque[asyncio.Task[tuple[pb.Run, Results] | None]] = deque()
    with closing(Lane("backfill", workers=workers, niceness=0, places=8 * workers)) as lane:
        try:
            for _ in days:
                while waiting and len(under_way) < 2 * workers:
                    under_way.append(asyncio.create_task(compute(waiting.popleft())))
                computed = await under_way.popleft()
                yield await _store(desk, *computed) if computed else None
        finally:
            for task in under_way:
                task.cancel()


async def _store(desk: Desk, run: pb.Run, results: Results) -> pb.Run:
    await vet_inputs(desk, run)
    await vetted_series(desk, run)
    async with desk.database.transaction(lock=f"publish {run.cycle}") as connection:
        await records.insert(connection, run, desk.configuration)
        await connection.execute(
            "UPDATE forecaster.runs SET leased_until = now() + make_interval(secs => $2) WHERE id = $1",
            *(run.id, desk.settings.lease_seconds),
        )
    return await finish_run(desk, await open_run(desk, run, results, simulated=True), backfilled=True)
