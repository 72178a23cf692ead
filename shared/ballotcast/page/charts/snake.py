"""The units in order of margin along a winding path, whose midpoint is the line that a winner must cross."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ballotcast.page.charts.chart import TIP, Chart, Spec, layer, layered, literal, number
from ballotcast.page.charts.maps import rating_key
from ballotcast.page.palette import DEM, INK, PAPER, REP, Rating
from ballotcast.page.story import Story
from ballotcast.v1.forecast_pb2 import UnitForecast

_MARGIN = 26
"""Pixels above and below, for labels."""
_AT = {"x": number("x", scale=None), "y": number("y", scale=None)}
_TO = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}


def _length(ends: tuple[float, float]) -> float:
    return ends[1] - ends[0]


@dataclass(frozen=True)
class Track:
    """The path's shape: straight rows joined by half circles. With an odd number of rows, its midpoint is central."""

    votes: int
    """How many electoral votes it holds."""
    width: int
    rows: int
    pitch: int
    """Pixels from one row to the next."""
    band: int
    """The path's thickness."""
    text: int

    @property
    def inset(self) -> float:
        return (self.pitch + self.band) / 2

    @property
    def straight(self) -> float:
        return self.width - 2 * self.inset

    @property
    def lap(self) -> float:
        """Give the length of a row and the bend that follows it."""
        return self.straight + math.pi * self.pitch / 2

    @property
    def pixels_per_vote(self) -> float:
        return ((self.rows - 1) * self.lap + self.straight) / self.votes

    def at(self, distance: float, aside: float = 0) -> tuple[float, float]:
        """Give the point at a distance along the path. `aside` moves it up from a row, or out from a bend."""
        row, along = divmod(distance, self.lap)
        radius = self.pitch / 2
        angle = max(along - self.straight, 0) / radius
        x = self.inset + min(along, self.straight) + (radius + aside) * math.sin(angle)
        y = _MARGIN + self.band / 2 + row * self.pitch + radius - (radius + aside) * math.cos(angle)
        return round(self.width - x if row % 2 else x, 2), round(y, 2)

    def beside(self, distance: float, lower: bool) -> tuple[float, float]:
        """Place a label that is too long for its unit: inside a bend, or else above or below a row.

        The first, middle and last rows have captions on one side, and leave no choice.
        """
        row, along = divmod(distance, self.lap)
        clear = self.band / 2 + 0.9 * self.text
        if along > self.straight:
            return self.at(distance, -clear - 0.8 * self.text)
        lower = {0: True, self.rows // 2: True, self.rows - 1: False}.get(int(row), lower)
        return self.at(distance, -clear if lower else clear)

    def longest_straight(self, start: float, end: float) -> tuple[float, float]:
        """Give the longest part of a stretch that is within one row, or the whole stretch if it is all on a bend."""
        rows = (row * self.lap for row in range(self.rows))
        parts = [(max(start, row), min(end, row + self.straight)) for row in rows]
        return max((each for each in parts if each[0] < each[1]), key=_length, default=(start, end))

    def trace(self, start: float, end: float) -> list[tuple[float, float]]:
        """Give the two ends, and enough points on any bend between them to look round."""
        steps = np.linspace(start, end, 2 + int((end - start) / 3)).tolist()
        bends = [step for step in steps[1:-1] if not 4 < step % self.lap < self.straight - 4]
        return [self.at(step) for step in (start, *bends, end)]


@dataclass(frozen=True)
class Stretch:
    """A unit's part of the path, or that of one party's seats that are not up."""

    code: str
    votes: int
    rating: Rating
    tip: str


def _lineup(story: Story) -> list[UnitForecast]:
    """List the units from the most Democratic to the most Republican."""
    return sorted(story.forecast.units, key=lambda unit: -unit.margin)


def _stretches(story: Story) -> list[Stretch]:
    words, held = story.words, story.held
    _ = words.gettext

    def contested(unit: UnitForecast) -> Stretch:
        tip = f"{story.unit_tip(unit)}\n{_('Forecast margin {margin}', margin=words.lead(unit.margin))}"
        return Stretch(unit.code, unit.electoral_votes, story.ballot.rating(unit), tip)

    def not_up(party: str) -> Stretch:
        text = _("{name}: {count} not up", name=story.ballot.side(party).label, count=held[party])
        return Stretch(text, held[party], Rating(party), text)

    every = [not_up("dem"), *map(contested, _lineup(story)), not_up("rep")]
    every.insert(1 + sum(unit.margin > 0 for unit in story.forecast.units), not_up("other"))
    return [each for each in every if each.votes]


def _is_clear(label: Spec, others: list[Spec], size: int) -> bool:
    """Tell whether a label would keep clear of those already placed, by an estimate of their widths."""
    return all(
        abs(label["y"] - other["y"]) > 1.3 * size
        or abs(label["x"] - other["x"]) > 0.4 * size * (len(label["text"]) + len(other["text"]))
        for other in others
    )


def _units(story: Story, track: Track) -> list[Spec]:
    """Give the layers that draw the units: their stretches of path, the gaps between them, and their codes."""
    segments, gaps, lower = [], [], False
    labels: list[Spec] = []
    stretches = _stretches(story)
    for unit, total in zip(stretches, accumulate(each.votes for each in stretches), strict=True):
        start, end = (track.pixels_per_vote * votes for votes in (total - unit.votes, total))
        xs, ys = zip(*track.trace(start, end), strict=True)
        segments.append({"code": unit.code, "x": xs, "y": ys, "fill": unit.rating.fill, "tip": unit.tip})
        across = (*track.at(end, track.band / 2 + 1), *track.at(end, -track.band / 2 - 1))
        gaps.append(dict(zip(("x", "y", "x2", "y2"), across, strict=True)))
        middle = track.pixels_per_vote * track.votes / 2
        if start < middle < end:  # its label keeps to the roomier side of the line
            start, end = max((start, middle), (middle, end), key=_length)
        if unit.code not in story.electorate.index:  # seats not up have a long label, which needs a straight
            start, end = track.longest_straight(start, end)
        if end - start >= 0.85 * len(unit.code) * track.text:
            (x, y), ink = track.at((start + end) / 2), unit.rating.ink
        else:
            lower = not lower  # so that small neighbours' labels do not collide
            (x, y), ink = track.beside((start + end) / 2, lower), INK
        label = {"x": x, "y": y, "text": unit.code, "ink": ink}
        if _is_clear(label, labels, track.text):  # or else only its tip names it
            labels.append(label)

    band = {"type": "line", "strokeWidth": track.band, "strokeCap": "butt", "strokeJoin": "bevel"}
    path = layer(
        segments, band, color=literal("fill"), detail={"field": "code"}, order=number("step"), **_AT | TIP
    )
    path["transform"] = [{"flatten": ["x", "y"]}, {"window": [{"op": "row_number", "as": "step"}]}]
    codes = {"type": "text", "fontSize": track.text, "fontWeight": 600}
    return [
        path,
        layer(gaps, {"type": "rule", "color": PAPER, "strokeWidth": 1.5}, **_AT | _TO),
        layer(labels, codes, text={"field": "text"}, color=literal("ink"), **_AT),
    ]


def _spec(story: Story, track: Track) -> Spec:
    _ = story.words.gettext
    length, edge = track.pixels_per_vote * track.votes, track.band / 2

    def caption(place: tuple[float, float], text: str, colour: str, align: str) -> Spec:
        mark = {"type": "text", "align": align, "color": colour, "fontWeight": 700}
        row = {"x": place[0], "y": place[1], "text": text}
        return layer([row], mark | {"fontSize": track.text + 2}, text={"field": "text"}, **_AT)

    x, y = track.at(length / 2)
    line = {"x": x, "y": y - edge - 7, "x2": x, "y2": y + edge + 3}
    layers = [
        *_units(story, track),
        layer([line], {"type": "rule", "color": INK, "strokeWidth": 2}, **_AT | _TO),
        caption((x, y - edge - 15), story.goal, INK, "center"),
        caption(track.at(0, edge + 12), _("Safest for {name}", name=story.ballot.dem.short), DEM, "left"),
        caption(
            track.at(length, -edge - 13), _("Safest for {name}", name=story.ballot.rep.short), REP, "right"
        ),
    ]
    return layered(layers, 2 * _MARGIN + track.band + (track.rows - 1) * track.pitch, track.width)


def snake_chart(story: Story) -> Chart:
    words, forecast = story.words, story.forecast
    _ = words.gettext
    leader = (
        story.ballot.dem if forecast.dem_win_probability >= forecast.rep_win_probability else story.ballot.rep
    )
    # The Republican counts from the far end, and neither side can count on what a third candidate is likely to take.
    own = [unit for unit in _lineup(story) if story.ballot.favourite(unit)[0].party != "other"]
    own = own if leader.party == "dem" else own[::-1]
    totals = zip(own, accumulate(unit.electoral_votes for unit in own), strict=True)
    deciding = next((unit for unit, total in totals if total >= story.electorate.to_win(leader.party)), None)
    note = _("The states in order of forecast margin, each as long as its electoral votes.")
    if deciding and not story.is_settled(leader.party):
        facts = {
            "place": words.place(deciding.code),
            "margin": words.lead(deciding.margin),
            "name": leader.short,
        }
        note += " " + _("In this order, {place} ({margin}) would take {name} over the line.", **facts)
    return Chart(
        "road-to-270",
        _("The road to {votes}", votes=story.majority),
        note,
        _spec(story, Track(story.total, width=960, rows=5, pitch=88, band=36, text=11)),
        narrow=_spec(story, Track(story.total, width=360, rows=11, pitch=72, band=26, text=10)),
        key=rating_key(story),
    )
