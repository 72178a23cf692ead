"""When a figure became public, for sources that do not say."""

from datetime import date, timedelta

import pandas as pd

from ballotcast.election.offices import election_before
from ballotcast.election.states import NATION
from ballotcast.inputs.kinds import RATES

NATIONAL_LAG_DAYS = {
    "gdp": 31,
    "payrolls": 10,
    "income": 35,
    "production": 20,
    "prices": 23,
    "sentiment": 3,
    "stocks": 1,
    "unemployment": 10,
}
STATE_LAG_DAYS = {"unemployment": 28, "house_prices": 62}
"""Days from the last day of a period to its first figure: the late end of each publisher's usual schedule."""
QUARTERLY = ("gdp", "house_prices")


def election_day(year: int) -> date:
    """The Tuesday after the first Monday in November."""
    earliest = date(year, 11, 2)
    return earliest + timedelta(days=(1 - earliest.weekday()) % 7)


def result_release(years: pd.Series) -> pd.Series:
    """The day after each election."""
    days = {year: pd.Timestamp(election_day(year) + timedelta(days=1)) for year in years.unique()}
    return years.map(days)


def economy_release(rows: pd.DataFrame) -> pd.Series:
    """The day of the first figure for each row's `series`, `unit` and `period`."""
    series, period = rows["series"], rows["period"]
    lag_days = series.map(NATIONAL_LAG_DAYS).where(rows["unit"] == NATION, series.map(STATE_LAG_DAYS))
    last_day = (period + pd.offsets.QuarterEnd(0)).where(
        series.isin(QUARTERLY), period + pd.offsets.MonthEnd(0)
    )
    return last_day + pd.to_timedelta(lag_days, unit="D")


def economy_since(year: int) -> pd.Timestamp:
    """The first period that a cycle needs: early enough for a year's growth on the cycle's first day."""
    return pd.Timestamp(election_before(year) - 1, 1, 1)


def with_previous_periods(rows: pd.DataFrame) -> pd.DataFrame:
    """Turn one run of levels into vintages of two: each period, and the one before it on the same base.

    Two sources of a series may differ in base and still share release days. Because every vintage overlaps
    the last, `fundamentals.economy` can link them wherever one source takes over from the other. The first
    period appears only beside the second: alone, it would replace half of another source's vintage.
    """
    rows = rows.sort_values("period", kind="stable", ignore_index=True)
    runs = rows.groupby(["series", "unit"])["released"]
    next_release = runs.shift(-1)
    followed = next_release.notna() & ~rows["series"].isin(RATES)
    repeated = rows.assign(released=next_release)[followed]
    return pd.concat([rows[~followed | (runs.cumcount() > 0)], repeated], ignore_index=True)
