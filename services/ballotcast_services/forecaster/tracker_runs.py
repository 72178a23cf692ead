"""Computing, storing and checking a Run of a tracker. From there it is published as any other Run is."""

from collections.abc import Collection

from ballotcast import __version__
from ballotcast.errors import NotFoundError, TooLittleDataError
from ballotcast.runs.policy.holds import Findings
from ballotcast.trackers.checks import failed_checks, jumps, rewrites
from ballotcast.trackers.report import track
from ballotcast.v1.run_service_pb2 import Difference, Reproduction, Run
from ballotcast.wire.trackers import pack_tracker, unpack_tracker
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.rpc import as_error
from ballotcast_services.runtime.snapshots import unpack_snapshot


def _compute(tracker: str, packed_snapshot: bytes) -> bytes:
    return pack_tracker(track(tracker, unpack_snapshot(packed_snapshot)))


async def compute_tracker(desk: Desk, run: Run) -> None:
    """Compute the Run's tracker, and store it. A repeat replaces what was stored, unless the Run has ended."""
    packed = await desk.lane.run(_compute, run.tracker, await desk.snapshots.packed(run.snapshot))
    await desk.database.value(
        "INSERT INTO forecaster.trackers SELECT id, $2 FROM forecaster.runs WHERE id = $1 AND state = 'estimating'"
        " FOR SHARE ON CONFLICT (run_id) DO UPDATE SET report = excluded.report",
        *(run.id, packed),
    )


async def stored_tracker(desk: Desk, run_id: str) -> bytes:
    packed: bytes | None = await desk.database.value(
        "SELECT report FROM forecaster.trackers WHERE run_id = $1", run_id
    )
    if packed is None:
        raise NotFoundError(f"Run {run_id!r} has no tracker")
    return packed


def _findings(packed: bytes, compared: bytes | None, national_points: float, state_points: float) -> Findings:
    report = unpack_tracker(packed)
    jumped = jumps(unpack_tracker(compared), report, national_points, state_points) if compared else ()
    return Findings(tuple(failed_checks(report)), tuple(jumped))


async def tracker_findings(desk: Desk, run: Run, compared: Run | None) -> Findings:
    """Check the Run's tracker by itself, and against the published Run `compared`."""
    own, other = (
        await stored_tracker(desk, run.id),
        await stored_tracker(desk, compared.id) if compared else None,
    )
    return await desk.lane.run(
        _findings, own, other, desk.settings.jump_tracker, desk.settings.jump_unit_margin
    )


def _would_be_stopped(
    tracker: str, packed: bytes, compared: bytes, had: bytes | None, limits: tuple[float, float]
) -> bool:
    if _findings(packed, compared, *limits) == Findings():
        return False
    try:
        return not had or _findings(packed, _compute(tracker, had), *limits) != Findings()
    except TooLittleDataError:
        return True


async def would_be_stopped(
    desk: Desk, compared: Run, run: Run, own: Run | None, alongside: Collection[str] = ()
) -> bool:
    """Say whether a tracker of a forecast's inputs would fail a check, or jump from the Run `compared`.

    It must also jump from a tracker of the inputs of `own`, the forecast that readers have. Otherwise the
    published tracker has only fallen behind. One that cannot be computed stops nothing. `alongside` are the
    ids of the tracker's own Runs on these very inputs. If one has been computed, that is not done again.
    """
    inputs, stored = await desk.snapshots.packed(run.snapshot), await stored_tracker(desk, compared.id)
    ready = await desk.database.value(
        "SELECT report FROM forecaster.trackers WHERE run_id = ANY($1) LIMIT 1", list(alongside)
    )
    had = await desk.snapshots.packed(own.snapshot) if own else None
    limits = desk.settings.jump_tracker, desk.settings.jump_unit_margin
    try:
        packed = ready or await desk.lane.run(_compute, compared.tracker, inputs)
        return await desk.lane.run(_would_be_stopped, compared.tracker, packed, stored, had, limits)
    except Exception as failure:
        # The tracker's own Run fails in the same way, and the desk hears of that.
        log.warning("tracker not checked", tracker=compared.tracker, error=str(as_error(failure)))
        return False


def _reproduce(stored: bytes, packed_snapshot: bytes) -> Reproduction:
    before = unpack_tracker(stored)
    after = track(before.heading.tracker, unpack_snapshot(packed_snapshot))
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
    return Reproduction(matches=before == after, current_version=__version__, differences=differences)


async def reproduce_tracker(desk: Desk, run: Run) -> Reproduction:
    """Compute the Run's tracker again, and name the average that differs most, if any does."""
    return await desk.lane.run(
        _reproduce, await stored_tracker(desk, run.id), await desk.snapshots.packed(run.snapshot)
    )
