"""The economy: GDP as it was published month by month, and revised series dated by their release lag."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import NAME_OF
from ballotcast.inputs.kinds import ECONOMY, Economy
from ballotcast.sources.archive.files import Archive, parsed_once
from ballotcast.sources.releases import economy_release

_FRED = "AndriiZvorygin/energy-model/data/raw/fred"
MONTHLY = {
    "payrolls": "YoannPull/VAR-MERTON/data/raw/PAYEMS.csv",
    "income": f"{_FRED}/DSPIC96.csv",
    "production": f"{_FRED}/INDPRO.csv",
    "prices": f"{_FRED}/CPIAUCSL.csv",
    "sentiment": f"{_FRED}/UMCSENT.csv",
    "unemployment": f"{_FRED}/UNRATE.csv",
    "stocks": "datasets/s-and-p-500/data/data.csv",
}
REAL_TIME_GDP = "haminh109/Nowcasting-GDP-Growth/data/raw/routputMvQd.xlsx"
REVISED_GDP = f"{_FRED}/GDPC1.csv"
STATE_UNEMPLOYMENT = "johnbrassardistryinghard/GA-Labor-Market-Research/data/ststdsadata.xlsx"
HOUSE_PRICES = "nickli1209/housing-data/hpi_at_state.csv"

FIRST_PERIOD = pd.Timestamp("1947-01-01")
FIRST_VINTAGE = pd.Timestamp("1965-11-15")
QUARTERS_PER_VINTAGE = 12
REVISED_GDP_RELEASED = pd.Timestamp("2026-07-15")
"""FRED's copy is one more vintage, dated by the files saved with it, which end in May or June 2026."""


def economy(archive: Archive) -> Economy:
    return ECONOMY.conform(pd.concat([gdp_vintages(archive), revised_series(archive)]))


@parsed_once
def revised_series(archive: Archive) -> Economy:
    """Everything but GDP. These have no vintages: today's values are dated by their first release."""
    monthly = [_national(archive, name).assign(series=series) for series, name in MONTHLY.items()]
    rows = pd.concat([*monthly, _state_unemployment(archive), _house_prices(archive)], ignore_index=True)
    rows = rows[rows["period"] >= FIRST_PERIOD]
    return ECONOMY.conform(rows.assign(released=economy_release(rows)))


@parsed_once
def gdp_vintages(archive: Archive) -> Economy:
    """The last quarters of each monthly vintage, which the Philadelphia Fed takes in mid-month."""
    header, *cells = _sheet(archive, REAL_TIME_GDP)
    quarters = pd.PeriodIndex([row[0].replace(":", "") for row in cells], freq="Q").to_timestamp()
    vintages = pd.date_range(FIRST_VINTAGE, periods=len(header) - 1, freq=pd.DateOffset(months=1))
    levels = np.array(cells, dtype=object)[:, 1:]
    known = levels != "#N/A"
    quarters_from_end = known[::-1].cumsum(axis=0)[::-1]
    quarter, vintage = np.nonzero(known & (quarters_from_end <= QUARTERS_PER_VINTAGE))
    real_time = pd.DataFrame(
        {"period": quarters[quarter], "released": vintages[vintage], "value": levels[quarter, vintage]}
    )
    revised = _national(archive, REVISED_GDP).tail(QUARTERS_PER_VINTAGE).assign(released=REVISED_GDP_RELEASED)
    return ECONOMY.conform(pd.concat([real_time, revised]).assign(series="gdp", unit=NATION))


def _sheet(archive: Archive, name: str) -> Sequence[Sequence[Any]]:
    workbook = CalamineWorkbook.from_filelike(BytesIO(archive.read(name)))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def _national(archive: Archive, name: str) -> pd.DataFrame:
    rows = archive.read_csv(name, header=0, usecols=[0, 1], names=["period", "value"], parse_dates=["period"])
    return rows.dropna().assign(unit=NATION)


def _state_unemployment(archive: Archive) -> pd.DataFrame:
    """Titles, two cities and the footer are not states, and October 2025 is a dash."""
    code_of = {NAME_OF[code]: code for code in STATES}
    rates = [
        (code_of[area], f"{year}-{month}", rate)
        for _, area, year, month, *_, rate in _sheet(archive, STATE_UNEMPLOYMENT)
        if area in code_of and isinstance(rate, float)
    ]
    rows = pd.DataFrame(rates, columns=["unit", "period", "value"])
    return rows.assign(series="unemployment", period=pd.to_datetime(rows["period"], format="%Y-%m"))


def _house_prices(archive: Archive) -> pd.DataFrame:
    rows = archive.read_csv(HOUSE_PRICES, names=["unit", "year", "quarter", "value"])
    period = pd.to_datetime(rows[["year"]].assign(month=3 * rows["quarter"] - 2, day=1))
    return rows[["unit", "value"]].assign(series="house_prices", period=period)
