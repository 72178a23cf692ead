"""The days on which a file's economic figures were published, and the overlap that links its vintages."""

import pandas as pd

from ballotcast.inputs.kinds import ECONOMY
from ballotcast.sources.values import Values


def stated_release(values: Values, figures: pd.DataFrame) -> pd.Series:
    """Return each figure's release, from its heading, its line or the option. It is NaT if none gives one."""
    stated = values.dates("released").loc[figures.index]
    if "vintage" in figures:
        stated = figures["vintage"].where(figures["vintage"].notna(), stated.to_numpy())
    if values.options.released:
        stated = stated.fillna(pd.Timestamp(values.options.released))
    early = stated.to_numpy() < figures["day"].to_numpy()
    values.reject_lines(figures.index[early], "is released before its period begins")
    return stated


def marked_as_carried(vintages: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Mark the rows that repeat a figure. An undated series' first period is stored only once, and is not marked."""
    key = list(ECONOMY.key)
    given = pd.MultiIndex.from_frame(vintages[key]).isin(pd.MultiIndex.from_frame(figures[key]))
    return vintages.assign(carried=~given & vintages.duplicated(["series", "unit", "period"]))


def unrevised_periods(rows: pd.DataFrame) -> pd.DataFrame:
    """Return, for each vintage, the period before its first as it stood on that day.

    ALFRED's rows list only the figures that changed. Alone, a revision would be taken for a change of base,
    and the growth into its period would not be revised.
    """
    by_series = ["series", "unit"]
    firsts = rows.sort_values("period").drop_duplicates([*by_series, "released"])
    periods = rows[[*by_series, "period"]].drop_duplicates().sort_values("period")
    periods["before"] = periods.groupby(by_series)["period"].shift()
    wanted = firsts.merge(periods).dropna(subset="before").drop(columns=["period", "value"])
    known = rows[[*by_series, "period", "released", "value"]].sort_values("released")
    wanted = wanted.rename(columns={"before": "period"}).sort_values("released")
    return pd.merge_asof(wanted, known, on="released", by=[*by_series, "period"]).dropna(subset="value")
