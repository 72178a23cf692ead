"""A cycle's trackers as static files, under `trackers/` in the site's folder."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ballotcast.page.error_page import absence_update
from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.paths import INDEX
from ballotcast.page.trackers import paths
from ballotcast.page.trackers.front import FrontSite, front_pages
from ballotcast.page.trackers.site import TrackerSite
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast.v1.tracker_pb2 import TrackerReport


def trackers_update(
    site: Path,
    reports: Sequence[TrackerReport],
    withdrawn: Mapping[str, Bulletin],
    newsroom: Newsroom,
    *,
    forecast: bool,
    state_pictures: bool = False,
    unchanged: Collection[str] = (),
) -> Update:
    """Make each tracker's page and the page that gathers them, and take down the `withdrawn` trackers' figures.

    Unless the site has a `forecast`, the page that gathers them is its front page too. The trackers that are
    `unchanged` keep the files that they have.
    """
    beside = [*(report.heading.tracker for report in reports), *[""] * forecast]
    update = Update()
    for report in (each for each in reports if each.heading.tracker not in unchanged):
        home = paths.folder_of(report.heading.tracker)
        own = TrackerSite(report, newsroom, home, beside, state_pictures=state_pictures).update(site / home)
        run = Update({paths.RUN: msgspec.json.encode({"run_id": report.heading.run_id})})
        update |= (own | run).under(home)
    for tracker, bulletin in withdrawn.items():
        update |= tracker_absence(site, tracker, newsroom, bulletin)
    if not reports:
        return update | absence_update(
            front_pages(forecast=forecast), newsroom, next(iter(withdrawn.values()))
        )
    return update | FrontSite(reports, newsroom, forecast=forecast).update(site)


def tracker_absence(site: Path, tracker: str, newsroom: Newsroom, bulletin: Bulletin) -> Update:
    """Make each of a tracker's pages and frames say why it has no figures, and remove its other files."""
    home = paths.folder_of(tracker)
    found = {INDEX, *paths.files_with_figures(site / home)}
    return absence_update(found, newsroom, bulletin).under(home)


def tracker_run_id(site: Path, tracker: str) -> str:
    """Give the id of the Run that a site has of a tracker, or nothing."""
    with suppress(OSError, msgspec.DecodeError, LookupError):
        return str(msgspec.json.decode((site / paths.folder_of(tracker) / paths.RUN).read_bytes())["run_id"])
    return ""
