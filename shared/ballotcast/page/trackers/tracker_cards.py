"""The card that other sites show beside a link to a tracker."""

from collections.abc import Iterator

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.page.cards import Card, Figure, Ring
from ballotcast.page.trackers.question_view import QuestionView
from ballotcast.page.trackers.story import headline, short_staleness, stamp

_WIDTH, _HEIGHT, _PEN, _STEP = 400, 330, 3, 0.5


def tracker_card(view: QuestionView) -> Card:
    sides = view.standing[: 2 if view.has_net else 3]
    shares = [
        Figure(side.label, view.words.share(view.share(side), 1), side.colour, view.share(side) / 100)
        for side in sides
    ]
    return Card(
        view.title,
        headline(view),
        shares,
        stamp(view.heading, view.words),
        list(_ribbons(view, len(sides))),
        short_staleness(view),
    )


def _ribbons(view: QuestionView, count: int) -> Iterator[tuple[Ring, str]]:
    """Yields the leading answers' lines as thin polygons, since a card draws nothing else."""
    lines = {
        side: [
            (place, day.shares[side.answer])
            for place, day in enumerate(view.days)
            if side.answer in day.shares
        ]
        for side in reversed(view.standing[:count])
    }
    shares = [share for line in lines.values() for _, share in line]
    for side, line in lines.items():
        if len(line) > 1:
            points = np.array(line) * (_WIDTH / (len(view.days) - 1), -_HEIGHT / max(np.ptp(shares), 20))
            yield _outline(*points.T), side.colour


def _outline(xs: Floats, ys: Floats) -> Ring:
    """Returns the outline that a round pen leaves along a line whose `xs` rise."""
    fine = np.arange(xs[0], xs[-1] + _STEP, _STEP)
    reach = np.arange(-_PEN, _PEN + _STEP, _STEP)
    under_pen = np.interp(fine[:, None] + reach, xs, ys)
    depth = np.sqrt(_PEN**2 - reach**2)
    top, bottom = (under_pen - depth).min(axis=1), (under_pen + depth).max(axis=1)
    return [*zip(fine, top, strict=True), *zip(fine[::-1], bottom[::-1], strict=True)]
