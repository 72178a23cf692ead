"""Comparing a Run's inputs with those that are stored now, and with other Runs'."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from ballotcast.election.calendar import campaign_day
from ballotcast.inputs.kinds import KINDS, Tables
from ballotcast.runs import input_changes
from ballotcast.runs.acts.reviews import Staleness
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.products import Product, product_of
from ballotcast.runs.states import standing_of
from ballotcast.runs.subject import Subject, subject_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE
from ballotcast.v1.internal_pb2 import ImportedRows
from ballotcast.wire.tables import decode_table
from ballotcast_services.forecaster.desk import NO_CHANGES, Desk
from ballotcast_services.runtime.snapshots import unpack_snapshot


def tables_of(rows: ImportedRows) -> Tables:
    return {each.kind: KINDS[each.kind].conform(decode_table(each.table)) for each in rows.tables}


async def present_snapshot(desk: Desk, subject: Subject, as_of: str = "") -> str:
    """Name the Snapshot that a Run would be given now."""
    return str((await desk.snapshots.ingest.TakeSnapshot(subject.request(as_of, trial=True))).hash)


async def successors_snapshot(desk: Desk, run: pb.Run) -> str:
    """Name the Snapshot of the Run that would now take this one's place."""
    return await present_snapshot(desk, subject_of(run), "" if run.kind == RUN_KIND_LIVE else run.as_of)


async def outdated(desk: Desk, runs: Sequence[pb.Run]) -> dict[Product, pb.OutdatedRun]:
    """Say, by product, what has been taken back or corrected of each Run's inputs. The Runs are of one cycle.

    A live Run of an earlier day is compared even if nothing was stored since: a nominee's first day may have come.
    """
    if not runs or runs[0].sample or (stamp := await desk.stamp(runs[0].cycle)) == NO_CHANGES:
        return {}
    today = campaign_day(datetime.now(UTC)).isoformat()

    async def compare(run: pb.Run) -> pb.OutdatedRun | None:
        if (present := await successors_snapshot(desk, run)) == run.snapshot:
            return None
        then, now = await desk.snapshots.get(run.snapshot), await desk.snapshots.get(present)
        return await asyncio.to_thread(input_changes.outdated_run, run, then, now)

    aged = (run for run in runs if run.stamp != stamp or (run.kind == RUN_KIND_LIVE and run.as_of < today))
    found = await asyncio.gather(
        *(desk.comparisons.get((run.id, stamp, today), partial(compare, run)) for run in aged)
    )
    return {product_of(each.run): each for each in found if each}


async def readers_outdated(desk: Desk, state: ElectionRuns) -> dict[Product, pb.OutdatedRun]:
    return await outdated(desk, [series.standing for series in state.series.values() if series.standing])


async def staleness(desk: Desk, runs: Sequence[pb.Run]) -> Staleness:
    """Check every Run for embargoes, and the first of each Series for other changes."""
    firsts = list({product_of(run): run for run in reversed(runs)}.values())
    found = (await outdated(desk, firsts)).values()
    return Staleness(await embargoed(desk, runs), {each.run.id: each for each in found})


async def embargoed(desk: Desk, runs: Sequence[pb.Run]) -> dict[str, str]:
    """Name, for each of a cycle's Runs that has one, a row that has come under embargo since the Run took it."""
    if not runs or runs[0].sample:
        return {}
    stamp = await desk.stamp(runs[0].cycle)
    if not (runs := [run for run in runs if run.stamp != stamp]):
        return {}
    secret = await desk.snapshots.ingest.GetEmbargoedRows(pb.GetStatusRequest(cycle=runs[0].cycle))
    names = {}
    for run in runs if secret.tables else ():
        names[run.id] = await asyncio.to_thread(
            _embargoed_row, await desk.snapshots.packed(run.snapshot), secret
        )
    return {run_id: name for run_id, name in names.items() if name}


def _embargoed_row(packed: bytes, secret: ImportedRows) -> str:
    return input_changes.embargoed_row_of(unpack_snapshot(packed), tables_of(secret))


async def unsettled(desk: Desk, readers: pb.Run, doubted: pb.Run, run: pb.Run) -> input_changes.Unsettled:
    """Say what the Run still has of whatever came in with a doubted one."""
    snapshots = [await desk.snapshots.get(each.snapshot) for each in (readers, doubted, run)]
    things = await asyncio.to_thread(input_changes.unsettled, *snapshots)
    fate = "discarded" if standing_of(doubted) == "discarded" else "held"
    opening = f"it still has what came in with Run {doubted.id}, which was {fate}: "
    return input_changes.Unsettled(things.text and opening + things.text, things.polls)
