"""Runs as an editor looks at them: the list, and one beside what readers have."""

import asyncio
from collections.abc import Iterable
from typing import Any

from starlette.responses import Response

from ballotcast.errors import UnavailableError
from ballotcast.runs.acts.reviews import held_days
from ballotcast.runs.products import Method, Product, product_of
from ballotcast.runs.states import standing_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL
from ballotcast.v1.forecast_service_pb2 import GetBulletinRequest, GetForecastRequest, GetMovementRequest
from ballotcast.v1.input_service_pb2 import ListCorrectionsRequest, ListImportsRequest
from ballotcast.v1.tracker_service_pb2 import CompareTrackersRequest, GetTrackerRequest
from ballotcast_services.api.console.client import Api, if_found
from ballotcast_services.api.console.phrases import day, sentence
from ballotcast_services.api.console.visits import Screen, Visit


async def figures_of(api: Api, run_id: str, product: Product) -> Any:
    """Give a Run's headline forecast, or its tracker for the nation. It is None if there is no such thing."""
    if not run_id:
        return None
    if product.method is Method.TRACKED:
        return await if_found(api.trackers.GetTracker(GetTrackerRequest(run_id=run_id, since="9999-01-01")))
    return await if_found(api.forecasts.GetForecast(GetForecastRequest(run_id=run_id)))


async def readers_run_id(api: Api, run: pb.Run) -> str:
    """Give the id of the Run that readers have of this Run's product and cycle, or "" if they have none."""
    request = GetBulletinRequest(cycle=run.cycle, **product_of(run).fields)
    bulletin = await if_found(api.forecasts.GetBulletin(request))
    return bulletin.run_id if bulletin else ""


def with_polls_marked(text: str, polls: Iterable[pb.NamedPoll]) -> list[tuple[str, pb.NamedPoll | None]]:
    """Cut a sentence into pieces, each with the poll that it names, if any. The polls come in its order."""
    pieces: list[tuple[str, pb.NamedPoll | None]] = []
    for poll in polls:
        before, name, after = text.partition(poll.name)
        if name:
            pieces += [(before, None), (name, poll)]
            text = after
    return [*pieces, (text, None)]


async def run_list(visit: Visit) -> Response:
    api, cycle = visit.api, visit.cycle
    status, listed = await asyncio.gather(
        api.runs.GetStatus(pb.GetStatusRequest(cycle=cycle)),
        api.runs.ListRuns(pb.ListRunsRequest(cycle=cycle, page_size=30, page_token=visit.query("page"))),
    )
    return await visit.page("runs", "Review", status=status, listed=listed, past_days=held_days(status.held))


async def one_run(visit: Visit) -> Response:
    api = visit.api
    run = await api.runs.GetRun(pb.GetRunRequest(run_id=visit.request.path_params["run_id"]))
    product, readers_id = product_of(run), await readers_run_id(api, run)
    tracked = product.method is Method.TRACKED
    other_id = readers_id if readers_id != run.id and run.state == pb.RUN_STATE_FINISHED else ""
    figures, readers, inputs = await asyncio.gather(
        figures_of(api, run.id if run.state == pb.RUN_STATE_FINISHED else "", product),
        figures_of(api, other_id, product),
        _inputs_between(api, other_id, run),
    )

    async def why() -> object:
        if tracked:
            return await api.trackers.CompareTrackers(
                CompareTrackersRequest(from_run_id=other_id, to_run_id=run.id)
            )
        return await api.forecasts.GetMovement(GetMovementRequest(from_run_id=other_id, to_run_id=run.id))

    states = []
    if figures and readers and not tracked:
        states = sorted(
            zip(readers.units, figures.units, strict=True),
            key=lambda pair: (
                -abs(pair[1].dem_win_probability - pair[0].dem_win_probability) * pair[0].electoral_votes
            ),
        )
    return await visit.page(
        "run",
        f"{'A trial' if run.kind == RUN_KIND_TRIAL else 'The'} {product.title} of {day(run.as_of)}",
        run=run,
        is_tracked=tracked,
        standing=standing_of(run),
        holds=[with_polls_marked(sentence(each), run.hold_polls) for each in run.holds],
        seen={"run": run.id},
        readers_id=readers_id,
        figures=figures,
        readers=readers,
        states=states,
        why=await visit.later("why", why, other_id),
        **inputs,
    )


async def _inputs_between(api: Api, other_id: str, run: pb.Run) -> dict[str, Any]:
    """Find the imports and corrections that were made after the readers' Run started, and before this one did."""
    if not other_id or run.sample:
        return {"imports": [], "corrections": []}
    try:
        other, imports, corrections = await asyncio.gather(
            api.runs.GetRun(pb.GetRunRequest(run_id=other_id)),
            api.inputs.ListImports(ListImportsRequest(cycle=run.cycle, page_size=20)),
            api.inputs.ListCorrections(ListCorrectionsRequest(cycle=run.cycle)),
        )
    except UnavailableError:  # an editor must still be able to decide while ingest is down
        return {"imports": None, "corrections": None}
    first, last = other.create_time.ToNanoseconds(), run.create_time.ToNanoseconds()

    def between(act: Any) -> bool:
        return any(first < time.ToNanoseconds() <= last for time in (act.create_time, act.undo_time))

    return {
        "imports": list(filter(between, imports.imports)),
        "corrections": list(filter(between, corrections.corrections)),
    }


SCREENS: dict[str, Screen] = {"runs": run_list, "runs/{run_id}": one_run}
