"""The map, twice: by geography, and as equal tiles that a thumb can hit."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import msgspec

from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.election.states import STATE_NAMES, STATES
from ballotcast.page.candidates import Contender
from ballotcast.page.cards import Ring
from ballotcast.page.charts.chart import Chart, Drawing
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.palette import OTHER, STEPS, TOSSUP, WASH, Rating, Swatch
from ballotcast.page.story import Story
from ballotcast.page.template_environment import render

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
"""The centres of labels for places too small to hold one."""
_NUDGES = {
    "AK": (6, -8), "CA": (-8, 4), "FL": (21, 8), "ID": (0, 18), "KY": (10, 0), "LA": (-11, -10),
    "MI": (13, 20), "MN": (-6, 4), "NY": (4, 0), "OK": (10, 0), "VA": (6, 0), "WV": (-6, 5),
}  # fmt: skip
"""How far it is from a state's centroid to where its label looks centred."""


@dataclass(frozen=True)
class Shape:
    x: float
    y: float
    """With `x`, the centre of its label."""
    path: str = ""
    inline: bool = False
    """True if the two parts of its label stand side by side."""


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x - width / 2},{y - height / 2}h{width}v{height}h{-width}Z"


@dataclass(frozen=True)
class Layout:
    name: str
    shapes: Mapping[str, Shape]
    """By code. A place that has no contest is drawn blank."""
    width: int
    height: int
    text: int
    """The labels' size."""


@cache
def _outlines() -> Mapping[str, Shape]:
    """Give each state's outline. DC is too small to have one."""
    source = files(__package__).joinpath("outlines.json").read_bytes()
    named = msgspec.json.decode(source, type=dict[str, Shape])
    return {state: named.get(STATE_NAMES[state], Shape(0, 0)) for state in STATES}


@cache
def _rings(state: str) -> list[Ring]:
    """Give a state's outline as polygons."""
    pieces = _outlines()[state].path.split("M")[1:]
    return [[(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", piece)] for piece in pieces]


def _chip(x: float, y: float, outline: str = "") -> Shape:
    return Shape(x, y, outline + _box(x, y, _CHIP_WIDTH, _CHIP_HEIGHT), inline=True)


def _tile(x: float, y: float) -> Shape:
    return Shape(x, y, _box(x, y, _TILE - 1, _TILE - 1))


def _geography() -> Layout:
    shapes = dict(_outlines())
    for code, (right, down) in _NUDGES.items():
        shapes[code] = replace(shapes[code], x=shapes[code].x + right, y=shapes[code].y + down)
    for code, (x, y) in _CHIPS.items():
        shapes[code] = _chip(x, y, shapes[code].path if code in shapes else "")
    return Layout("map", shapes, 1020, 610, 13)


def _tiles() -> Layout:
    shapes = {
        code: _tile(_TILE * (column + 0.5), _TILE * (row + 0.5))
        for row, line in enumerate(_TILES.strip().splitlines())
        for column, code in enumerate(line.split())
    }
    return Layout("tile", shapes, 11 * _TILE, 8 * _TILE, 11)


def _outline_owners(electorate: Electorate) -> dict[str, str]:
    """Give each state the code of its first statewide contest, which its outline shows, or "" if it has none."""
    owners, counts = dict.fromkeys(STATES, ""), Counter(each.state for each in electorate.wholes)
    for contest in reversed(electorate.wholes):
        if electorate.office is not Office.HOUSE or counts[contest.state] == 1:
            owners[contest.state] = contest.code
    return owners


def _fitted(layout: Layout, electorate: Electorate) -> Layout:
    """Give each contest a shape. One that has neither a place of its own nor its state's goes in a row below."""
    owners, blanks = _outline_owners(electorate), _outlines() if layout.name == "map" else layout.shapes
    shapes = {code or state: (layout.shapes if code else blanks)[state] for state, code in owners.items()}
    shapes |= {code: layout.shapes[code] for code in electorate.units if code in layout.shapes}
    shape, across, down = (_tile, _TILE, _TILE) if layout.name == "tile" else (_chip, 61, 30)
    height = layout.height
    for place, code in enumerate([code for code in electorate.units if code not in shapes]):
        row, column = divmod(place, layout.width // across)
        height = layout.height + down * (row + 1)
        shapes[code] = shape(across * (column + 0.5), height - down / 2)
    return replace(layout, shapes=shapes, height=height)


def drawings(story: Story, newsroom: Newsroom, template: str, **values: object) -> list[Drawing]:
    """Draw the election's map by geography and as tiles."""
    values |= {"story": story, "words": story.words}
    return [
        Drawing(render(newsroom, template, layout=each, **vars(each), **values), each.width, each.height)
        for each in (_fitted(layout, story.electorate) for layout in (_geography(), _tiles()))
    ]


def card_shapes(story: Story, fills: Mapping[str, str]) -> list[tuple[Ring, str]]:
    """Give the polygons for a card, from the fills of some contests. One contest alone has its state's outline."""
    owners, alone = _outline_owners(story.electorate), len(fills) == 1
    blanks = [(state, WASH) for state, code in owners.items() if not (code or alone)]
    states = {code: story.electorate.contest(code).state for code in fills}
    filled = [(state, fills[code]) for code, state in states.items() if alone or owners[state] == code]
    return [(ring, fill) for state, fill in blanks + filled for ring in _rings(state)]


def as_tiles(chart: Chart) -> Chart:
    """Give the version of a map that has tiles at any width."""
    return replace(chart, name="map-tiles", body=chart.narrow or chart.body, narrow=None)


def rating_key(story: Story) -> tuple[Swatch, ...]:
    """Give the scale of the map's colours. It has a third candidate only if one leads somewhere."""
    words, ballot = story.words, story.ballot

    def steps(who: Contender) -> list[Swatch]:
        labels = {step: f"{'' if step else who.label} {words.share(least)}+" for least, step in STEPS.items()}
        return [
            Swatch(Rating(who.party + step).fill, label.strip(), "step") for step, label in labels.items()
        ]

    leading = [unit for unit in story.forecast.units if ballot.rating(unit).name.startswith("other")]
    others = ", ".join(sorted({ballot.favourite(unit)[0].label for unit in leading}))
    tossup = Swatch(TOSSUP.fill, words.gettext("Toss-up"), "step")
    return (
        *steps(ballot.dem),
        tossup,
        *steps(ballot.rep)[::-1],
        *[Swatch(OTHER, others, "step")] * bool(others),
    )


def map_chart(story: Story, newsroom: Newsroom) -> Chart:
    _ = story.words.gettext
    units = [(unit, story.ballot.rating(unit), story.unit_tip(unit)) for unit in story.units_by_name]
    wide, tiles = drawings(story, newsroom, "map.svg", units=units)
    note = _(
        "The chance of carrying each state, with its electoral votes."
        " Maine and Nebraska give two votes statewide and one for each district."
    )
    title = _("Who is ahead in each state")
    return Chart("map", title, note, wide, tiles, rating_key(story), story.odds_text(story.forecast))
