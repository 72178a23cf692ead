"""The margin over time, in the nation or in a unit, with its polls."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from google.protobuf.message import Message

from ballotcast.election.states import NATION
from ballotcast.page.charts.chart import TIP, Chart, Spec, layer, literal, number
from ballotcast.page.charts.lines import band_key, bands, end_label, levels, line, ranged
from ballotcast.page.charts.timeline import DAY, Timeline, X, instant
from ballotcast.page.palette import AVERAGE, DEM, INK, NEUTRAL, REP, Swatch
from ballotcast.page.words import Words
from ballotcast.v1.report_pb2 import HistoryPoint, Poll, UnitPoint, WeightedPoll

_POLL_DAYS = 270
"""How far back a chart goes for polls that are older than the history."""
_STRAIGHT_POINTS = 15


def poll_margin(poll: Poll) -> float:
    """Give a poll's margin in points of the two-party vote, like every margin on the page."""
    return 100 * (poll.dem - poll.rep) / (poll.dem + poll.rep)


def margin_position(margin: float) -> float:
    """Place a margin from 0, a Democratic sweep, to 100, a Republican one. Close races get the most room."""
    return 50 - 50 * math.asinh(margin / _STRAIGHT_POINTS) / math.asinh(100 / _STRAIGHT_POINTS)


def _day_row(day: HistoryPoint | UnitPoint, words: Words) -> Spec:
    """Give a day's mean and ranges, in the nation or in a unit, with its polling average if it has one."""
    if isinstance(day, UnitPoint):
        row, field = ranged(day.margin, levels(day, "margin_"), words.lead, words), "polling_average"
    else:
        row = ranged(day.popular_margin, levels(day.popular_margin_quantiles), words.lead, words)
        field = "national_polling_average"
    if not cast(Message, day).HasField(field):
        return row
    average = getattr(day, field)
    polled = words.gettext("Polling average {margin}", margin=words.lead(average))
    return row | {"average": round(average, 2), "tip": f"{row['tip']}\n{polled}"}


def _poll_row(weighted: WeightedPoll, words: Words) -> Spec:
    poll = weighted.poll
    margin = poll_margin(poll)
    return {
        "day": instant(poll.end_date),
        "mean": round(margin, 2),
        "weight": round(weighted.weight, 4),
        "fill": DEM if margin > 0 else REP if margin < 0 else NEUTRAL,
        "tip": f"{poll.pollster}\n{words.fieldwork(poll.start_date, poll.end_date)}\n{words.lead(margin)}",
    }


def _axis(words: Words) -> Spec:
    """Label the ticks as margins. The words go in as JSON strings, so that no wording can break the expression."""
    labels = (words.wording("D+{points}"), words.wording("R+{points}"), words.wording("Even"))
    dem, rep, even = (json.dumps(each, ensure_ascii=False) for each in labels)
    label = f"datum.value ? replace(datum.value > 0 ? {dem} : {rep}, '{{points}}', '' + abs(datum.value)) : {even}"
    return {"title": None, "labelExpr": label, "tickCount": 5, "tickMinStep": 1}


def margin_chart(
    timeline: Timeline, code: str = NATION, polls: Sequence[WeightedPoll] | None = None
) -> Chart:
    """Chart the forecast's margin. If `polls` is given, even as an empty list, the polling average is drawn too."""
    words, points = timeline.words, timeline.points_of(code)
    _ = words.gettext
    days = [_day_row(day, words) for day in points]
    rows = timeline.rows(days)
    earliest = min(instant(timeline.points[0].as_of), instant(timeline.points[-1].as_of) - _POLL_DAYS * DAY)
    dots = [
        _poll_row(each, words) for each in reversed(polls or ()) if instant(each.poll.end_date) >= earliest
    ]
    stretched = replace(timeline, since=min((dot["day"] for dot in dots), default=None))
    y = number("mean", scale={"nice": False, "padding": 8}, axis=_axis(words))

    key, lines = list(band_key(words)), []
    if dots:
        key.append(Swatch(NEUTRAL, _("Polls, sized by weight"), "dot"))
        size = number("weight", scale={"range": [16, 150]}, legend=None)
        mark = {"type": "circle", "opacity": 0.5 if len(dots) < 200 else 0.25}
        lines.append(layer(dots, mark, x=X, y=y, size=size, color=literal("fill"), **TIP))
    if polls is not None and any("average" in row for row in rows):
        key.insert(1, Swatch(AVERAGE, _("Polling average"), "line"))
        stroke, dot = line(stretched, y | {"field": "average"}, AVERAGE, 1.75)
        lines += [stroke, dot] if "average" in rows[-1] else [stroke]
    margin = points[-1].margin if isinstance(points[-1], UnitPoint) else points[-1].popular_margin
    lines += [
        *line(stretched, y, INK),
        *end_label(stretched, y, margin, _("Forecast"), words.lead(margin), INK),
    ]
    return Chart(
        "popular-vote-over-time" if polls is None else f"states/{code}-margin",
        _("The popular vote") if code == NATION else _("The margin in {place}", place=words.place(code)),
        _("The lead expected on election day, in points of the two-party vote."),
        stretched.chart(rows, bands(rows, y, 0), 290 if polls is None else 360, lines),
        key=(*key, *timeline.key),
        summary=timeline.summary(days),
    )
