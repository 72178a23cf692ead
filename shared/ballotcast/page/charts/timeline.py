"""What every chart over time has: the calendar, breaks at a change of nominee, and recomputed stretches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache, cached_property
from itertools import accumulate, groupby, pairwise

from ballotcast.election.states import NATION
from ballotcast.page.candidates import Ballot, surname
from ballotcast.page.charts.chart import HALO, TIP, Spec, layer, layered
from ballotcast.page.palette import INK, MUTED, NEUTRAL, WASH, Swatch
from ballotcast.page.words import Words
from ballotcast.v1.report_pb2 import HistoryPoint, UnitPoint

DAY = 86_400_000
"""In milliseconds, which is how Vega counts time."""
X = {"field": "day", "type": "temporal"}
_SHORTEST_SPAN = 14 * DAY
_EVENT_ROW = 14
"""Pixels. Each event's label has a row to itself, since a phone has room for only one."""
_TICK_LABEL = (
    "utcFormat(datum.value, utcdate(datum.value) > 1 ? '%x' : utcmonth(datum.value) ? '%b' : '%b %Y')"
)


@cache
def instant(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000)


def calendar(ends: Iterable[date], fewest_ticks: int) -> Spec:
    """Give the scale and the axis of the days between two ends. Layers share them, so only one states them."""
    domain = [{"year": end.year, "month": end.month, "date": end.day, "utc": True} for end in ends]
    axis: Spec = {"title": None, "grid": False, "labelExpr": _TICK_LABEL, "labelSeparation": 8}
    ticks = {"expr": f"clamp(width / 80, {fewest_ticks}, 8)"}
    axis |= {"tickCount": ticks, "labelOverlap": "greedy", "labelFlush": False}
    return {"scale": {"type": "utc", "domain": domain}, "axis": axis}


def nominee_change(before: HistoryPoint, after: HistoryPoint, words: Words) -> str:
    _ = words.gettext
    pairs = ((before.dem_nominee, after.dem_nominee), (before.rep_nominee, after.rep_nominee))
    if all(new and not old for old, new in pairs):
        return _("Nominees named")

    def change(old: str, new: str) -> str:
        if old and new:
            return _("{new} replaces {old}", new=new, old=old)
        return _("{name} named", name=new) if new else _("{name} out", name=old)

    return words.listing(change(surname(old), surname(new)) for old, new in pairs if old != new)


@dataclass(frozen=True)
class Timeline:
    points: Sequence[HistoryPoint]
    """Oldest first, and never empty."""
    election_day: str
    words: Words
    since: int | None = None
    """An earlier instant to start from, to make room for polls."""

    @property
    def span(self) -> tuple[int, int]:
        """Give the first and last instants. The last is election day, unless the history would then be squeezed."""
        first, last = instant(self.points[0].as_of), instant(self.points[-1].as_of)
        start = min(first, self.since or first, last - _SHORTEST_SPAN)
        election = instant(self.election_day)
        return start, max(last, election) if election - last <= 1.5 * (last - start) else last

    @property
    def label_day(self) -> int:
        """Say where the lines' labels begin: at their ends, unless election day would cut through them."""
        (start, end), last = self.span, instant(self.points[-1].as_of)
        return end if end - last < 0.1 * (end - start) else last

    @property
    def key(self) -> tuple[Swatch, ...]:
        recomputed = len(self.points) > 1 and any(point.recomputed for point in self.points)
        return (Swatch(NEUTRAL, self.words.gettext("Recomputed afterwards"), opacity=0.2),) * recomputed

    @cached_property
    def _places(self) -> list[Spec]:
        """Give each point's place in time, the edges of its strip, and its stretch between changes of nominee."""
        stretches = list(accumulate(int(point.nominee_changed) for point in self.points))
        lengths = Counter(stretches)
        days = [instant(point.as_of) for point in self.points]
        edges = [days[0] - DAY, *((day + after) // 2 for day, after in pairwise(days)), days[-1] + DAY]
        return [
            {"day": day, "from": start, "to": end, "stretch": stretch, "lone": lengths[stretch] == 1}
            for day, (start, end), stretch in zip(days, pairwise(edges), stretches, strict=True)
        ]

    @cached_property
    def _dates(self) -> list[str]:
        _, days = self.words.gettext, ((self.words.day(each.as_of), each.recomputed) for each in self.points)
        return [_("{day} (recomputed)", day=day) if recomputed else day for day, recomputed in days]

    def rows(self, values: Sequence[Spec]) -> list[Spec]:
        """Add each point's date and stretch to its values. A `lone` point is the only one in its stretch."""
        return [
            row | place | {"tip": f"{day}\n{row['tip']}"}
            for row, place, day in zip(values, self._places, self._dates, strict=True)
        ]

    @cached_property
    def ballots(self) -> list[Ballot]:
        """Give each day's own candidates."""
        return [Ballot.of(point, self.words) for point in self.points]

    @cached_property
    def _unit_points(self) -> list[dict[str, UnitPoint]]:
        return [{unit.code: unit for unit in point.units} for point in self.points]

    def days_with(self, code: str) -> "Timeline":
        """Leave out the days that lack a contest, as those before a special election was called do."""
        days = zip(self.points, self._unit_points, strict=True)
        kept = [point for point, units in days if code == NATION or code in units]
        return self if len(kept) == len(self.points) else replace(self, points=kept)

    def points_of(self, code: str) -> Sequence[HistoryPoint | UnitPoint]:
        return self.points if code == NATION else [units[code] for units in self._unit_points]

    def summary(self, values: Sequence[Spec]) -> str:
        """Sum a chart up by the tips of its first and last days."""
        ends = sorted({0, len(values) - 1})
        return " ".join(f"{self._dates[end]}: {values[end]['tip']}." for end in ends).replace("\n", ", ")

    def chart(self, rows: list[Spec], layers: list[Spec], height: int, on_top: Sequence[Spec] = ()) -> Spec:
        """Give the whole specification. Layers with no data draw `rows`, and those `on_top` keep their tips."""
        events = self._events()
        top = 10 + _EVENT_ROW * max(len(events), 1)
        stack = [self._shading(), *self._markers(events), *layers, self._hover(), *on_top]
        return layered(stack, height + top - 24, left=52, top=top, right=86, bottom=26) | {
            "data": {"values": rows}
        }

    def _hover(self) -> Spec:
        """Give a transparent strip around each day, which shows the day's tip."""
        return layer(None, {"type": "rect", "opacity": 0}, x=X | {"field": "from"}, x2={"field": "to"}, **TIP)

    def _shading(self) -> Spec:
        start, end = self.span
        spans = []
        for recomputed, group in groupby(self.points, lambda point: point.recomputed):
            days = [instant(point.as_of) for point in group]
            if recomputed and self.key:
                spans.append({"day": max(days[0] - DAY // 2, start), "end": min(days[-1] + DAY // 2, end)})
        mark = {"type": "rect", "color": WASH}
        return layer(spans, mark, x=X, x2={"field": "end"})

    def _events(self) -> list[Spec]:
        """List the nominations and election day, each with the height of its label."""
        events = [
            (instant(after.as_of), nominee_change(before, after, self.words))
            for before, after in pairwise(self.points)
            if after.nominee_changed
        ]
        if self.span[1] == instant(self.election_day):
            events.append((self.span[1], self.words.gettext("Election day")))
        return [
            {"day": day, "text": text, "top": -_EVENT_ROW * (len(events) - row)}
            for row, (day, text) in enumerate(events)
        ]

    def _markers(self, events: list[Spec]) -> list[Spec]:
        line = {
            "type": "rule",
            "color": INK,
            "strokeDash": [2, 3],
            "y": {"expr": "datum.top + 7"},
            "y2": "height",
        }
        label = {
            "type": "text",
            "y": {"expr": "datum.top"},
            "fontSize": 11,
            "color": MUTED,
            "align": {"expr": "scale('x', datum.day) < 40 ? 'left' : 'center'"},
        }
        labels = [layer(events, label | paint, x=X, text={"field": "text"}) for paint in (HALO, {})]
        days = calendar((datetime.fromtimestamp(end / 1000, UTC) for end in self.span), 2)
        return [layer(events, line, x=X | days), *labels]
