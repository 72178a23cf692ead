"""The estimate's course through the night. It changes every few seconds, so it is sent as finished SVG."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise, product

from babel import dates

from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.page.candidates import WORTH_NAMING
from ballotcast.page.charts.chart import Chart, Drawing
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.retractions import Retraction, stood_at
from ballotcast.page.night.story import NightStory
from ballotcast.page.palette import MUTED, Swatch
from ballotcast.page.template_environment import render
from ballotcast.page.words import Words, capital
from ballotcast.v1.forecast_service_pb2 import CoursePoint

_HOUR, _DAY = 3600, 86400
_NIGHT, _NIGHTS_SHARE = 12 * _HOUR, 0.6
"""However many days the count takes, its first twelve hours keep this share of the width."""
_LEFT, _RIGHT, _TOP, _BOTTOM, _HEIGHT = 40, 62, 14, 222, 250
_TICK_ROOM, _STOP_ROOM, _LABEL_ROOM = 66, 8, 32
"""The least pixels between times on the axis, between points with a tip, and between labels at the lines' ends."""
_NARROWEST_SHADE, _SHADE = 4, 0.25
_LOWER, _UPPER = "dem_electoral_votes_p10", "dem_electoral_votes_p90"


@dataclass(frozen=True)
class Axes:
    start: int
    """In seconds since 1970."""
    span: int
    """In seconds."""
    low: float
    high: float
    width: int

    def x(self, seconds: int) -> float:
        since = seconds - self.start
        share = since / self.span
        if self.is_squeezed:
            later = (1 - _NIGHTS_SHARE) * max(since - _NIGHT, 0) / (self.span - _NIGHT)
            share = _NIGHTS_SHARE * min(since / _NIGHT, 1) + later
        return round(_LEFT + share * (self.width - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - self.low) / (self.high - self.low), 1)

    @property
    def is_squeezed(self) -> bool:
        return self.span * _NIGHTS_SHARE > _NIGHT

    def times(self, words: Words) -> list[tuple[float, str]]:
        """Give the ticks: evenly spaced hours of the night, then days."""
        hour = self.x(self.start + _HOUR) - _LEFT
        step = 1800 if hour >= 2 * _TICK_ROOM else _HOUR * math.ceil(_TICK_ROOM / hour)
        first, end = -(-self.start // min(step, _HOUR)) * min(step, _HOUR), self.start + self.span
        ticks = [
            (self.x(each), dates.format_time(_eastern(each), "short", CAMPAIGN_ZONE, words.locale))
            for each in range(first, (self.start + _NIGHT if self.is_squeezed else end) + 1, step)
        ]
        noon = int(_eastern(self.start).replace(hour=12, minute=0, second=0).timestamp())
        for each in range(noon + _DAY, end + 1, _DAY) if self.is_squeezed else ():
            if self.x(each) - ticks[-1][0] >= 0.8 * _TICK_ROOM:
                ticks.append(
                    (self.x(each), dates.format_skeleton("MMMd", _eastern(each).date(), locale=words.locale))
                )
        return ticks


@dataclass(frozen=True)
class Line:
    field: str
    colour: str
    label: str
    value: str
    """The line's latest value, in words."""


def _eastern(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, CAMPAIGN_ZONE)


def _axes(points: Sequence[CoursePoint], low: float, high: float, width: int) -> Axes:
    start = points[0].point_time.seconds
    return Axes(start, max(points[-1].point_time.seconds - start, _HOUR), low, high, width)


def _trace(points: Sequence[CoursePoint], field: str, axes: Axes) -> str:
    return " ".join(
        f"{axes.x(each.point_time.seconds):g},{axes.y(getattr(each, field)):g}" for each in points
    )


def _course(story: NightStory) -> Sequence[CoursePoint]:
    """Give the estimate at each time, with the Democrat's seats that are not up added to the totals."""
    if not story.held["dem"]:
        return story.night.course
    points = deepcopy(list(story.night.course))
    for point, name in product(points, ("dem_electoral_votes", _LOWER, _UPPER)):
        setattr(point, name, getattr(point, name) + story.held["dem"])
    return points


def _tip(story: NightStory, point: CoursePoint, name: str) -> str:
    words, ballot = story.words, story.ballot
    _ = words.gettext
    if name == "estimate-chance":
        facts = [
            f"{who.label} {words.percent(getattr(point, f'{who.party}_win_probability'))}"
            for who in (ballot.dem, ballot.rep)
        ]
    else:
        low, high = map(words.number, (point.dem_electoral_votes_p10, point.dem_electoral_votes_p90))
        facts = [
            f"{ballot.dem.label} {words.number(point.dem_electoral_votes)}",
            _("80% range {low} to {high}", low=low, high=high),
        ]
    facts += (
        _("With a call that we later retracted: {call}", call=each.call_text)
        for each in story.retractions
        if stood_at(each.record, point.point_time)
    )
    return "\n".join([words.moment(point.point_time), *facts])


def _retractions_in(story: NightStory) -> list[Retraction]:
    """List the retracted calls that stood at some time within the course, oldest first."""
    first, last = (story.night.course[end].point_time.seconds for end in (0, -1))
    return [
        each
        for each in reversed(story.retractions)
        if each.record.call.call_time.seconds <= last and each.record.retract_time.seconds >= first
    ]


def _shades(story: NightStory, axes: Axes) -> list[tuple[float, float]]:
    """Give the left edge and the width of each stretch during which a retracted call stood."""
    last, shades = story.night.course[-1].point_time.seconds, []
    for each in _retractions_in(story):
        start = axes.x(max(each.record.call.call_time.seconds, axes.start))
        width = axes.x(min(each.record.retract_time.seconds, last)) - start
        shades.append((start, round(max(width, _NARROWEST_SHADE), 1)))
    return shades


def _shade_key(retraction: Retraction) -> Swatch:
    words, record = retraction.words, retraction.record
    start, end = record.call.call_time, record.retract_time
    time = words.clock if end.seconds - start.seconds < _NIGHT else words.moment
    label = words.gettext(
        "Called from {start} to {end}: {call}", start=time(start), end=time(end), call=retraction.call_text
    )
    return Swatch(MUTED, label, opacity=_SHADE)


def _label_heights(dots: Sequence[float]) -> list[float]:
    """Put each line's label beside its last point, but inside the chart and clear of the other's."""
    heights = [min(max(each, _TOP + 4), _BOTTOM - 10) for each in dots]
    if len(heights) > 1 and abs(gap := heights[1] - heights[0]) < _LABEL_ROOM:
        return [sum(heights) / 2 + side * math.copysign(_LABEL_ROOM / 2, gap) for side in (-1, 1)]
    return heights


def _stops(story: NightStory, name: str, axes: Axes) -> list[tuple[float, float, float, str]]:
    """Give the points that have a tip: each one's place, the two edges of its column, and the tip."""
    points = {axes.x(each.point_time.seconds) // _STOP_ROOM: each for each in _course(story)}.values()
    xs = [axes.x(each.point_time.seconds) for each in points]
    edges = [_LEFT - 4, *((a + b) / 2 for a, b in pairwise(xs)), xs[-1] + 12]
    return [(xs[i], edges[i], edges[i + 1], _tip(story, each, name)) for i, each in enumerate(points)]


def _drawing(story: NightStory, newsroom: Newsroom, name: str, width: int) -> Drawing:
    words, ballot, points = story.words, story.ballot, _course(story)
    last, band = points[-1], ""
    if name == "estimate-chance":
        axes, even = _axes(points, 0, 1, width), 0.5
        levels = {level / 100: words.share(level) for level in (25, 50, 75)} | {0: "", 1: ""}
        lines = [
            Line(f"{who.party}_win_probability", who.colour, who.label, story.chance(who.party))
            for who in (ballot.dem, ballot.rep)
        ]
    else:
        even, step, dem = story.needed["dem"], story.step, ballot.dem
        ends = [
            even - 6 * step,
            even + 6 * step,
            *(getattr(each, end) for each in points for end in (_LOWER, _UPPER)),
        ]
        axes = _axes(points, min(ends) - 2 * step, max(ends) + 2 * step, width)
        ticks = range(even % (10 * step), story.total, 10 * step)
        levels = {level: str(level) for level in ticks if axes.low < level < axes.high}
        lines = [Line("dem_electoral_votes", dem.colour, dem.label, words.number(last.dem_electoral_votes))]
        band = f"{_trace(points, _UPPER, axes)} {_trace(points[::-1], _LOWER, axes)}"
    traces = [_trace(points, line.field, axes) for line in lines]
    dots = [axes.y(getattr(last, line.field)) for line in lines]
    svg = render(
        newsroom,
        "night/course.svg",
        axes=axes,
        even=even,
        levels=levels,
        band=band,
        shades=_shades(story, axes),
        shade=_SHADE,
        end=axes.x(last.point_time.seconds),
        height=_HEIGHT,
        box=(_LEFT, _TOP, width - _RIGHT, _BOTTOM),
        lines=zip(lines, traces, dots, _label_heights(dots), strict=True),
        stops=_stops(story, name, axes),
    )
    return Drawing(svg, width, _HEIGHT)


def course_chart(story: NightStory, newsroom: Newsroom, name: str, width: int) -> Chart:
    """Draw `estimate-chance` or `estimate-votes`, so many pixels wide, and again for a phone."""
    words, points = story.words, _course(story)
    _ = words.gettext
    if name == "estimate-chance":
        title = _("The chance of winning, through the night")
        note = _("Our estimate at each time. It is not a call.")
        if story.forecast.no_majority_probability + story.forecast.other_win_probability >= 2 * WORTH_NAMING:
            note += " " + _("The rest is the chance that neither has a majority.")
    else:
        title = capital(_("{name}\u2019s electoral votes, through the night", name=story.ballot.dem.short))
        note = _("Our estimate of the final total, with its 80% range.")
    note += " " + _("Times are Eastern.")
    if _axes(points, 0, 1, width).is_squeezed:
        note += " " + _("The days after the first night are squeezed together.")
    if key := tuple(map(_shade_key, _retractions_in(story))):
        note += " " + _("Where it is shaded, the estimate took as certain a call that we later retracted.")
    wide, narrow = (_drawing(story, newsroom, name, each) for each in (width, 343))
    summary = _tip(story, points[-1], name).replace("\n", ". ")
    return Chart(name, story.marked(title), note, wide, narrow, key, summary)
