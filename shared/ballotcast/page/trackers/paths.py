"""Where each file of a tracker's page lies in its folder."""

from pathlib import Path

from ballotcast.election.units import AREAS

INDEX = "index.html"
PULSE, RUN = "pulse.json", "run.json"
AVERAGE, PRESIDENTS, HEADLINE = "average", "presidents", "headline"
"""Charts whose names never change. The first and the last follow whichever question leads the tracker."""
EXPORTS = ("averages", "polls", "presidents", "credits")


def folder_of(tracker: str) -> str:
    """Returns a tracker's folder under its cycle's."""
    return f"trackers/{tracker}/"


def page(question: str, code: str) -> str:
    return f"polls/{question}/{code}.html"


def card(question: str, code: str) -> str:
    return f"cards/{question}/{code}.png"


def chart_name(question: str, code: str) -> str:
    return f"{question}/{code}"


def files_with_figures(folder: Path) -> list[str]:
    """Lists the files that a tracker's page has left in a folder, apart from its assets."""
    fixed = [
        INDEX,
        PULSE,
        RUN,
        *(f"exports/{name}.{suffix}" for name in EXPORTS for suffix in ("csv", "json")),
    ]
    fixed += [
        f"charts/{name}.{suffix}"
        for name in (AVERAGE, PRESIDENTS, HEADLINE)
        for suffix in ("html", "svg", "png")
    ]
    patterns = ("polls/*/*.html", "cards/*/*.png", *(f"charts/*/*.{each}" for each in ("html", "svg", "png")))
    by_place = (path for pattern in patterns for path in folder.glob(pattern) if path.stem in AREAS)
    return [path for path in fixed if (folder / path).exists()] + [
        path.relative_to(folder).as_posix() for path in by_place
    ]
