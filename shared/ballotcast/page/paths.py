"""Where each file of the forecast's page lies in its folder."""

import time
from datetime import datetime
from pathlib import Path

from ballotcast.election.units import AREAS, NATION, UNITS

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


NIGHT_FILES = frozenset(
    [
        *(
            f"charts/{name}.{suffix}"
            for name in ("headline", *NIGHT_CHARTS)
            for suffix in ("html", "svg", "png")
        ),
        *(f"exports/{name}.{suffix}" for name in NIGHT_EXPORTS for suffix in ("csv", "json")),
        *map(state_page, UNITS),
        *map(card, AREAS),
        "charts/estimate.html",
        INDEX,
    ]
)
"""The files that election night's page has. A frozen Run's page has all the others."""


def every_path() -> list[str]:
    """List each path at which any Run's page or the night's can have figures, outside the folders under `data/`."""
    charts = [*NATIONAL_CHARTS, *(name for code in AREAS for name in area_charts(code).values())]
    own = [
        *(f"charts/{name}.{suffix}" for name in charts for suffix in ("html", "svg", "png")),
        *(f"exports/{name}.{suffix}" for name in EXPORTS for suffix in ("csv", "json")),
        *(path for code in AREAS for path in (card(code), state_page(code))),
        HEADLINE,
        INDEX,
    ]
    return [*sorted(NIGHT_FILES.difference(own)), FINAL_FORECAST, PULSE, *own]


def old_data(folder: Path, withdrawn: datetime | None = None) -> list[str]:
    """List the files under a site's `data/` that no cached page can still need, or that may have withdrawn figures.

    Those are all that were written before the withdrawal or soon after, when a write may have been under way.
    """
    versions = sorted((each.stat().st_mtime, each) for each in Path(folder).glob(f"data/{'[0-9a-f]' * 12}"))
    ours, now = {f"{name}.js" for name in (*AREAS, "draws")}, time.time()
    replaced = [written for written, _ in versions[1:]] + [now]
    return [
        path.relative_to(folder).as_posix()
        for (written, version), since in zip(versions, replaced, strict=False)
        if now - since > _CACHED_SECONDS or (withdrawn and written < withdrawn.timestamp() + _CACHED_SECONDS)
        for path in version.iterdir()
        if path.name in ours
    ]
