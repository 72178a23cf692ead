"""A tracker's numbers as flat tables, in CSV and JSON. Each row has one answer."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from ballotcast.page.exports import Cell, Table, Tables, cells, credit_table, encoded
from ballotcast.trackers.ages import is_old, newest_poll
from ballotcast.trackers.views import days_of
from ballotcast.v1.tracker_pb2 import AdjustmentParts, TrackerReport

_DAY_COLUMNS = ("question", "state", "date", "answer", "share", "low", "high")
_POLL_FIELDS = (
    "question", "state", "poll_id", "pollster", "sponsor", "partisan", "start_date", "end_date", "released",
    "population", "url", "weight", "adjustment", "partial_field",
)  # fmt: skip
_PARTS = tuple(field.name for field in AdjustmentParts.DESCRIPTOR.fields)


def _averages(report: TrackerReport) -> Table:
    rows: list[list[Cell]] = []
    for question in report.questions:
        for area in question.areas:
            for day in days_of([question], area.code):
                newest = newest_poll(area, day.date)
                facts = [*cells(day, ["net"]), newest, is_old(newest, day.date)]
                for name in (answer.name for answer in question.answers if answer.name in day.shares):
                    average = day.shares[name], day.low[name], day.high[name]
                    rows.append([question.id, area.code, day.date, name, *average, *facts])
    return Table([*_DAY_COLUMNS, "net", "newest_poll", "polls_are_old"], rows)


def _polls(report: TrackerReport) -> Table:
    rows: list[list[Cell]] = []
    for question in report.questions:
        for poll in (poll for area in question.areas for poll in area.polls):
            facts = cells(poll, _POLL_FIELDS) + cells(poll.adjustment_parts, _PARTS)
            facts += cells(poll, ["sample_size"])
            for name in (answer.name for answer in question.answers if answer.name in poll.shares):
                rows.append([*facts, name, poll.shares[name], poll.adjusted.get(name)])
    parts = (f"{name}_adjustment" for name in _PARTS)
    return Table([*_POLL_FIELDS, *parts, "sample_size", "answer", "share", "adjusted"], rows)


def _presidents(report: TrackerReport) -> Table:
    rows: list[list[Cell]] = []
    for term in report.earlier_terms:
        start = date.fromisoformat(term.term_start)
        for day, shares in enumerate(zip(term.approve, term.disapprove, strict=True), term.first_day):
            rows.append([term.president, term.term_start, day, str(start + timedelta(day)), *shares])
    return Table(["president", "term_start", "day_of_term", "date", "approve", "disapprove"], rows)


def export_makers(report: TrackerReport) -> dict[str, Callable[[], bytes]]:
    """Gives the function that makes each file under `exports/`, by its path."""
    tables: Tables = {"averages": partial(_averages, report), "polls": partial(_polls, report)}
    if report.earlier_terms:
        tables["presidents"] = partial(_presidents, report)
    if report.heading.credits:
        tables["credits"] = partial(credit_table, report.heading.credits)
    return encoded(tables)
