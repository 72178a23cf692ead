"""The map, twice: by geography, and as equal tiles that a thumb can hit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import msgspec

from ballotcast.election.units import NAME_OF, UNITS
from ballotcast.page.charts.chart import Chart, Drawing
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.palette import OTHER, STEPS, TOSSUP, Rating, Swatch
from ballotcast.page.story import Story
from ballotcast.page.template_environment import render
from ballotcast.page.words import alphabetical

_TILES = """
    .    NE-1 NE-2 NE-3 .    .    .    .    ME-1 ME-2 ME
    .    .    .    .    .    WI   .    .    .    VT   NH
    WA   ID   MT   ND   MN   IL   MI   .    NY   MA   RI
    OR   NV   WY   SD   IA   IN   OH   PA   NJ   CT   .
    CA   UT   CO   NE   MO   KY   WV   VA   MD   DE   .
    .    AZ   NM   KS   AR   TN   NC   SC   DC   .    .
    .    .    .    OK   LA   MS   AL   GA   .    .    .
    HI   AK   .    TX   .    .    .    .    FL   .    .
"""
_TILE = 36
_CHIP_WIDTH, _CHIP_HEIGHT = 58, 27
_EAST_COAST = ("VT", "NH", "MA", "RI", "CT", "NJ", "DE", "MD", "DC")
_CHIPS = {
    "ME-1": (990, 72), "ME-2": (990, 102),
    "NE-1": (570, 585), "NE-2": (631, 585), "NE-3": (692, 585), "HI": (250, 585),
} | {code: (990, 162 + 30 * row) for row, code in enumerate(_EAST_COAST)}  # fmt: skip
"""The centres of labels for units too small to hold one."""
_NUDGES = {
    "AK": (6, -8), "CA": (-8, 4), "FL": (21, 8), "ID": (0, 18), "KY": (10, 0), "LA": (-11, -10),
    "MI": (13, 20), "MN": (-6, 4), "NY": (4, 0), "OK": (10, 0), "VA": (6, 0), "WV": (-6, 5),
}  # fmt: skip
"""From a state's centroid to where its label looks centred."""


@dataclass(frozen=True)
class Shape:
    x: float
    """Of its label's centre."""
    y: float
    path: str = ""
    inline: bool = False
    """True if its electoral votes stand beside its code, not below."""


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x - width / 2},{y - height / 2}h{width}v{height}h{-width}Z"


@cache
def _outlines() -> Mapping[str, Shape]:
    named = msgspec.json.decode(
        files(__package__).joinpath("outlines.json").read_bytes(), type=dict[str, Shape]
    )
    return {code: named.get(NAME_OF[code], Shape(0, 0)) for code in UNITS}


@cache
def rings(code: str) -> list[list[tuple[float, float]]]:
    """Give a state's outline as polygons. A district has none."""
    pieces = _outlines()[code].path.split("M")[1:]
    return [[(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", piece)] for piece in pieces]


@cache
def _geography() -> dict[str, Shape]:
    shapes = dict(_outlines())
    for code, (right, down) in _NUDGES.items():
        shapes[code] = replace(shapes[code], x=shapes[code].x + right, y=shapes[code].y + down)
    for code, (x, y) in _CHIPS.items():
        shapes[code] = Shape(x, y, shapes[code].path + _box(x, y, _CHIP_WIDTH, _CHIP_HEIGHT), inline=True)
    return shapes


def _tiles() -> dict[str, Shape]:
    centres = {
        code: (_TILE * (column + 0.5), _TILE * (row + 0.5))
        for row, line in enumerate(_TILES.strip().splitlines())
        for column, code in enumerate(line.split())
    }
    return {code: Shape(*centres[code], _box(*centres[code], _TILE - 1, _TILE - 1)) for code in UNITS}


@dataclass(frozen=True)
class Layout:
    name: str
    shapes: Mapping[str, Shape]
    width: int
    height: int
    text: int
    """The labels' size."""


@cache
def layouts() -> tuple[Layout, Layout]:
    """Give the map by geography, and as tiles."""
    return Layout("map", _geography(), 1020, 610, 13), Layout("tile", _tiles(), 11 * _TILE, 8 * _TILE, 11)


def rating_key(story: Story) -> tuple[Swatch, ...]:
    """Give the scale of the map's colours. It has a third candidate only if one leads somewhere."""
    words, ballot = story.words, story.ballot
    dem, rep = (
        [
            Swatch(
                Rating(who.party + step).fill,
                f"{'' if step else who.label} {words.share(least)}+".strip(),
                "step",
            )
            for least, step in STEPS.items()
        ]
        for who in (ballot.dem, ballot.rep)
    )
    leading = [unit for unit in story.forecast.units if ballot.rating(unit).name.startswith("other")]
    others = ", ".join(sorted({ballot.favourite(unit)[0].label for unit in leading}))
    tossup = Swatch(TOSSUP.fill, words.gettext("Toss-up"), "step")
    return (*dem, tossup, *rep[::-1], *([Swatch(OTHER, others, "step")] if others else []))


def map_charts(story: Story, newsroom: Newsroom) -> list[Chart]:
    _ = story.words.gettext
    units = sorted(story.forecast.units, key=lambda unit: alphabetical(story.words.place(unit.code)))
    described = [(unit, story.ballot.rating(unit), story.unit_tip(unit)) for unit in units]

    def draw(layout: Layout) -> Drawing:
        return Drawing(
            render(newsroom, "map.svg", units=described, **vars(layout)), layout.width, layout.height
        )

    wide, tiles = map(draw, layouts())
    note = _(
        "The chance of carrying each state, with its electoral votes."
        " Maine and Nebraska give two votes statewide and one for each district."
    )
    chart = Chart(
        "map",
        _("Who is ahead in each state"),
        note,
        wide,
        narrow=tiles,
        key=rating_key(story),
        summary=story.odds_text(story.forecast),
    )
    return [chart, replace(chart, name="map-tiles", body=tiles, narrow=None)]
