"""What a chart is, and the pieces of Vega-Lite that all share."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from ballotcast.page.palette import INK, MUTED, PAPER, RULE, Swatch

Spec: TypeAlias = dict[str, Any]
"""Vega-Lite. Names from users go in as data only, never into an expression."""

WIDTH = 760
"""The width of a picture. On the page a chart takes the width that it is given."""
_CONFIG = {
    "aria": False,  # a figure is described as a whole, not mark by mark
    "view": {"stroke": None},
    "text": {"fontSize": 12, "color": INK},
    "axis": {
        "domain": False,
        "gridColor": RULE,
        "labelColor": MUTED,
        "labelFontSize": 12,
        "labelPadding": 6,
        "tickColor": MUTED,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "axisY": {"ticks": False},
}
TIP = {"tooltip": {"field": "tip"}}
"""Rows carry their own tooltip as plain text: a heading, then a fact on each line.

The page gives these to a mouse, a finger and the arrow keys alike, and lists them as the chart's text."""
HALO = {"stroke": PAPER, "strokeWidth": 4, "strokeJoin": "round"}
"""A label is first drawn with this, so that it can be read over lines."""


@dataclass(frozen=True)
class Drawing:
    """Finished SVG, for the maps: their states must be buttons, which Vega's marks cannot be."""

    svg: str
    width: int
    height: int


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    note: str
    body: Spec | Drawing
    narrow: Spec | Drawing | None = None
    """Another layout, for phones. A chart that has two is scaled to fit; others are redrawn."""
    key: tuple[Swatch, ...] = ()
    summary: str = ""
    """What the chart shows, in a sentence with its main figures, for those who cannot see it."""


def layered(layers: list[Spec], height: int, width: int = WIDTH, **padding: int) -> Spec:
    """Give a whole specification. Fixed padding keeps the plots of neighbouring charts in line."""
    return {
        "width": width,
        "height": height,
        "padding": dict.fromkeys(("left", "top", "right", "bottom"), 0) | padding,
        "autosize": {"type": "none", "contains": "padding"},
        "background": "transparent",
        "config": _CONFIG,
        "layer": layers,
    }


def layer(rows: list[Spec] | None, mark: Spec, **encoding: Spec) -> Spec:
    """Give one layer of a specification. If `rows` is None, it draws its parent's data."""
    return {"mark": mark, "encoding": encoding} | ({} if rows is None else {"data": {"values": rows}})


def stroke(colour: str, width: float) -> Spec:
    return {"type": "line", "color": colour, "strokeWidth": width, "strokeJoin": "round"}


def dot(colour: str, size: float) -> Spec:
    return {"type": "circle", "color": colour, "size": size, "opacity": 1, "stroke": PAPER}


def number(field: str, **more: object) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def literal(field: str) -> Spec:
    """Encode a colour or a position that the data gives as it is, with no scale."""
    return {"field": field, "type": "nominal", "scale": None}
