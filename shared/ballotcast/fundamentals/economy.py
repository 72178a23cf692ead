"""One series out of an economy table, whatever vintages it holds.

Each period takes its latest vintage. Publishers rebase levels (GDP moved from 2012 to 2017 dollars), so a
period that only an older vintage v holds is chain-linked at the first period k that v shares with newer ones:

    level[t] = v[t] * level[k] / v[k]

Growth between any two periods therefore never includes a change of base.
"""

from itertools import groupby
from operator import itemgetter
from typing import NewType

import pandas as pd

from ballotcast.election.states import NATION
from ballotcast.inputs.kinds import RATES, Economy

StateLevels = NewType("StateLevels", pd.DataFrame)
"""A column of numbers for each state, and a row for each period."""


def latest_series(economy: Economy, series: str, unit: str = NATION) -> pd.Series:
    """Levels by period, oldest first. A period with no figure is absent, so look periods up by date."""
    rows = economy[(economy["series"] == series) & (economy["unit"] == unit)]
    return _latest(rows, series).set_index("period")["value"].sort_index().rename(series)


def latest_by_state(economy: Economy, series: str) -> StateLevels:
    """(periods, states) levels, oldest first, with NaN where a state has no figure."""
    rows = economy[(economy["series"] == series) & (economy["unit"] != NATION)]
    return StateLevels(_latest(rows, series).pivot(index="period", columns="unit", values="value"))


def _latest(rows: pd.DataFrame, series: str) -> pd.DataFrame:
    rows = rows.sort_values(["unit", "released", "period"], ascending=[True, False, True])
    superseded = rows.duplicated(["unit", "period"])
    if series not in RATES and superseded.any():
        rows = rows.assign(value=_linked_levels(rows))
    return rows[~superseded.to_numpy()]


def _linked_levels(rows: pd.DataFrame) -> list[float]:
    """Each row's value on its unit's newest base. The rows come by unit, newest vintage first."""
    linked = []
    figures = zip(*(rows[name].to_numpy() for name in ("unit", "released", "period", "value")), strict=True)
    for _, of_unit in groupby(figures, itemgetter(0)):
        levels: dict[object, float] = {}
        factor = 1.0
        for _, of_vintage in groupby(of_unit, itemgetter(1)):
            vintage = {period: value for _, _, period, value in of_vintage}
            # A vintage that shares no period with newer ones is on the base of the one that followed it.
            factor = next((levels[k] / value for k, value in vintage.items() if k in levels), factor)
            linked += [levels.setdefault(period, value * factor) for period, value in vintage.items()]
    return linked
