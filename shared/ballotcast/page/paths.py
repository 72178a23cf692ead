"""Where each file of the forecast's page lies in its folder."""

import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from ballotcast.election.states import NATION

INDEX = "index.html"
HEADLINE = "charts/headline.html"
FINAL_FORECAST = "forecast.html"
"""Where the Run's own page is while election night's is at the index."""
PULSE = "pulse.json"
COURSE_CHARTS = ("estimate-chance", "estimate-votes")
NIGHT_CHARTS = ("map", "map-tiles", *COURSE_CHARTS, "electoral-votes", "road-to-270")
NIGHT_EXPORTS = ("toplines", "states", "shares", "counts", "calls", "retractions", "course")
NATIONAL_CHARTS = (
    "map", "map-tiles", "electoral-votes", "road-to-270", "calibration",
    "chance-over-time", "electoral-votes-over-time", "popular-vote-over-time",
)  # fmt: skip
EXPORTS = ("toplines", "states", "shares", "history", "state-history", "polls", "draws", "credits")
_CACHED_SECONDS = 600


def state_page(code: str) -> str:
    return f"states/{code}.html"


def card(code: str) -> str:
    return f"cards/{code}.png"


def area_charts(code: str) -> dict[str, str]:
    """Name an area's charts, by kind."""
    return {
        kind: f"states/{code}-{kind}" for kind in (("margin",) if code == NATION else ("margin", "chance"))
    }


def chart_files(names: Iterable[str]) -> list[str]:
    return [f"charts/{name}.{suffix}" for name in names for suffix in ("html", "svg", "png")]


def export_files(names: Iterable[str]) -> list[str]:
    return [f"exports/{name}.{suffix}" for name in names for suffix in ("csv", "json")]


def night_files(units: Sequence[str]) -> set[str]:
    """Give the files that election night's page has. A frozen Run's page has all the others."""
    return {
        *chart_files(("headline", *NIGHT_CHARTS)),
        *export_files(NIGHT_EXPORTS),
        *map(state_page, units),
        *map(card, (*units, NATION)),
        "charts/estimate.html",
        INDEX,
    }


def files_with_figures(folder: Path, units: Sequence[str], withdrawn: datetime | None = None) -> list[str]:
    """List each path at which a Run's page or the night's can have left figures that must not outlast it."""
    charts = [*NATIONAL_CHARTS, *(name for code in (*units, NATION) for name in area_charts(code).values())]
    own = [*chart_files(charts), *export_files(EXPORTS), state_page(NATION), FINAL_FORECAST, PULSE]
    return [*night_files(units).union(own), *old_data(folder, units, withdrawn)]


def old_data(folder: Path, units: Sequence[str], withdrawn: datetime | None = None) -> list[str]:
    """List the files under a site's `data/` that no cached page can still need, or that may have withdrawn figures.

    The latter were written before the withdrawal, or soon after it by a write that was already under way.
    """
    versions = sorted((each.stat().st_mtime, each) for each in Path(folder).glob(f"data/{'[0-9a-f]' * 12}"))
    ours, now = {f"{name}.js" for name in (*units, NATION, "draws")}, time.time()
    replaced = [written for written, _ in versions[1:]] + [now]
    return [
        path.relative_to(folder).as_posix()
        for (written, version), since in zip(versions, replaced, strict=False)
        if now - since > _CACHED_SECONDS or (withdrawn and written < withdrawn.timestamp() + _CACHED_SECONDS)
        for path in version.iterdir()
        if path.name in ours
    ]
