"""Finding the rows of a Run that another product doubts, and the Runs that an approval frees."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from ballotcast.errors import UnavailableError
from ballotcast.runs import input_changes
from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.policy.holds import SharedDoubt
from ballotcast.runs.policy.shared_holds import Sharer, followers, shared_kinds, sharers
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.forecaster import input_checks
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.tracking import would_be_stopped
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.rpc import as_error


async def _same_rows(desk: Desk, one: pb.Run, other: pb.Run, kinds: Sequence[str]) -> bool:
    snapshots = await desk.snapshots.get(one.snapshot), await desk.snapshots.get(other.snapshot)
    return await asyncio.to_thread(input_changes.have_same_rows, *snapshots, kinds)


async def _stopped(desk: Desk, run: pb.Run, sharer: Sharer) -> AsyncIterator[pb.Run]:
    """Yield the other product's stopped Runs, and then this Run if that product's would be stopped on its rows."""
    for each in sharer.stopped:
        yield each
    if not sharer.rival or await _same_rows(desk, sharer.rival, run, sharer.kinds):
        return
    try:
        stopped = await would_be_stopped(desk, sharer.rival, run.snapshot)
    except Exception as failure:
        if isinstance(error := as_error(failure), UnavailableError):
            raise
        # The tracker's own Run fails in the same way, and the desk hears of that.
        log.warning("tracker not checked", tracker=sharer.tracker, error=str(error))
        return
    if stopped:
        yield run


async def _doubt(desk: Desk, run: pb.Run, own: pb.Run | None, sharer: Sharer) -> SharedDoubt | None:
    """Blame the first stopped Run that is still unsettled. Later ones may only have inherited its rows."""
    get = desk.snapshots.get
    async for stopped in _stopped(desk, run, sharer):
        readers, doubted, latest = [await get(each.snapshot) for each in (sharer.readers, stopped, run)]
        had = await get(own.snapshot) if own else None
        found = await asyncio.to_thread(
            input_changes.unsettled_rows, readers, doubted, latest, had, sharer.kinds
        )
        if found.text:
            return SharedDoubt(sharer.tracker, found.text, found.polls)
        # A tracker's Snapshot lacks some of what the forecast reads.
        present = await get(await input_checks.successors_snapshot(desk, stopped)) if run.tracker else latest
        if (await asyncio.to_thread(input_changes.unsettled, readers, doubted, present)).text:
            break
    return None


async def doubts(desk: Desk, state: CycleRuns, run: pb.Run) -> tuple[SharedDoubt, ...]:
    own = state.series[run.tracker].standing
    found = [await _doubt(desk, run, own, sharer) for sharer in sharers(state, run)]
    return tuple(filter(None, found))


async def freed_by(desk: Desk, approved: pb.Run) -> list[pb.Run]:
    """List the followers whose shared rows will be just those that readers have, once this Run is approved."""
    state = await desk.current(0 if approved.sample else approved.cycle)

    async def is_let_out(run: pb.Run, tracker: str) -> bool:
        readers = approved if tracker == approved.tracker else state.series[tracker].standing
        return bool(readers and await _same_rows(desk, readers, run, shared_kinds(run.tracker, tracker)))

    return [
        run
        for run in followers(state, approved)
        if all([await is_let_out(run, tracker) for tracker in run.held_with])
    ]
