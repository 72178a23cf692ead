"""What api holds in memory. A finished Run never changes, so only the catalogue and the nights are fetched again.

The standing Run of every cycle is always here, and is served while PostgreSQL or any service is down.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from cachetools import LRUCache
from prometheus_client import Gauge

from ballotcast.election.offices import Office
from ballotcast.errors import UnavailableError
from ballotcast.runs.history import history_point
from ballotcast.runs.policy.catalogue import Catalogue, Nights
from ballotcast.runs.states import require_finished, require_forecast
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1 import internal_pb2 as pb
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import GetMovementRequest
from ballotcast.v1.internal_pb2_grpc import NightServiceStub, RecordServiceStub
from ballotcast.v1.report_pb2 import HistoryPoint, Movement
from ballotcast.v1.run_service_pb2 import GetRunRequest, Run
from ballotcast.v1.run_service_pb2_grpc import RunServiceStub
from ballotcast.wire.outlooks import decode_outlook
from ballotcast_services.api.contact import Contact
from ballotcast_services.runtime.memo import Memo
from ballotcast_services.runtime.rpc import QUICK_SECONDS
from ballotcast_services.runtime.service import Service

_RUNS_IN_A_CALL = 100
_REPORT_BYTES = 24 * 2**20

CHECKED = Gauge("ballotcast_catalogue_timestamp_seconds", "When api last confirmed what is published")
NIGHTS_CHECKED = Gauge("ballotcast_nights_timestamp_seconds", "When api last heard from the night service")


def _of_model(report: pb.StoredReport, model: str) -> Forecast:
    return {forecast.model: forecast for forecast in report.forecasts}[model]


class _Refresh:
    """Lets callers take turns. Those who waited behind a failure share it, so that their waits do not add up."""

    def __init__(self, refresh: Callable[[], Awaitable[None]]) -> None:
        self._refresh, self._turn = refresh, asyncio.Lock()
        self.failure: Exception | None = None
        self.was_tried = False

    async def run(self) -> None:
        earlier = self.failure
        async with self._turn:
            if self.failure and self.failure is not earlier:
                raise self.failure
            try:
                await self._refresh()
            except Exception as failure:
                self.failure = failure
                raise
            finally:
                self.was_tried = True
            self.failure = None


class Shelf:
    def __init__(self, service: Service) -> None:
        self.forecaster, self.night = service.channel("forecaster"), service.channel("night")
        self._records, self._runs = RecordServiceStub(self.forecaster), RunServiceStub(self.forecaster)
        self._catalogue: Catalogue | None = None
        self._night_service, self._nights, self._night_time = (
            NightServiceStub(self.night),
            Nights(),
            datetime.now(UTC),
        )
        self._patience = timedelta(seconds=service.settings.night_stale_seconds)
        self._of_runs, self._of_nights, self._contact = (
            _Refresh(self._refresh),
            _Refresh(self._fetch_nights),
            Contact(),
        )
        self.refreshed = asyncio.Event()
        self._reports = Memo[pb.StoredReport](_REPORT_BYTES, weigh=pb.StoredReport.ByteSize)
        self._standing: dict[str, pb.StoredReport] = {}
        """The standing Runs' Reports by id, which no other Report can push out."""
        self._outlooks, self._movements = Memo[Outlook](32), Memo[Movement](64, drop_abandoned=True)
        self._points: LRUCache[tuple[str, str], HistoryPoint] = LRUCache(5000)
        self.replaced = asyncio.Event()
        """Set when this catalogue is replaced, and then itself replaced."""

    @property
    def catalogue(self) -> Catalogue:
        if self._catalogue is None:
            raise UnavailableError("api has not yet heard from the forecaster: try again")
        return self._catalogue

    def frozen_cycles(self) -> list[int]:
        return self._catalogue.frozen_cycles if self._catalogue else []

    async def check(self) -> Catalogue:
        if not self._of_nights.was_tried:
            raise UnavailableError("api has not yet asked for the nights")
        return self.catalogue

    async def refresh_catalogue(self) -> None:
        await self._of_runs.run()

    async def refresh_nights(self) -> None:
        await self._of_nights.run()

    async def _refresh(self) -> None:
        catalogue = await self._latest_catalogue()
        latest = [series.standing for series in catalogue.series.values() if series.standing]
        try:
            self._standing = {run.id: await self.report(run) for run in latest}
        except Exception:
            # Readers keep the Run they have until the next can be served, unless theirs was withdrawn.
            if not all(map(catalogue.is_published, self._standing)):
                self._replace(catalogue)
            raise
        self._replace(catalogue)
        self.refreshed.set()
        CHECKED.set(time.time())

    async def _latest_catalogue(self) -> Catalogue:
        known = self._catalogue or Catalogue(pb.Catalogue())
        try:
            message = await self._records.GetCatalogue(
                pb.GetCatalogueRequest(edition=known.edition), timeout=QUICK_SECONDS
            )
        except Exception:
            self._contact.lose()
            raise
        self._contact.regain()
        return known.updated(message)

    async def _fetch_nights(self) -> None:
        """Ask the night service. If it has been out of reach for long, readers are told that the counts are stale.

        A replica that has never reached the forecaster makes do with the night's copy of the catalogue.
        """
        lacking = not self._catalogue and bool(self._of_runs.failure)
        request = pb.ListNightsRequest(edition=self._nights.edition, with_catalogue=lacking)
        try:
            answer = await self._night_service.ListNights(request, timeout=QUICK_SECONDS)
            if self._catalogue and answer.catalogue_edition > self._catalogue.edition:
                await self._catch_up()
            self._nights, self._night_time = self._nights.updated(answer), datetime.now(UTC)
            NIGHTS_CHECKED.set(time.time())
            if answer.catalogue.edition and not self._catalogue:
                self._replace(Catalogue(answer.catalogue))
        except Exception:
            if datetime.now(UTC) - self._night_time > self._patience:
                self._nights = self._nights.cut_off(self._night_time)
            raise
        finally:
            if self._catalogue:
                self._replace(self._catalogue)

    async def _catch_up(self) -> None:
        """Fetch the desk's notes before the Night whose sequence announces them, unless the forecaster is down."""
        if not self._of_runs.failure:
            with suppress(Exception):
                await self.refresh_catalogue()

    def _replace(self, catalogue: Catalogue) -> None:
        catalogue = catalogue.with_nights(self._nights)
        if catalogue is not self._catalogue:
            self._catalogue = catalogue
            self.replaced.set()
            self.replaced = asyncio.Event()

    async def draft(self, run_id: str, office: Office) -> Run:
        """Ask the forecaster for any Run of an office, published or not."""
        return await self._runs.GetRun(GetRunRequest(run_id=run_id, office=office), timeout=QUICK_SECONDS)

    async def report(self, run: Run) -> pb.StoredReport:
        """Give what was stored of a finished Run. It is shared, so copy a part before changing it."""

        async def fetch() -> pb.StoredReport:
            request = GetRunRequest(run_id=run.id)
            return await self._records.GetStoredReport(request, timeout=self._contact.lookup_seconds)

        require_finished(run)
        return self._standing.get(run.id) or await self._reports.get(run.id, fetch)

    async def tracker(self, run: Run) -> bytes:
        """Give a finished Run's tracker, as `wire.trackers` packs it."""
        return (await self.report(run)).packed

    async def forecast(self, run: Run, model: str) -> Forecast:
        require_forecast(run, model)
        return _of_model(await self.report(run), model)

    async def outlook(self, run: Run, model: str) -> Outlook:
        async def fetch() -> Outlook:
            return decode_outlook(
                await self._records.GetOutlook(
                    pb.GetOutlookRequest(run_id=run.id, model=model), timeout=self._contact.lookup_seconds
                )
            )

        require_forecast(run, model)
        return await self._outlooks.get((run.id, model), fetch)

    async def movement(self, before: Run, after: Run, model: str, *, for_the_desk: bool) -> Movement:
        async def fetch() -> Movement:
            explain = self._records.ExplainMovementToDesk if for_the_desk else self._records.ExplainMovement
            async with self._contact.while_it_lasts():
                return await explain(
                    GetMovementRequest(from_run_id=before.id, to_run_id=after.id, model=model)
                )

        # The desk never waits for a reader's job, but a reader may have what the desk's has found.
        key = (before.id, after.id, model)
        return self._movements.peek((*key, True)) or await self._movements.get((*key, for_the_desk), fetch)

    async def points(self, runs: Sequence[Run], model: str) -> list[HistoryPoint]:
        """Give a point of history for each of these Runs, in all of which the model ran. They are shared too."""
        found = {run.id: self._points[run.id, model] for run in runs if (run.id, model) in self._points}
        lacking = [run.id for run in runs if run.id not in found]
        wanted = [run_id for run_id in lacking if run_id not in self._standing]

        async def keep(forecasts: Sequence[Forecast]) -> None:
            for point in await asyncio.to_thread(list, map(history_point, forecasts)):
                found[point.run_id] = self._points[point.run_id, model] = point

        if at_hand := [_of_model(self._standing[each], model) for each in lacking if each in self._standing]:
            await keep(at_hand)
        for start in range(0, len(wanted), _RUNS_IN_A_CALL):
            request = pb.ListForecastsRequest(run_ids=wanted[start : start + _RUNS_IN_A_CALL], model=model)
            listed = await self._records.ListForecasts(request, timeout=self._contact.lookup_seconds)
            await keep(listed.forecasts)
        return [found[run.id] for run in runs]
