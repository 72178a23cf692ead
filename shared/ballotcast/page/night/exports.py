"""The night's numbers as flat tables. Every row says which night it is from, and whether that is a rehearsal."""

from collections.abc import Callable, Iterable
from functools import partial

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from ballotcast.page import exports
from ballotcast.page.exports import Cell, Table
from ballotcast.page.night.retractions import stood_at
from ballotcast.v1.forecast_service_pb2 import Call, Count, CoursePoint, Night

_NIGHT_COLUMNS = ("sequence", "update_time", "stale_since", "estimate_on_air", "rehearsal", "final_time")


def _cell(message: Message, name: str) -> Cell:
    field = message.DESCRIPTOR.fields_by_name[name]
    if field.has_presence and not message.HasField(name):
        return None
    value = getattr(message, name)
    cell: Cell = value.ToJsonString() if field.message_type else value
    return cell


def _listed(kind: Descriptor, messages: Iterable[Message], night: Night) -> Table:
    names = [field.name for field in kind.fields]
    run = exports.run_cells(night.forecast)
    return Table(
        [*exports.RUN_COLUMNS, *names], [[*run, *(_cell(each, name) for name in names)] for each in messages]
    )


def _retractions(night: Night) -> Table:
    """List each retracted call as `calls` would, with the time and the note of its retraction."""
    calls, more = (
        _listed(Call.DESCRIPTOR, (each.call for each in night.retractions), night),
        ("retract_time", "note"),
    )
    rows = zip(calls.rows, night.retractions, strict=True)
    return Table(
        [*calls.columns, *more], [[*row, *(_cell(each, name) for name in more)] for row, each in rows]
    )


def _with_retracted_calls(course: Table, night: Night) -> Table:
    """Add the calls that each point of the course rests on and that were later retracted, such as "AZ=dem"."""
    calls = (
        " ".join(
            f"{each.call.unit}={each.call.party}"
            for each in night.retractions
            if stood_at(each, point.point_time)
        )
        for point in night.course
    )
    return Table(
        [*course.columns, "retracted_calls"],
        [[*row, each] for row, each in zip(course.rows, calls, strict=True)],
    )


def export_makers(night: Night) -> dict[str, Callable[[], bytes]]:
    """Give a function that makes each export, by its path."""
    forecasts, given = [night.forecast], night.forecast.given
    tables: dict[str, Callable[[], Table]] = {
        "toplines": lambda: exports.toplines(forecasts).given(given),
        "states": lambda: exports.states(forecasts).given(given),
        "shares": lambda: exports.shares(forecasts).given(given),
        "counts": partial(_listed, Count.DESCRIPTOR, night.counts, night),
        "calls": partial(_listed, Call.DESCRIPTOR, night.calls, night),
        "retractions": partial(_retractions, night),
        "course": partial(_listed, CoursePoint.DESCRIPTOR, night.course, night),
    }

    def marked(name: str) -> Table:
        table, cells = tables[name](), [_cell(night, column) for column in _NIGHT_COLUMNS]
        table = Table([*table.columns, *_NIGHT_COLUMNS], [[*row, *cells] for row in table.rows])
        return _with_retracted_calls(table, night) if name == "course" else table

    return exports.encoded({name: partial(marked, name) for name in tables})
