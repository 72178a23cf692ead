"""What the trackers' charts share: thinned days, a strip for each day's tip, and labels that keep apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TypeVar

from ballotcast.page.charts.chart import TIP, Spec, dot, layer, layered

T = TypeVar("T")
_HEIGHT, _TOP, _BOTTOM, _LEFT, _RIGHT = 400, 14, 28, 44, 88
_MOST_DAYS, _RECENT_DAYS = 300, 92
_LABEL_PIXELS = 33
_BESIDE = {"type": "text", "align": "left", "x": "width", "dx": 10}
_STYLES: dict[str, Spec] = {
    "name": {"dy": -8, "fontSize": 11.5},
    "value": {"dy": 8, "fontSize": 15, "fontWeight": 700},
}


@dataclass(frozen=True)
class Label:
    name: str
    value: str
    level: float
    colour: str


def padded(layers: list[Spec], height: int = _HEIGHT, *, labelled: bool = True, foot: int = 0) -> Spec:
    """Returns a whole chart. It has room on the right if it is `labelled`, and `foot` more pixels below."""
    right = _RIGHT if labelled else 24
    return layered(layers, height + foot, left=_LEFT, top=_TOP, right=right, bottom=_BOTTOM + foot)


def thinned(days: Sequence[T]) -> list[T]:
    """Returns evenly spaced days that end with the last, no more than a chart has room to show."""
    return list(days[:: -(len(days) // _MOST_DAYS + 1)][::-1])


def thinned_before(days: Sequence[T]) -> list[T]:
    """Returns the last `_RECENT_DAYS` days whole, for a chart that is narrowed to them, and the rest thinned."""
    return [*thinned(days[:-_RECENT_DAYS]), *days[-_RECENT_DAYS:]]


def strips(positions: Sequence[int], tips: Sequence[str], x: Spec) -> Spec:
    """Returns a transparent strip around each position, which shows its tip."""
    edges = [*positions[:1], *((one + other) / 2 for one, other in pairwise(positions)), *positions[-1:]]
    rows = [
        {"x": start, "to": end, "tip": tip} for (start, end), tip in zip(pairwise(edges), tips, strict=True)
    ]
    return layer(rows, {"type": "rect", "opacity": 0}, x=x, x2={"field": "to"}, **TIP)


def end_labels(labels: Sequence[Label], domain: tuple[float, float], y: Spec) -> list[Spec]:
    """Returns labels to the right of the plot, each as near to its level as its neighbours allow."""
    low, high = domain
    gap = _LABEL_PIXELS * (high - low) / (_HEIGHT - _TOP - _BOTTOM)
    ordered = sorted(labels, key=lambda label: label.level)

    def upwards(levels: Sequence[float], lowest: float = low) -> list[float]:
        spaced = accumulate(levels, lambda below, own: max(own, below + gap), initial=lowest - gap / 2)
        return list(spaced)[1:]

    def downwards(levels: Sequence[float]) -> list[float]:
        return [-level for level in upwards([-level for level in reversed(levels)], -high)][::-1]

    # Each pass pushes a crowd of labels to one side. Their mean centres it, and two more passes keep it inside.
    levels = [label.level for label in ordered]
    levels = [(one + other) / 2 for one, other in zip(upwards(levels), downwards(levels), strict=True)]
    layers = []
    for label, level in zip(ordered, downwards(upwards(levels)), strict=True):
        mark = _BESIDE | {"color": label.colour, "limit": _RIGHT - 11}
        row = {"y": round(level, 2), "name": label.name, "value": label.value}
        layers += [layer([row], mark | style, y=y, text={"field": field}) for field, style in _STYLES.items()]
    return layers


def end_dot(position: int, level: float, colour: str, x: Spec, y: Spec) -> Spec:
    return layer([{"x": position, "y": level}], dot(colour, 64), x=x, y=y)
