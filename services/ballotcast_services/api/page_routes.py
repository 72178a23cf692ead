"""The page. `/` is the latest cycle's, and all its files and links lie under that cycle's own address."""

from contextlib import suppress
from functools import partial
from operator import methodcaller

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ballotcast.election.units import UNITS
from ballotcast.errors import NotFoundError, UnavailableError
from ballotcast.models.registry import HEADLINE
from ballotcast.page import bundle
from ballotcast.page.builder import SiteBuilder
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.paths import INDEX
from ballotcast.page.site import CONTENT_SECURITY_POLICY, Site
from ballotcast.runs.trackers import standing_trackers
from ballotcast.simulation.simulate import elections
from ballotcast.v1.forecast_service_pb2 import GetForecastRequest, GetScenarioRequest, Night
from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.api.access import Caller, Keys, Role
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.documents import Document
from ballotcast_services.api.forecast_service import Reading
from ballotcast_services.api.night_pages import NightPages
from ballotcast_services.api.page_errors import asked_cycle
from ballotcast_services.api.page_files import Recipe, page_file
from ballotcast_services.api.page_reports import API, PageReports
from ballotcast_services.api.published_cache import Shelf
from ballotcast_services.api.responses import admitted, measured, sent
from ballotcast_services.api.tracker_routes import TrackerPages
from ballotcast_services.runtime.memo import Memo

_FOLLOW_SCENARIOS = ("charts/", "exports/")
"""The pictures and tables in these folders take a scenario's conditions as `given`."""


class Pages:
    def __init__(
        self, reading: Reading, shelf: Shelf, keys: Keys, capacity: Capacity, newsroom: Newsroom
    ) -> None:
        self._reading, self._shelf, self._keys, self._newsroom = reading, shelf, keys, newsroom
        self._capacity, self._recipes = capacity, Memo[Recipe](8, drop_abandoned=True)
        self._reports = PageReports(reading, capacity)
        self._assets = Recipe.of(partial(SiteBuilder, newsroom, served=True))
        self._trackers = TrackerPages(reading, shelf, keys, capacity, newsroom)
        self._nights = NightPages(capacity, newsroom)
        self._last_edition = 0

    def routes(self) -> list[Route]:
        explain = self._trackers.explain
        page, asset = measured("Page", self._answer, explain), measured("Asset", self._asset, explain)
        paths = ("/", "/cycles/{cycle}/{path:path}", "/runs/{run_id}/{path:path}")
        folders = ("", "/cycles/{cycle}", "/cycles/{cycle}/trackers/{tracker}")
        assets = (Route(f"{folder}/assets/{{name:path}}", asset) for folder in folders)
        return [*assets, *self._trackers.routes(), *(Route(path, page) for path in paths)]

    async def prepare_page(self) -> None:
        """Gather the front page once the catalogue has stopped changing, so that it is quick and outlasts an outage."""
        with suppress(NotFoundError, UnavailableError):
            catalogue = self._shelf.catalogue
            settled, self._last_edition = catalogue.edition == self._last_edition, catalogue.edition
            if settled:
                run = catalogue.standing(0)
                await self._recipe(run, f"/cycles/{run.cycle}/", API)

    async def _asset(self, request: Request) -> Response:
        """Give an asset to anybody. It holds no figures, and even the page that asks for a key needs its styles."""
        request.state.public = True
        path = f"assets/{request.path_params['name']}"
        return self._sent(
            request, path, await page_file(self._capacity, Caller(Role.READER), self._assets, path)
        )

    async def _answer(self, request: Request) -> Response:
        return await self.answer_to(request, admitted(request, self._keys))

    async def answer_to(self, request: Request, caller: Caller, runs_at: str = "runs") -> Response:
        """Answer a caller who has been admitted. `runs_at` is the folder under which each Run has its page."""
        run_id = request.path_params.get("run_id", "")
        if response := await self._trackers.in_place_of_the_forecast(request, caller, runs_at):
            return response
        run, _ = await self._reading.chosen(
            GetForecastRequest(cycle=asked_cycle(request), run_id=run_id), caller
        )
        address = f"/{runs_at}/{run.id}/" if run_id else f"/cycles/{run.cycle}/"
        path, state = request.path_params.get("path") or INDEX, request.query_params.get("state", "").upper()
        document = await self._nights.file(caller, partial(self._night, run), address, path)
        given = request.query_params.getlist("given")
        if not document and given and path.startswith(_FOLLOW_SCENARIOS) and not path.endswith(".html"):
            recipe = await self._scenario_recipe(run, address, caller, given)
            document = await page_file(self._capacity, caller, recipe, path)
        if not document:
            # Other sites run no scripts, so a link that opens at a state must come with that state's tags.
            read = methodcaller("index", state) if path == INDEX and state in UNITS else None
            document = await page_file(
                self._capacity, caller, await self._recipe(run, address, caller), path, read
            )
        await self._reading.chosen(GetForecastRequest(run_id=run.id), caller)  # it may be withdrawn by now
        return self._sent(request, path, document)

    async def rehearsal_to(self, request: Request, caller: Caller, address: str) -> Response:
        """Answer with a file of the rehearsal's page, which lies at `address`. Only an editor finds it."""

        def current() -> Night:
            return self._shelf.catalogue.night(
                asked_cycle(request), True, for_the_desk=caller.role >= Role.EDITOR
            )

        path = request.path_params.get("path") or INDEX
        document = await self._nights.file(caller, current, address, path)
        return self._sent(
            request, path, document or await page_file(self._capacity, caller, self._assets, path)
        )

    def _sent(self, request: Request, path: str, document: Document) -> Response:
        hashed = path.startswith("assets/") and request.query_params.get("v") == bundle.fingerprint(
            self._newsroom
        )
        response = sent(request, document, lasting=hashed)
        response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        return response

    def _night(self, run: Run) -> Night | None:
        """Give election night, if this is the Run that is frozen for it."""
        with suppress(NotFoundError):
            night = self._shelf.catalogue.night(run.cycle)
            return night if night.forecast.run_id == run.id else None
        return None

    async def _scenario_recipe(self, run: Run, address: str, caller: Caller, given: list[str]) -> Recipe:
        await self._capacity.pace.wait(caller, "file")
        scenario = await self._reading.GetScenario(GetScenarioRequest(run_id=run.id, given=given), caller)
        scenario.ClearField("age_seconds")  # or no two requests would share a file
        return (await self._recipe(run, address, caller)).with_options(scenario=scenario)

    async def _recipe(self, run: Run, address: str, caller: Caller) -> Recipe:
        series, frozen = self._shelf.catalogue.series_of(run), bool(self._night(run))
        earlier = (each.id for each in series.before(run.as_of))
        shown = (run.id, run.publication, len(series.withdrawn), len(series.acts), *earlier)
        if standing := address.startswith("/cycles/"):
            report = await self._reports.of_standing_run(run, shown)
        else:
            report = await self._reports.of_any_run(run, shown, caller)
        trackers = standing and bool(standing_trackers(self._shelf.catalogue, run.cycle))

        async def make() -> Recipe:
            drawn = partial(elections, await self._shelf.outlook(run, HEADLINE), HEADLINE, run.seed)
            return Recipe.of(
                partial(
                    Site, report, drawn, self._newsroom, served_at=address, frozen=frozen, trackers=trackers
                )
            )

        return await self._recipes.get((shown, report.HasField("movement"), address, frozen, trackers), make)
