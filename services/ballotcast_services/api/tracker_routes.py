"""The trackers' pages. They lie under `trackers/` in their cycle's address, and at `/trackers/` for the latest."""

from collections.abc import Callable, Sequence
from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ballotcast.errors import BallotcastError
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.paths import INDEX
from ballotcast.page.site import CONTENT_SECURITY_POLICY
from ballotcast.page.trackers.front import FrontSite
from ballotcast.page.trackers.paths import FRONT, folder_of
from ballotcast.page.trackers.site import TrackerSite
from ballotcast.runs.products import SiteKind, product_of
from ballotcast.runs.states import require_finished
from ballotcast.runs.trackers import (
    has_forecast,
    lead_with_trackers,
    standing_trackers,
    tracked_cycle,
)
from ballotcast.v1.run_service_pb2 import Run
from ballotcast.v1.tracker_pb2 import TrackerHeading, TrackerReport
from ballotcast.wire.trackers import unpack_tracker
from ballotcast_services.api.access import Caller, Keys
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.forecast_service import Reading
from ballotcast_services.api.page_errors import asked_cycle, asked_product, error_page
from ballotcast_services.api.page_files import Recipe, page_file
from ballotcast_services.api.published_cache import Shelf
from ballotcast_services.api.responses import admitted, measured, sent
from ballotcast_services.runtime.memo import Memo

_Stamped = tuple[bytes, bytes]
"""A packed tracker, and the serialised part of its heading that can change."""


def _report(stamped: _Stamped) -> TrackerReport:
    report, heading = unpack_tracker(stamped[0]), TrackerHeading.FromString(stamped[1])
    report.heading.MergeFrom(heading)
    report.heading.draft = heading.draft
    return report


def _site(trackers: Sequence[_Stamped], newsroom: Newsroom, home: str, beside: Sequence[str]) -> TrackerSite:
    return TrackerSite(_report(trackers[0]), newsroom, home, beside, served=True)


def _front(trackers: Sequence[_Stamped], newsroom: Newsroom, home: str, beside: Sequence[str]) -> FrontSite:
    return FrontSite(list(map(_report, trackers)), newsroom, home, served=True, forecast="" in beside)


class TrackerPages:
    def __init__(
        self, reading: Reading, shelf: Shelf, keys: Keys, capacity: Capacity, newsroom: Newsroom
    ) -> None:
        self._reading, self._shelf, self._keys, self._capacity, self._newsroom = (
            reading,
            shelf,
            keys,
            capacity,
            newsroom,
        )
        self._recipes = Memo[Recipe](16, drop_abandoned=True)

    def routes(self) -> list[Route]:
        page = measured("TrackerPage", self._answer, self.explain)
        ends = ("", "/", f"/{INDEX}", "/{tracker}", "/{tracker}/{path:path}")
        return [Route(f"{cycle}/trackers{end}", page) for cycle in ("", "/cycles/{cycle}") for end in ends]

    def explain(self, request: Request, error: BallotcastError, status: int) -> Response:
        """Write an error for a reader, with the notes of the tracker that was asked for, if one was."""
        tracker = request.path_params.get("tracker") or getattr(request.state, "tracker", "")
        return error_page(self._newsroom, self._shelf, request, error, status, tracker)

    async def in_place_of_the_forecast(
        self, request: Request, caller: Caller, runs_at: str
    ) -> Response | None:
        """Answer at an address of the forecast's if it names a tracker's Run, or is a front page with no forecast."""
        path, run_id = request.path_params.get("path") or INDEX, request.path_params.get("run_id", "")
        if run_id:
            if product_of(run := await self._reading.named(run_id, caller)).site is not SiteKind.TRACKER:
                return None
            require_finished(run)
            return await self._file(request, caller, _site, [run], f"{runs_at}/{run.id}/", ())
        if path == INDEX and lead_with_trackers(self._shelf.catalogue, asked_cycle(request)):
            return await self._front_page(request, caller)
        return None

    async def _answer(self, request: Request) -> Response:
        caller, catalogue = admitted(request, self._keys), self._shelf.catalogue
        if not (tracker := request.path_params.get("tracker")):
            return await self._front_page(request, caller)
        run = catalogue.standing(asked_cycle(request), product=asked_product(tracker))
        return await self._file(
            request, caller, _site, [run], f"cycles/{run.cycle}/{folder_of(tracker)}", self._beside(run.cycle)
        )

    async def _front_page(self, request: Request, caller: Caller) -> Response:
        catalogue = self._shelf.catalogue
        first = tracked_cycle(catalogue, asked_cycle(request))
        cycle, request.state.tracker = first.cycle, first.product.name
        runs = standing_trackers(catalogue, cycle) or [catalogue.standing(cycle, product=first.product)]
        return await self._file(request, caller, _front, runs, f"cycles/{cycle}/", self._beside(cycle))

    def _beside(self, cycle: int) -> tuple[str, ...]:
        catalogue = self._shelf.catalogue
        return (
            *(run.tracker for run in standing_trackers(catalogue, cycle)),
            *[""] * has_forecast(catalogue, cycle),
        )

    async def _file(
        self,
        request: Request,
        caller: Caller,
        build: Callable[..., object],
        runs: Sequence[Run],
        home: str,
        beside: tuple[str, ...],
    ) -> Response:
        """Give a file of the site that `build` makes from these Runs' trackers."""
        headings = tuple(
            self._reading.tracking.stamp(TrackerHeading(), run).SerializeToString() for run in runs
        )

        async def make() -> Recipe:
            trackers = [
                (await self._shelf.tracker(run), heading) for run, heading in zip(runs, headings, strict=True)
            ]
            return Recipe.of(partial(build, trackers, self._newsroom, home, beside))

        recipe = await self._recipes.get((build, headings, home, beside), make)
        path = FRONT if build is _front else request.path_params.get("path") or INDEX
        document = await page_file(self._capacity, caller, recipe, path)
        for run in runs:  # it may be withdrawn by now
            await self._reading.named(run.id, caller)
        response = sent(request, document)
        response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        return response
