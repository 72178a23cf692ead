"""A Run's numbers as flat tables, in CSV and JSON. Columns have the API's field names and units, or a chamber's."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import repeat
from typing import TypeAlias, cast

import msgspec
import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from ballotcast.election.states import NATION
from ballotcast.inputs.shares import write_shares
from ballotcast.page.basis import newest_poll
from ballotcast.page.story import Story
from ballotcast.page.view import View
from ballotcast.simulation.elections import Elections
from ballotcast.trackers.ages import is_old
from ballotcast.v1.feed_pb2 import Credit
from ballotcast.v1.forecast_pb2 import CandidateShare, Forecast, Quantiles, RunKind, UnitForecast
from ballotcast.v1.report_pb2 import HistoryPoint, Poll, Report, UnitPoint, WeightedPoll

EXPORTED_DRAWS = 10_000
_FORMULA_MARKS = ("=", "+", "-", "@")
_PRESIDENCY_ONLY = (
    "dem_nominee",
    "rep_nominee",
    "nominee_changed",
    "tie_dem_chance",
    "dem_presidency_probability",
)
RUN_COLUMNS = ["cycle", "as_of", "model", "run_id", "kind", "sample"]

Cell: TypeAlias = str | float | bool | None
Tables: TypeAlias = dict[str, Callable[[], "Table"]]
"""A function that makes each table, by the table's name."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(self.columns)
        writer.writerows([_inert(c) if isinstance(c, str) else c for c in row] for row in self.rows)
        return text.getvalue().encode()

    def plus(self, columns: Sequence[str], cells: Iterable[Sequence[Cell]]) -> "Table":
        """Add columns on the right. `cells` has their cells for each row."""
        return Table([*self.columns, *columns], [[*a, *b] for a, b in zip(self.rows, cells, strict=False)])

    def of_office(self, office: str) -> "Table":
        """Fit the columns to a chamber, if `office` names one. `seats_won` leaves out the seats that are not up."""
        if not office:
            return self
        kept = [place for place, name in enumerate(self.columns) if name not in _PRESIDENCY_ONLY]
        names = (self.columns[place].replace("_electoral_votes", "_seats_won") for place in kept)
        columns = [name.replace("electoral_votes", "seats") for name in names]
        return Table(columns, [[row[place] for place in kept] for row in self.rows])

    def json(self) -> bytes:
        return msgspec.json.encode([dict(zip(self.columns, row, strict=True)) for row in self.rows])


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_MARKS) else text


def _plain_fields(message: Descriptor, without: Iterable[str] = ()) -> list[str]:
    return [
        field.name
        for field in message.fields
        if not field.is_repeated and field.type != FieldDescriptor.TYPE_MESSAGE and field.name not in without
    ]


def cells(message: Message, names: Iterable[str]) -> list[Cell]:
    """Give some fields of a message. A time is text, and an absent field is None, since 0 would be a figure."""
    fields = message.DESCRIPTOR.fields_by_name

    def cell(name: str) -> Cell:
        if fields[name].has_presence and not message.HasField(name):
            return None
        value = getattr(message, name)
        return cast(Cell, value.ToJsonString() if fields[name].message_type else value)

    return list(map(cell, names))


def run_cells(forecast: Forecast) -> list[Cell]:
    """Give a forecast's `RUN_COLUMNS`."""
    kind = RunKind.Name(forecast.kind).removeprefix("RUN_KIND_").lower() if forecast.kind else ""
    return [forecast.cycle, forecast.as_of, forecast.model, forecast.run_id, kind, forecast.sample]


_LEVELS = _plain_fields(Quantiles.DESCRIPTOR)
_QUANTILE_COLUMNS = [f"{of}_{level}" for of in ("dem_electoral_votes", "popular_margin") for level in _LEVELS]


def _quantile_cells(source: Forecast | HistoryPoint) -> list[Cell]:
    return cells(source.electoral_vote_quantiles, _LEVELS) + cells(source.popular_margin_quantiles, _LEVELS)


def _age_cells(forecast: Forecast) -> list[Cell]:
    newest = newest_poll(forecast)
    return [newest, is_old(newest, forecast.as_of)]


def toplines(forecasts: Sequence[Forecast]) -> Table:
    """Give a row for each model. The presidency's table has no column for the office."""
    left_out = [*RUN_COLUMNS, "age_seconds", "effective_simulations"]
    names = _plain_fields(Forecast.DESCRIPTOR, left_out if forecasts[0].office else [*left_out, "office"])
    rows = [
        run_cells(each) + cells(each, names) + _quantile_cells(each) + _age_cells(each) for each in forecasts
    ]
    return Table([*RUN_COLUMNS, *names, *_QUANTILE_COLUMNS, "newest_poll", "polls_are_old"], rows)


def states(forecasts: Sequence[Forecast]) -> Table:
    """Give a row for each model and unit."""
    names = _plain_fields(UnitForecast.DESCRIPTOR, ["decided"])
    rows = [run_cells(each) + cells(unit, names) for each in forecasts for unit in each.units]
    return Table(RUN_COLUMNS + names, rows)


def shares(forecasts: Sequence[Forecast]) -> Table:
    """Give a row for each model, area and candidate."""
    names = _plain_fields(CandidateShare.DESCRIPTOR)
    rows = [
        [*run_cells(each), code, *cells(share, names)]
        for each in forecasts
        for code, area in [(NATION, each.shares), *((unit.code, unit.shares) for unit in each.units)]
        for share in area
    ]
    return Table([*RUN_COLUMNS, "code", *names], rows)


def _day_cells(point: HistoryPoint, forecast: Forecast) -> list[Cell]:
    """Give a day's `RUN_COLUMNS`. Earlier days come from published Runs, even if this forecast is a trial."""
    if point.as_of == forecast.as_of:
        return run_cells(forecast)
    kind = "recomputed" if point.recomputed else "live"
    return [forecast.cycle, point.as_of, forecast.model, point.run_id, kind, forecast.sample]


def history(report: Report, forecast: Forecast) -> Table:
    """Give a row for each day."""
    names = _plain_fields(HistoryPoint.DESCRIPTOR, [*RUN_COLUMNS, "recomputed"])
    rows = [_day_cells(day, forecast) + cells(day, names) + _quantile_cells(day) for day in report.history]
    return Table(RUN_COLUMNS + names + _QUANTILE_COLUMNS, rows)


def state_history(report: Report, forecast: Forecast) -> Table:
    """Give a row for each day and unit."""
    names = _plain_fields(UnitPoint.DESCRIPTOR)
    rows = [_day_cells(day, forecast) + cells(unit, names) for day in report.history for unit in day.units]
    return Table(RUN_COLUMNS + names, rows)


def polls(report: Report, forecast: Forecast) -> Table:
    """Give a row for each poll in the model's averages."""
    run = run_cells(forecast)
    names, used = _plain_fields(Poll.DESCRIPTOR), _plain_fields(WeightedPoll.DESCRIPTOR)
    rows = [
        [*run, *cells(each.poll, names), *cells(each, used), write_shares(each.poll.others)]
        for average in report.averages
        for each in average.polls
    ]
    return Table([*RUN_COLUMNS, *names, *used, "others"], rows)


def simulations(story: Story, elections: Elections) -> Table:
    """Give a row for each simulated election, with every area's margin in points and what third candidates carry."""
    areas, votes = story.electorate.areas, story.electorate.electoral_votes
    dem, rep = ((elections.carried(party) @ votes).tolist() for party in ("dem", "rep"))
    others: list[list[str]] = [[] for _ in dem]
    for draw, unit in np.argwhere(elections.third).tolist():
        others[draw].append(f"{areas[unit]}={elections.candidates[elections.third[draw, unit] - 1]}")
    run = run_cells(story.forecast)
    rows = [
        [*run, draw + 1, dem[draw], *points, rep[draw], "; ".join(others[draw])]
        for draw, points in enumerate((elections.margins / 100).tolist())
    ]
    return Table(
        [*RUN_COLUMNS, "draw", "dem_electoral_votes", *areas, "rep_electoral_votes", "other_wins"], rows
    )


def credit_table(owed: Sequence[Credit]) -> Table:
    """List the publishers whom anyone who reuses the polls must credit."""
    changes = (
        "Ballotcast chose among each poll's versions, and added the adjusted figures, weights and averages."
    )
    return Table(
        ["name", "url", "licence", "licence_url", "changes"],
        [[each.name, each.url, each.licence, each.licence_url, changes] for each in owed],
    )


def chance_tables(forecasts: Sequence[Forecast]) -> Tables:
    """Give the tables of chances. If the figures suppose any conditions or calls, a last column lists them."""
    given = " ".join(forecasts[0].given)

    def table(make: Callable[[Sequence[Forecast]], Table]) -> Table:
        return make(forecasts).plus(["given"], repeat([given])) if given else make(forecasts)

    return {make.__name__: partial(table, make) for make in (toplines, states, shares)}


def export_makers(view: View, elections: Callable[[int], Elections]) -> dict[str, Callable[[], bytes]]:
    """Give a function that makes each export, by its path.

    Where the page leads with a scenario, the tables of chances have that forecast alone. A scenario
    has no draws, since those are the Run's own.
    """
    report, run = view.report, view.run.forecast
    tables = chance_tables([view.scenario] if view.scenario else report.forecasts) | {
        "history": partial(history, report, run),
        "state-history": partial(state_history, report, run),
        "polls": partial(polls, report, run),
    }
    if report.credits:
        tables["credits"] = partial(credit_table, report.credits)
    if not view.scenario:
        tables["draws"] = lambda: simulations(view.run, elections(EXPORTED_DRAWS))
    return encoded(tables, run.office)


def encoded(tables: Tables, office: str = "") -> dict[str, Callable[[], bytes]]:
    """Give a function that makes each table's CSV and one that makes its JSON, by their paths."""
    table = cache(lambda name: tables[name]().of_office(office))

    def file(name: str, suffix: str) -> bytes:
        return table(name).csv() if suffix == "csv" else table(name).json()

    return {
        f"exports/{name}.{suffix}": partial(file, name, suffix)
        for name in tables
        for suffix in ("csv", "json")
    }
