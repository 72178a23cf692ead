"""Finding the rows of a Run that another product doubts, and the Runs that an approval frees."""

import asyncio
from collections.abc import Sequence

from ballotcast.runs import input_changes
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.holds import SharedDoubt
from ballotcast.runs.policy.shared_holds import Sharer, followers, holders, shared_kinds, sharers
from ballotcast.runs.products import Product, product_of
from ballotcast.runs.subject import subject_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.forecaster import input_checks
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.tracker_runs import would_be_stopped


async def _same_rows(desk: Desk, one: pb.Run, other: pb.Run, kinds: Sequence[str]) -> bool:
    snapshots = await desk.snapshots.get(one.snapshot), await desk.snapshots.get(other.snapshot)
    return await asyncio.to_thread(input_changes.have_same_rows, *snapshots, kinds)


async def _rows_of(
    desk: Desk, stopped: pb.Run, run: pb.Run, own: pb.Run | None, sharer: Sharer
) -> SharedDoubt | None:
    """Name the shared rows that came in with a stopped Run, are in this one, and have reached no reader."""
    readers, doubted, latest = [
        await desk.snapshots.get(each.snapshot) for each in (sharer.readers, stopped, run)
    ]
    had = await desk.snapshots.get(own.snapshot) if own else None
    found = await asyncio.to_thread(input_changes.unsettled_rows, readers, doubted, latest, had, sharer.kinds)
    return SharedDoubt(sharer.product, found.text, found.polls) if found.text else None


async def _is_unsettled(desk: Desk, stopped: pb.Run, run: pb.Run, sharer: Sharer) -> bool:
    # The Snapshot of a covered product lacks some of what the stopped Run read.
    covered = sharer.product.covers(product_of(run))
    present = await input_checks.successors_snapshot(desk, stopped) if covered else run.snapshot
    snapshots = [
        await desk.snapshots.get(each) for each in (sharer.readers.snapshot, stopped.snapshot, present)
    ]
    return bool((await asyncio.to_thread(input_changes.unsettled, *snapshots)).text)


async def _doubt(desk: Desk, run: pb.Run, own: pb.Run | None, sharer: Sharer) -> SharedDoubt | None:
    """Blame the first stopped Run that is still unsettled, and else this Run if it would stop the tracker.

    The other product's later Runs may only have inherited that first one's rows. So from there on, only the
    forecast's own test of a tracker counts. What that has held stays held, even if no Run of the tracker
    has yet been judged on those rows.
    """
    for stopped in sharer.stopped:
        if doubt := await _rows_of(desk, stopped, run, own, sharer):
            return doubt
        if await _is_unsettled(desk, stopped, run, sharer):
            break
    if sharer.first_held and (doubt := await _rows_of(desk, sharer.first_held, run, own, sharer)):
        return doubt
    if not sharer.rival or await _same_rows(desk, sharer.rival, run, sharer.kinds):
        return None
    if await would_be_stopped(desk, sharer.rival, run, own, sharer.alongside):
        return await _rows_of(desk, run, run, own, sharer)
    return None


async def doubts(desk: Desk, state: ElectionRuns, run: pb.Run) -> tuple[SharedDoubt, ...]:
    own = state.series_of(run).standing
    found = [await _doubt(desk, run, own, sharer) for sharer in sharers(state, run)]
    return tuple(filter(None, found))


async def freed_by(desk: Desk, approved: pb.Run) -> list[pb.Run]:
    """List the followers whose shared rows will be just those that readers have, once this Run is approved."""
    state = await desk.current(subject_of(approved))

    async def is_let_out(run: pb.Run, holder: Product) -> bool:
        readers = approved if holder == product_of(approved) else state.series[holder].standing
        return bool(readers and await _same_rows(desk, readers, run, shared_kinds(product_of(run), holder)))

    return [
        run
        for run in followers(state, approved)
        if all([await is_let_out(run, holder) for holder in holders(run)])
    ]
