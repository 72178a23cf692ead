"""The marks that charts over time share: lines, their labels, and the bands of a range."""

from collections.abc import Callable, Sequence
from itertools import product

from ballotcast.page.charts.chart import HALO, Spec, dot, layer, stroke
from ballotcast.page.charts.timeline import Timeline, X, instant
from ballotcast.page.palette import DEM, INK, NEUTRAL, REP, Swatch
from ballotcast.page.words import Words
from ballotcast.v1.forecast_pb2 import Quantiles
from ballotcast.v1.report_pb2 import UnitPoint

_LEVELS = ("p05", "p25", "p75", "p95")
_RANGES = (("p05", "p95", 0.16), ("p25", "p75", 0.28))
"""Each band's ends, and its opacity."""
_SIDES = (("max", DEM), ("min", REP))


def line(timeline: Timeline, y: Spec, colour: str, width: float = 2.25) -> list[Spec]:
    """Draw a line with a dot on its last point, and on any that has no neighbour."""
    ends = f"datum.lone || datum.day == {instant(timeline.points[-1].as_of)}"
    return [
        layer(None, stroke(colour, width), detail={"field": "stretch"}, x=X, y=y),
        layer(None, dot(colour, 28 * width), x=X, y=y) | {"transform": [{"filter": ends}]},
    ]


def end_label(timeline: Timeline, y: Spec, level: float, name: str, value: str, colour: str) -> list[Spec]:
    row = {"day": timeline.label_day, y["field"]: level, "name": name, "value": value}
    mark = {"type": "text", "align": "left", "dx": 11, "color": colour, "limit": 75}
    styles = {"name": {"dy": -10}, "value": {"dy": 9, "fontSize": 16, "fontWeight": 700}}
    return [
        layer([row], mark | style | paint, x=X, y=y, text={"field": field})
        for paint in (HALO, {})
        for field, style in styles.items()
    ]


def bands(rows: list[Spec], y: Spec, even: float) -> list[Spec]:
    """Draw the 50% and 90% ranges in the colour of whoever is ahead of `even`. A lone day's are short columns."""
    marks: list[tuple[Spec, str]] = [({"type": "area"}, "true")]
    if any(row["lone"] for row in rows):
        marks.append(({"type": "rule", "strokeWidth": 14}, "datum.lone"))
    layers = [layer([{"mean": even}], {"type": "rule", "color": INK, "strokeWidth": 0.75}, y=y)]
    for (mark, wanted), (low, high, opacity), (limit, colour) in product(marks, _RANGES, _SIDES):
        extent = {"x": X, "y": y | {"field": "low"}, "y2": {"field": "high"}, "detail": {"field": "stretch"}}
        transform = [
            {"filter": wanted},
            {"calculate": f"{limit}(datum.{low}, {even})", "as": "low"},
            {"calculate": f"{limit}(datum.{high}, {even})", "as": "high"},
        ]
        band = layer(None, mark | {"color": colour, "opacity": opacity}, **extent)
        layers.append(band | {"transform": transform})
    return layers


def band_key(words: Words) -> tuple[Swatch, ...]:
    _ = words.gettext
    return (
        Swatch(INK, _("Forecast"), "line"),
        Swatch(NEUTRAL, _("50% range"), opacity=0.7),
        Swatch(NEUTRAL, _("90% range"), opacity=0.35),
    )


def levels(source: Quantiles | UnitPoint, prefix: str = "") -> list[float]:
    """Give the ends of the 90% and 50% ranges, lowest first, from the fields whose names have this prefix."""
    return [getattr(source, prefix + level) for level in _LEVELS]


def ranged(mean: float, ends: Sequence[float], show: Callable[[float], str], words: Words) -> Spec:
    """Give a day's row, from its mean and its `levels`."""
    _ = words.gettext
    outer = _("90% range {low} to {high}", low=show(ends[0]), high=show(ends[-1]))
    tip = "\n".join([_("Forecast {value}", value=show(mean)), outer])
    return {"mean": round(mean, 2), "tip": tip} | {
        level: round(end, 2) for level, end in zip(_LEVELS, ends, strict=True)
    }
