"""Runs as an editor follows them, and as api is told of them."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import UTC, datetime

from ballotcast.errors import UnavailableError
from ballotcast.models.registry import HEADLINE
from ballotcast.runs.night.views import readers_night
from ballotcast.runs.policy.catalogue import stamped
from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.states import has_ended, word
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.internal_pb2 import Catalogue, GetCatalogueRequest
from ballotcast_services.forecaster import input_checks, records
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.run_worker import unmerged
from ballotcast_services.night import store
from ballotcast_services.runtime.broker import woken
from ballotcast_services.runtime.page_tokens import page_of
from ballotcast_services.runtime.rpc import QUICK_SECONDS, as_error


async def run_with_progress(desk: Desk, run_id: str) -> pb.Run:
    run = await desk.run(run_id)
    if run.state == pb.RUN_STATE_SIMULATING:
        progress = await desk.aggregator.GetProgress(pb.GetRunRequest(run_id=run_id), timeout=QUICK_SECONDS)
        run.batches_done = run.batches_total - sum(map(len, unmerged(progress, run.simulations).values()))
    return run


async def watch_run(desk: Desk, run_id: str) -> AsyncIterator[pb.Run]:
    """The stream outlasts an outage as long as the Run does."""
    shown, failures = None, 0
    with desk.broker.listen("runs") as changed:
        while not desk.stopping.is_set():
            try:
                run, failures = await run_with_progress(desk, run_id), 0
            except Exception as failure:
                error, failures = as_error(failure), failures + 1
                if not isinstance(error, UnavailableError) or failures * 0.2 > desk.settings.stall_seconds:
                    raise error from failure
            else:
                if run != shown:
                    yield (shown := run)
                if has_ended(run):
                    return
            await woken(changed, 0.2)
    raise UnavailableError("the forecaster is stopping: watch the Run again")


async def list_runs(desk: Desk, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
    before, size = page_of(request, 20, 500)
    rows = await desk.database.fetch(
        "SELECT number, record FROM forecaster.runs WHERE $1 IN (0, cycle) AND $2 IN ('unspecified', publication)"
        " AND $5 IN ('', coalesce(nullif(tracker, ''), 'forecast'))"
        " AND ($3::bigint = 0 OR number < $3) ORDER BY number DESC LIMIT $4",
        *(request.cycle, word(pb.Publication, request.publication), before, size + 1, request.tracker),
    )
    return pb.ListRunsResponse(
        runs=[pb.Run.FromString(row["record"]) for row in rows[:size]],
        next_page_token=str(rows[size - 1]["number"]) if len(rows) > size else "",
    )


async def status(desk: Desk, cycle: int, *, without_outdated: bool) -> pb.Status:
    """With nothing in use but the sample, that is what it shows."""
    if not cycle:
        years = (each.cycle for each in await desk.cycles_in_use())
        cycle = max((year for year in years if year - 4 < datetime.now(UTC).year), default=0)
    view = (
        await desk.snapshots.ingest.GetInputStatus(pb.GetStatusRequest(cycle=cycle)) if cycle else pb.Status()
    )
    state = await desk.current(cycle)
    series = state.series[""]
    view.held.extend(run for run in reversed(state.runs) if run.publication == pb.PUBLICATION_HELD)
    view.failed.extend(state.failed)
    view.outdated.extend(() if without_outdated else await _undecided(desk, state))
    if cycle:
        view.publishing.CopyFrom(state.publishing())
    if series.runs:
        view.latest.CopyFrom(max(series.runs, key=lambda run: (run.as_of, series.place(run))))
    if standing := series.standing:
        view.headline.CopyFrom(stamped(await desk.forecast(standing, HEADLINE), standing, series))
    return view


async def _undecided(desk: Desk, state: CycleRuns) -> list[pb.OutdatedRun]:
    """List the readers' outdated Runs that no Run under way may replace, and that no editor has kept."""
    busy = {run.tracker for run in state.runs if not has_ended(run)}
    idle = replace(state, runs=tuple(run for run in state.runs if run.tracker not in busy))
    return [
        each for each in (await input_checks.readers_outdated(desk, idle)).values() if not state.is_kept(each)
    ]


async def catalogue(desk: Desk, request: GetCatalogueRequest) -> Catalogue:
    """Give api what it may show. The editions are read first, so a change meanwhile is fetched next time."""
    async with desk.database.transaction() as connection:
        answer = Catalogue(
            edition=await connection.fetchval("TABLE forecaster.edition"),
            nights_edition=await connection.fetchval(
                "SELECT coalesce(sum(sequence), 0)::bigint FROM forecaster.nights WHERE open"
            ),
        )
        if answer.edition != request.edition:
            seen = "WHERE publication IN ('published', 'withdrawn') ORDER BY number"
            answer.runs.extend(await records.select(connection, seen))
            answer.acts.extend(await records.standing_acts(connection))
        if (answer.edition, answer.nights_edition) != (request.edition, request.nights_edition):
            answer.nights.extend(
                readers_night(each.state, each.sequence) for each in await store.select(connection)
            )
    return answer
