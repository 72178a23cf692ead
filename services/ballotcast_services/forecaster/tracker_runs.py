"""Fetching a Run's tracker from averages, storing it and comparing it. It is then published as any Run is."""

import asyncio
from collections.abc import Collection

from grpc import aio

from ballotcast.errors import UnavailableError
from ballotcast.runs.policy.holds import Findings
from ballotcast.runs.products import product_of
from ballotcast.runs.provenance import mismatch
from ballotcast.trackers.checks import rewrites
from ballotcast.v1.internal_pb2 import StoredReport, TrackRequest, TrackResponse
from ballotcast.v1.run_service_pb2 import Difference, Reproduction, Run
from ballotcast.wire.trackers import unpack_tracker
from ballotcast_services.forecaster import reports
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.rpc import as_error


async def _track(desk: Desk, run: Run, snapshot: str) -> TrackResponse:
    """Ask for the tracker that the Run is of, on the inputs of any Snapshot."""
    return await desk.averages.Track(TrackRequest(tracker=product_of(run).name, snapshot=snapshot))


async def compute_tracker(desk: Desk, run: Run) -> None:
    """Store the Run's tracker. A repeat replaces what was stored, unless the Run has ended."""
    answer = await _track(desk, run, run.snapshot)
    if difference := mismatch(run, answer.release, answer.fits):  # another replica may do
        raise UnavailableError(f"averages has {difference}")
    async with desk.database.transaction() as connection:
        await reports.begin(connection, run.id, answer.report)


async def would_be_stopped(
    desk: Desk, compared: Run, run: Run, own: Run | None, alongside: Collection[str] = ()
) -> bool:
    """Say whether a tracker of a forecast's inputs would fail a check, or jump from the Run `compared`.

    It must also jump from a tracker of the inputs of `own`, the forecast that readers have. Otherwise the
    published tracker has only fallen behind. One that cannot be computed stops nothing, but a service that
    is down is waited for. `alongside` are the ids of the tracker's own Runs on these very inputs. If one
    has been computed, that is not done again.
    """
    ready = await desk.database.value(
        "SELECT packed FROM forecaster.reports WHERE run_id = ANY($1) LIMIT 1", list(alongside)
    )

    async def tracked(snapshot: str) -> StoredReport:
        return StoredReport(packed=(await _track(desk, compared, snapshot)).report)

    report = None
    try:
        report = StoredReport(packed=ready) if ready else await tracked(run.snapshot)
        if await desk.check(compared, report, await desk.report(compared)) == Findings():
            return False
        return not own or await desk.check(compared, report, await tracked(own.snapshot)) != Findings()
    except aio.AioRpcError as failure:
        if isinstance(error := as_error(failure), UnavailableError):
            raise
        if not report:  # the tracker's own Run fails in the same way, and the desk hears of that
            log.warning("tracker not checked", run=compared.id, error=str(error))
        return bool(report)


def _reproduction(stored: bytes, answer: TrackResponse) -> Reproduction:
    before, after = unpack_tracker(stored), unpack_tracker(answer.report)
    differences = [
        Difference(
            model=each.question,
            field=f"{each.figure}, {each.state}, {each.date}",
            stored=each.before,
            recomputed=each.after,
        )
        for each in rewrites(before, after)[:1]
        if each.before != each.after
    ]
    return Reproduction(matches=before == after, current_version=answer.release, differences=differences)


async def reproduce_tracker(desk: Desk, run: Run) -> Reproduction:
    """Compute the Run's tracker again, and name the average that differs most, if any does."""
    stored, answer = (await desk.report(run)).packed, await _track(desk, run, run.snapshot)
    return await asyncio.to_thread(_reproduction, stored, answer)
