"""The four-index model's economic index, and what it is worth to the incumbent party.

    index     = mean over the indicators of clip((reading - usual) / spread, -3, 3)
    advantage = points per index * index

A reading is a series' change over twelve months, signed so that higher is better. Sentiment is a level.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.errors import TooLittleDataError
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.contests import past_contests, training_years
from ballotcast.fundamentals.economy import latest_series
from ballotcast.fundamentals.lean import past_margins
from ballotcast.inputs.kinds import ECONOMY, RESULTS, Economy
from ballotcast.snapshot import Snapshot

INDICATORS = ("payrolls", "income", "production", "stocks", "prices", "unemployment", "sentiment")
FARTHEST_SCORE = 3.0
"""Spring 2020's readings lay twenty spreads out, and voters did not respond in proportion."""
STALE_AFTER = pd.Timedelta(days=365)
PRIOR_POINTS_PER_INDEX = 5.0
PRIOR_STRENGTH = 1.0
"""The prior counts as one election held at an index of 1, or as about three ordinary ones."""
FIRST_ELECTION = 1972


@dataclass(frozen=True)
class Norm:
    series: str
    usual: float
    """The median reading."""
    spread: float
    """The interquartile range, scaled to equal a normal distribution's standard deviation."""


@dataclass(frozen=True)
class IndexScale:
    norms: tuple[Norm, ...]
    points_per_index: float


@dataclass(frozen=True)
class EconomicIndex:
    index: float
    incumbent_advantage: float
    """Points of margin."""
    absent: tuple[str, ...]


def readings(economy: Economy) -> dict[str, pd.Series]:
    """Each indicator's readings by month, oldest first."""
    national = Economy(economy[(economy["unit"] == NATION) & economy["series"].isin(INDICATORS)])
    return {series: _readings(series, latest_series(national, series)) for series in INDICATORS}


def _readings(series: str, levels: pd.Series) -> pd.Series:
    if series == "sentiment":
        return levels
    months = levels.index.to_numpy().astype("datetime64[M]")
    _, now, before = np.intersect1d(months, months + np.timedelta64(12, "M"), return_indices=True)
    values = levels.to_numpy()
    change = values[now] - values[before]
    if series != "unemployment":
        change = 100 * change / values[before]
    return pd.Series(-change if series in ("prices", "unemployment") else change, levels.index[now])


def standard_scores(by_series: dict[str, pd.Series], norms: tuple[Norm, ...], day: date) -> dict[str, float]:
    """The score of each indicator's last reading, if it has one from the year up to `day`."""
    scores = {}
    for norm in norms:
        recent = by_series[norm.series][pd.Timestamp(day) - STALE_AFTER : pd.Timestamp(day)]
        if len(recent):
            score = (recent.iloc[-1] - norm.usual) / norm.spread
            scores[norm.series] = float(np.clip(score, -FARTHEST_SCORE, FARTHEST_SCORE))
    return scores


def estimate_economic_index(snapshot: Snapshot) -> EconomicIndex:
    scale = INDEX_SCALE.load(snapshot.cycle.year)
    scores = standard_scores(readings(snapshot[ECONOMY]), scale.norms, snapshot.as_of)
    if not scores:
        raise TooLittleDataError("no national economic figures from the last year")
    index = float(np.mean(list(scores.values())))
    absent = tuple(series for series in INDICATORS if series not in scores)
    return EconomicIndex(index, scale.points_per_index * index, absent)


def fit_index_scale(past: Past) -> IndexScale:
    """Regress the incumbent party's margin on June's index, with no intercept: a usual economy is worth 0."""
    by_series, results = readings(past.table(ECONOMY)), past.table(RESULTS)
    quartiles = {series: np.quantile(each, [0.25, 0.5, 0.75]) for series, each in by_series.items()}
    norms = tuple(Norm(series, mid, (high - low) / 1.349) for series, (low, mid, high) in quartiles.items())

    years = training_years(past, FIRST_ELECTION)
    indexes = np.array(
        [np.mean(list(standard_scores(by_series, norms, date(year, 6, 1)).values())) for year in years]
    )
    signs = np.array([past_contests()[year].incumbent_sign for year in years])
    margins = signs * [past_margins(results, year)[INDEX[NATION]] for year in years]
    slope = (indexes @ margins + PRIOR_STRENGTH * PRIOR_POINTS_PER_INDEX) / (
        indexes @ indexes + PRIOR_STRENGTH
    )
    return IndexScale(norms, float(slope))


INDEX_SCALE = Fit("economic-index", IndexScale, fit_index_scale)
