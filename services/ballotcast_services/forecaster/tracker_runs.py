"""Fetching a Run's tracker from averages, storing it and checking it. It is then published as any Run is."""

import asyncio
from collections.abc import Collection

from grpc import aio

from ballotcast.errors import NotFoundError, UnavailableError
from ballotcast.runs.policy.holds import Findings
from ballotcast.runs.provenance import mismatch
from ballotcast.trackers.checks import failed_checks, jumps, rewrites
from ballotcast.v1.internal_pb2 import TrackRequest, TrackResponse
from ballotcast.v1.run_service_pb2 import Difference, Reproduction, Run
from ballotcast.wire.trackers import unpack_tracker
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.rpc import as_error


async def _track(desk: Desk, tracked: Run, snapshot: str) -> TrackResponse:
    """Ask for the tracker that the Run `tracked` is of, on the inputs of any Snapshot."""
    return await desk.averages.Track(TrackRequest(tracker=tracked.tracker, snapshot=snapshot))


async def compute_tracker(desk: Desk, run: Run) -> None:
    """Store the Run's tracker. A repeat replaces what was stored, unless the Run has ended."""
    answer = await _track(desk, run, run.snapshot)
    if difference := mismatch(run, answer.release, answer.fits):  # another replica may do
        raise UnavailableError(f"averages has {difference}")
    await desk.database.value(
        "INSERT INTO forecaster.trackers SELECT id, $2 FROM forecaster.runs WHERE id = $1 AND state = 'estimating'"
        " FOR SHARE ON CONFLICT (run_id) DO UPDATE SET report = excluded.report",
        *(run.id, answer.report),
    )


async def stored_tracker(desk: Desk, run_id: str) -> bytes:
    packed: bytes | None = await desk.database.value(
        "SELECT report FROM forecaster.trackers WHERE run_id = $1", run_id
    )
    if packed is None:
        raise NotFoundError(f"Run {run_id!r} has no tracker")
    return packed


async def _findings(desk: Desk, packed: bytes, compared: bytes | None) -> Findings:
    def check() -> Findings:
        report, limits = unpack_tracker(packed), (desk.settings.jump_tracker, desk.settings.jump_unit_margin)
        jumped = jumps(unpack_tracker(compared), report, *limits) if compared else ()
        return Findings(tuple(failed_checks(report)), tuple(jumped))

    return await asyncio.to_thread(check)


async def tracker_findings(desk: Desk, run: Run, compared: Run | None) -> Findings:
    """Check the Run's tracker by itself, and against the published Run `compared`."""
    other = await stored_tracker(desk, compared.id) if compared else None
    return await _findings(desk, await stored_tracker(desk, run.id), other)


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
        "SELECT report FROM forecaster.trackers WHERE run_id = ANY($1) LIMIT 1", list(alongside)
    )
    packed = b""
    try:
        packed = ready or (await _track(desk, compared, run.snapshot)).report
        if await _findings(desk, packed, await stored_tracker(desk, compared.id)) == Findings():
            return False
        had = (await _track(desk, compared, own.snapshot)).report if own else None
        return not had or await _findings(desk, packed, had) != Findings()
    except aio.AioRpcError as failure:
        if isinstance(error := as_error(failure), UnavailableError):
            raise
        if not packed:  # the tracker's own Run fails in the same way, and the desk hears of that
            log.warning("tracker not checked", run=compared.id, error=str(error))
        return bool(packed)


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
    stored, answer = await stored_tracker(desk, run.id), await _track(desk, run, run.snapshot)
    return await asyncio.to_thread(_reproduction, stored, answer)
