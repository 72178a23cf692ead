"""Economic series: a plain table, or FRED's download of one or more series."""

from dataclasses import replace

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.states import NATION
from ballotcast.election.units import DISTRICTS, find_unit
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import ECONOMY, RATES, TEXT
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.keys import one_for_each_key
from ballotcast.sources.kinds.columns import RELEASED, STATE
from ballotcast.sources.kinds.fred import NATIONAL_IDS, fred_figures, series_column
from ballotcast.sources.kinds.periods import first_of_month_order, monthly_means, with_periods_as_dates
from ballotcast.sources.kinds.vintages import (
    marked_as_carried,
    stated_release,
    unrevised_periods,
)
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.labels import texts_in
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.meaning.vocabulary import GROUP, NOT_A_LEVEL
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.releases import (
    NATIONAL_LAG_DAYS,
    QUARTERLY,
    STATE_LAG_DAYS,
    economy_release,
    economy_since,
    with_previous_periods,
)
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values

RATE_RANGES = {"unemployment": (0.5, 40), "sentiment": (10, 200)}
LEAST_LEVEL = 10
"""Every level is above this, even GDP in trillions, and nearly every growth rate is below it."""
GREATEST_STEP = 1.5
"""No level has moved by half from one period to the next. Growth rates do so all the time."""

_RELEASED = (
    *RELEASED,
    "vintage",
    "vintage_date",
    "realtime_start",
    "realtime_start_date",
    "as_of",
    "first published",
)

PLAIN = Layout(
    "plain economy",
    required={
        "series": ("indicator", "series_id"),
        "period": ("date", "observation_date", "month", "quarter"),
        "value": ("level",),
    },
    optional={"state": STATE, "released": _RELEASED},
)
FRED = Layout(
    "FRED",
    required={"period": ("observation_date", "date", "period_start_date")},
    optional={"released": _RELEASED},
    recognise=series_column,
)

_SERIES_SPELT = {squash(series): series for series in (*NATIONAL_LAG_DAYS, *STATE_LAG_DAYS)} | {
    squash(fred_id): series for fred_id, series in NATIONAL_IDS.items()
}


def read_economy(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    """Read economic figures. Those with a release date are vintages, and the others are dated by the usual lag.

    A row whose `carried` is true repeats an earlier figure in a later vintage, so that the vintages overlap.
    """
    table = with_periods_as_dates(read_table(content, options.mapping, PLAIN, FRED))
    if squash(table.headings.get("state", "")) == "unit" and not any(
        map(find_unit, texts_in(table.cells["state"]))
    ):
        table = table.leaving_unread("state")
    if options.day_first is None:
        options = replace(options, day_first=first_of_month_order(table.cells["period"]))
    values = judged_values(table, options, (NOT_A_LEVEL, GROUP))
    days, since = values.dates("period", required=True), economy_since(cycle.year)
    values.reject(days < since, f"is before {since.year}, the first year that the cycle uses", "period", True)
    values.reject(days > pd.Timestamp(cycle.election_day), "is after the election", "period", True)

    if table.layout is FRED:
        rows = fred_figures(values)
        places = read_units(values).loc[rows.index].to_numpy()
        values.reject_lines(
            rows.index[(places != NATION) & (places != rows["unit"])], "the series is another place's"
        )
    else:
        rows = _plain(values)
    rows = rows.join(days.rename("day"))
    rows = rows.assign(stated=stated_release(values, rows).to_numpy())
    _check_ranges(values, rows)
    rows = _by_period(values, values.sound_rows(rows))
    rows = rows.assign(
        released=rows["stated"].where(rows["stated"].notna(), economy_release(rows).to_numpy())
    )
    rows = one_for_each_key(values, rows, ECONOMY.key, ["value"])
    figures = ECONOMY.conform(rows).assign(line=rows.index.to_numpy("int64"))

    dated = rows["stated"].notna().to_numpy()
    _check_levels(figures.assign(vintage=figures["released"].where(dated)))
    vintages = [figures[dated], with_previous_periods(figures[~dated])]
    if table.layout is FRED:
        _check_frequency(figures.drop_duplicates(["series", "unit", "period"]))
        vintages += [unrevised_periods(figures[dated])] if "released" in table.cells else []
    every = (
        pd.concat(vintages)
        .drop_duplicates(list(ECONOMY.key))
        .sort_values(list(ECONOMY.key), ignore_index=True)
    )
    return Reading(
        ECONOMY.type(marked_as_carried(every, figures)),
        values.rejections(),
        table.layout.name,
        tuple(values.notes),
    )


def _plain(values: Values) -> pd.DataFrame:
    fault = f"is unknown: use one of {', '.join(NATIONAL_LAG_DAYS | STATE_LAG_DAYS)}"
    series = values.parse("series", lambda text: _SERIES_SPELT.get(squash(text)), TEXT, fault, required=True)
    units = read_units(values)
    values.reject(units.isin(DISTRICTS), "is a district: give its state's figure", "state")
    values.reject(
        (units == NATION) & ~series.isin(list(NATIONAL_LAG_DAYS)), "is only used by state", "series"
    )
    values.reject((units != NATION) & ~series.isin(list(STATE_LAG_DAYS)), "is only used nationally", "series")
    return pd.DataFrame({"series": series, "unit": units, "value": values.numbers("value", required=True)})


def _check_ranges(values: Values, rows: pd.DataFrame) -> None:
    for series, (low, high) in RATE_RANGES.items():
        impossible = (rows["series"] == series) & ~rows["value"].between(low, high)
        values.reject_lines(rows.index[impossible], f"{series} is impossible: it is from {low} to {high}")
    values.reject_lines(rows.index[rows["value"] <= 0], "the figure is not above 0: give levels, not growth")


def _by_period(values: Values, rows: pd.DataFrame) -> pd.DataFrame:
    stocks = rows["series"] == "stocks"
    closes = one_for_each_key(values, rows[stocks], ("day", "stated"), ["value"])
    rows = pd.concat([rows[~stocks], monthly_means(values, closes.sort_values("day", kind="stable"))])
    months, quarters = (rows["day"].dt.to_period(length).dt.start_time for length in "MQ")
    return rows.assign(period=quarters.where(rows["series"].isin(QUARTERLY), months))


def _check_levels(rows: pd.DataFrame) -> None:
    levels = rows[~rows["series"].isin(RATES)].sort_values("period")
    previous = levels.groupby(["series", "unit", "vintage"], dropna=False)[["value", "period"]].shift()
    adjacent = levels["period"] - previous["period"] < pd.Timedelta(days=100)
    step = levels["value"] / previous["value"]
    jumps = levels[adjacent & ((step > GREATEST_STEP) | (step < 1 / GREATEST_STEP))]
    small = levels[levels["value"] < LEAST_LEVEL]
    for suspects, fault in ((jumps, "jumps from the period before"), (small, f"is below {LEAST_LEVEL}")):
        if not suspects.empty:
            line, series = suspects.iloc[0][["line", "series"]]
            raise InputError(f"line {line}: {series} {fault}: give levels on one base, not growth")


def _check_frequency(rows: pd.DataFrame) -> None:
    """FRED dates a year's or a quarter's average by its first day, as it does a month's figure."""
    for (series, _), periods in rows.groupby(["series", "unit"])["period"]:
        length, days = ("quarter", 92) if series in QUARTERLY else ("month", 31)
        if len(periods) > 2 and periods.sort_values().diff().min() > pd.Timedelta(days=days):
            raise InputError(f"{series} needs a figure for each {length}: download it at its own frequency")
