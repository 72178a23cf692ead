"""Recomputing a span of days.

Days are independent, so each is one job for a worker process, which skips the queue's cost per Batch and
gives the same numbers.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, closing
from datetime import UTC, date, datetime, timedelta
from functools import partial

from ballotcast import pipeline
from ballotcast.election.calendar import campaign_day, parse_day
from ballotcast.errors import InputError
from ballotcast.models.configuration import Configuration
from ballotcast.runs.acts.starts import backfill_outcome
from ballotcast.runs.products import product_named
from ballotcast.runs.repeats import needs_recomputing
from ballotcast.runs.subject import Subject
from ballotcast.runs.trials import requested_subject, runnable
from ballotcast.simulation.simulate import remembered_noise
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.values_pb2 import Results
from ballotcast_services.forecaster import records
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.history_event import HistoryEvent
from ballotcast_services.forecaster.run_outlooks import open_run
from ballotcast_services.forecaster.run_starts import draft_run, vet_inputs
from ballotcast_services.forecaster.run_verdicts import finish_run, vetted_state
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.journal import Asked, entry_name, log_act
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.snapshots import unpack_snapshot

_DEFAULT_DAYS = 200


def _compute(packed_snapshot: bytes, configuration: Configuration) -> Results:
    settings = pipeline.RunSettings(configuration)
    return pipeline.run(unpack_snapshot(packed_snapshot), settings, noise=remembered_noise)


async def _span(desk: Desk, subject: Subject, request: pb.BackfillRequest) -> list[date]:
    """List the days newest first, so that readers never get an old day as the latest while the rest are coming."""
    yesterday = campaign_day(datetime.now(UTC)) - timedelta(days=1)
    latest = await desk.snapshots.ingest.TakeSnapshot(subject.request(request.last_day, trial=True))
    last = min(date.fromisoformat(latest.as_of), yesterday)
    first = (
        parse_day(request.first_day, "first_day")
        if request.first_day
        else last - timedelta(days=_DEFAULT_DAYS - 1)
    )
    if first > last:
        raise InputError(
            f"nothing to backfill: the first day is after the last past one, {last}", field="first_day"
        )
    await desk.snapshots.ingest.TakeSnapshot(subject.request(str(first), trial=True))
    return [last - timedelta(days=back) for back in range((last - first).days + 1)]


async def backfill(
    desk: Desk, request: pb.BackfillRequest, asked: Asked
) -> AsyncIterator[pb.BackfillProgress]:
    """Yield the progress after each day. The first message has the Outcome, and a dry run has only that one."""
    subject = requested_subject(request.cycle, runnable(product_named(office=request.office)))
    days = await _span(desk, subject, request)
    outcome: Outcome | None = await _start(desk, subject, days, asked)
    if asked.validate_only:
        yield pb.BackfillProgress(days_total=len(days), outcome=outcome)
        return
    history, done = HistoryEvent(desk), 0
    try:
        async with aclosing(_recompute(desk, subject, days, asked.author, history)) as runs:
            async for run in runs:
                yield pb.BackfillProgress(
                    days_done=(done := done + 1), days_total=len(days), run=run, outcome=outcome
                )
                outcome = None
    finally:
        await asyncio.shield(history.send())


async def _start(desk: Desk, subject: Subject, days: Sequence[date], asked: Asked) -> Outcome:
    """Log the backfill. A retry gets the first Outcome and no second entry, and goes on with the days that are left."""

    async def decide(connection: Connection, now: datetime) -> Outcome:
        outcome = asked.told(backfill_outcome(await desk.election_runs(connection, subject), days))
        if not asked.validate_only:
            name = entry_name("backfill")
            await log_act(connection, name, subject.cycle, outcome, asked.author, now, office=subject.office)
        return outcome

    return await desk.act_once(subject.cycle, asked, Outcome, decide)


async def _recompute(
    desk: Desk, subject: Subject, days: Sequence[date], author: str, history: HistoryEvent
) -> AsyncGenerator[pb.Run | None, None]:
    """Yield each day's new Run, or None for a day that needed none."""
    workers = desk.settings.backfill_workers

    async def compute(day: date) -> tuple[pb.Run, Results] | None:
        run = (await draft_run(desk, subject.request(str(day)), author)).run
        async with desk.database.transaction() as connection:
            series = await records.series(connection, subject)
        if not needs_recomputing(series, run):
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
                yield await _store(desk, history, *computed) if computed else None
        finally:
            for task in under_way:
                task.cancel()


async def _store(desk: Desk, history: HistoryEvent, run: pb.Run, results: Results) -> pb.Run:
    await vet_inputs(desk, run)
    await vetted_state(desk, run)
    async with desk.database.transaction(lock=f"publish {run.cycle}") as connection:
        await records.insert(connection, run, desk.configuration)
        await connection.execute(
            "UPDATE forecaster.runs SET leased_until = now() + make_interval(secs => $2) WHERE id = $1",
            *(run.id, desk.settings.lease_seconds),
        )
    run = await open_run(desk, run, results, simulated=True)
    return await finish_run(desk, run, backfilled=True, on_stored=partial(history.add_day, run.id))
