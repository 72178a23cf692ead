"""Making a folder's files from what stands. A single export and a kept folder both do so here."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ballotcast.client import Client
from ballotcast.election.units import UNITS
from ballotcast.errors import NotFoundError
from ballotcast.page import paths
from ballotcast.page.error_page import absence_update, notices_in_place_of, take_down
from ballotcast.page.folder_writer import Update, sole_writer
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.folder import night_update
from ballotcast.page.night.site import NightSite
from ballotcast.page.trackers.folders import tracker_absence, tracker_run_id, trackers_update
from ballotcast.page.trackers.front import front_pages
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast.v1.run_service_pb2 import PUBLICATION_WITHDRAWN, GetRunRequest
from ballotcast.v1.tracker_service_pb2 import GetTrackerReportRequest
from ballotcast_services.cli.served_run import Served
from ballotcast_services.cli.static.readers_view import PATIENCE_SECONDS, Standing
from ballotcast_services.runtime.newsrooms import newsroom_of
from ballotcast_services.runtime.settings import Settings


def leading_run_id(folder: Path) -> str:
    """Give the id of the Run whose forecast a folder has, or nothing."""
    with suppress(OSError, msgspec.DecodeError, LookupError):
        return str(msgspec.json.decode(Path(folder, "exports/toplines.json").read_bytes())[0]["run_id"])
    return ""


@dataclass(frozen=True)
class Exporter:
    client: Client
    settings: Settings
    folder: Path
    model: str = ""
    state_pictures: bool = False
    kept: bool = False

    @property
    def newsroom(self) -> Newsroom:
        return replace(newsroom_of(self.settings), kept=self.kept)

    def write_once(self, standing: Standing) -> None:
        """Write all that stands, in one update."""
        with sole_writer(self.folder):
            self.take_down_forecast(standing)
            self.take_down_trackers(standing)
            update = self.make_forecast(standing) | self.make_trackers(standing)
            if standing.night:
                update |= night_update(self.folder, NightSite(standing.night, self.newsroom, kept=True))
            update.write(self.folder)

    def make_forecast(self, standing: Standing) -> Update:
        """Make the Run's own files, or what takes their place while there is no Run."""
        if standing.run_id:
            run = Served(
                self.client, self.client.runs.GetRun(GetRunRequest(run_id=standing.run_id)), self.model
            )
            return run.site(
                self.settings,
                frozen=bool(standing.night),
                state_pictures=self.state_pictures,
                trackers=bool(standing.trackers),
                kept=self.kept,
            ).update(self.folder)
        update = self._absence(standing.forecast)
        if standing.has_forecast or not standing.trackers:
            return update
        # The front page is the trackers', and the folder may still have an earlier cycle's forecast.
        left = {path for path in update.files if path != paths.INDEX and (self.folder / path).exists()}
        return Update({path: update.files[path] for path in sorted(left)}, update.outdated)

    def make_trackers(self, standing: Standing, unchanged: Collection[str] = ()) -> Update:
        if not standing.trackers:
            return Update()
        reports = [
            self.client.trackers.GetTrackerReport(GetTrackerReportRequest(run_id=each.run_id))
            for each in standing.trackers.values()
            if each.run_id
        ]
        return trackers_update(
            self.folder,
            reports,
            {name: each for name, each in standing.trackers.items() if not each.run_id},
            self.newsroom,
            forecast=standing.has_forecast,
            state_pictures=self.state_pictures,
            unchanged=unchanged,
        )

    def take_down_forecast(self, standing: Standing) -> bool:
        """Take the folder's Run down if it is withdrawn, and say whether it was.

        This does not wait for the Run that replaces it, which takes seconds to draw and may not fit on the disk.
        """
        notice = self._withdrawal(leading_run_id(self.folder), standing.forecast)
        if notice:
            take_down(self.folder, self._absence(notice))
        return bool(notice)

    def take_down_trackers(self, standing: Standing) -> bool:
        """Do the same for each tracker, and for the pages that gather them."""
        update, fronts = Update(), front_pages(forecast=standing.has_forecast)
        for name, bulletin in standing.trackers.items():
            if notice := self._withdrawal(tracker_run_id(self.folder, name), bulletin):
                update |= tracker_absence(self.folder, name, self.newsroom, notice)
                update |= notices_in_place_of(fronts, self.newsroom, notice)
        if update.files:
            take_down(self.folder, update)
        return bool(update.files)

    def _absence(self, bulletin: Bulletin) -> Update:
        files = paths.files_with_figures(self.folder, UNITS, datetime.now(UTC))
        return absence_update(files, self.newsroom, bulletin)

    def _withdrawal(self, run_id: str, bulletin: Bulletin) -> Bulletin | None:
        """If a Run was withdrawn, give the Bulletin as it would be with no Run in its place."""
        if not (run_id and bulletin.notices) or run_id == bulletin.run_id:
            return None
        without = Bulletin()
        without.CopyFrom(bulletin)
        without.run_id = ""
        if not bulletin.run_id or any(each.run_id == run_id for each in bulletin.notices):
            return without
        with suppress(NotFoundError):  # a notice names only the latest of the Runs that went together
            run = self.client.runs.GetRun(GetRunRequest(run_id=run_id), timeout=PATIENCE_SECONDS)
            return without if run.publication == PUBLICATION_WITHDRAWN else None
        return None
