"""The morning at a glance."""

import asyncio
from dataclasses import replace
from functools import partial

from starlette.responses import Response

from ballotcast.election.offices import Office
from ballotcast.errors import StateError
from ballotcast.runs.products import FORECAST, product_named
from ballotcast.v1.forecast_service_pb2 import GetBulletinRequest, GetMovementRequest
from ballotcast.v1.input_service_pb2 import ListRowsRequest
from ballotcast.v1.report_pb2 import Movement
from ballotcast.v1.run_service_pb2 import PUBLICATION_PUBLISHED, GetStatusRequest, ListRunsRequest
from ballotcast.v1.tracker_service_pb2 import ListTrackersRequest
from ballotcast_services.api.console.client import Api, if_found
from ballotcast_services.api.console.runs import figures_of
from ballotcast_services.api.console.visits import ROOT, Screen, Visit, redirect, today

_STALE_DAYS = {"polls": 14, "approval": 14, "primaries": 30, "economy": 45}
"""The age at which the screen points an input out. The other kinds change too seldom to go stale."""


async def front(visit: Visit) -> Response:
    """Show the latest cycle in use or, on a new desk, the coming election."""
    if chosen := visit.number("cycle"):
        return redirect(visit.request, f"{ROOT}/{chosen}/")
    status = await visit.api.runs.GetStatus(GetStatusRequest(without_outdated=True))
    return await overview(replace(visit, cycle=status.cycle or Office.PRESIDENT.election_from(today().year)))


async def overview(visit: Visit) -> Response:
    api, cycle = visit.api, visit.cycle
    status, trackers, embargoed, recent, bulletin = await asyncio.gather(
        api.runs.GetStatus(GetStatusRequest(cycle=cycle)),
        api.trackers.ListTrackers(ListTrackersRequest(cycle=cycle)),
        api.inputs.ListRows(ListRowsRequest(cycle=cycle, embargoed=True, page_size=5)),
        api.runs.ListRuns(ListRunsRequest(cycle=cycle, page_size=8)),
        if_found(api.forecasts.GetBulletin(GetBulletinRequest(cycle=cycle))),
    )
    figures = await asyncio.gather(
        *(figures_of(api, each.run_id, product_named(each.tracker)) for each in trackers.trackers)
    )
    run_id = status.headline.run_id
    why = await visit.later("why", partial(_movement, api, cycle, run_id), run_id)
    return await visit.page(
        "overview",
        f"The {cycle} desk",
        status=status,
        trackers=list(zip(trackers.trackers, figures, strict=True)),
        embargoed=embargoed,
        recent=recent.runs,
        frozen=bool(bulletin and bulletin.frozen),
        stale=[
            age
            for age in status.inputs
            if age.rows and age.age_days > _STALE_DAYS.get(age.kind, age.age_days)
        ],
        why=why,
    )


async def _movement(api: Api, cycle: int, run_id: str) -> Movement:
    """Explain the move since the day before or, on the forecast's first day, since that day's first Run."""
    if movement := await if_found(api.forecasts.GetMovement(GetMovementRequest(to_run_id=run_id))):
        return movement
    request = ListRunsRequest(
        cycle=cycle, tracker=FORECAST.name, publication=PUBLICATION_PUBLISHED, page_size=500
    )
    earlier = [run.id for run in (await api.runs.ListRuns(request)).runs if run.id != run_id]
    if not earlier:
        raise StateError("this is the first forecast, so nothing has moved yet")
    return await api.forecasts.GetMovement(GetMovementRequest(from_run_id=earlier[-1], to_run_id=run_id))


SCREENS: dict[str, Screen] = {"": overview}
