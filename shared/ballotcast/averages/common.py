"""What every model's polling average has in common."""

from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.electorate import Electorate
from ballotcast.fundamentals.lean import WIDEST_MARGIN
from ballotcast.inputs.kinds import Approval, Experts, Polls
from ballotcast.inputs.selection import CountedPolls

USUAL_SAMPLE = 800
LOWEST_GRADE = 5.0
"""Of 100. A pollster graded below it counts for this much, so that its poll is never silently unused."""


def area_of(polls: Polls | Approval | Experts, places: Electorate) -> Ints:
    """Return each poll's place among the Electorate's areas."""
    return _indexed(places.areas).get_indexer(pd.Index(polls["unit"])).astype(np.int64)


@lru_cache(maxsize=8)
def _indexed(codes: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(codes)


def days_before(day: date, dates: "pd.Series[pd.Timestamp]") -> Floats:
    return np.asarray((np.datetime64(day) - dates.to_numpy()) / np.timedelta64(1, "D"))


def age_in_days(polls: Polls | Approval, as_of: date) -> Floats:
    """Return the days since the middle of each poll's fieldwork."""
    return ((days_before(as_of, polls["start_date"]) + days_before(as_of, polls["end_date"])) / 2).clip(0)


def fresh_credit(polls: CountedPolls, as_of: date, half_life: float) -> Floats:
    """Return each poll's credit, halved for every `half_life` days of its age."""
    return np.asarray(polls["credit"].to_numpy() * 0.5 ** (age_in_days(polls, as_of) / half_life))


def series_of(polls: Polls | Approval, places: Electorate) -> Ints:
    """Return a number for each pair of pollster and area."""
    return np.asarray(pd.factorize(polls["pollster"])[0] * len(places.areas) + area_of(polls, places))


def grades_of(polls: CountedPolls) -> Floats:
    """Return each poll's pollster's grade, from `LOWEST_GRADE` to 100."""
    return polls["score"].to_numpy(float).clip(LOWEST_GRADE)


def margins_less_bias(polls: CountedPolls) -> Floats:
    return (polls["margin"] - polls["bias"]).to_numpy(float)


def size_factor(sample_sizes: Floats, saturating_sample: Floats | float) -> Floats:
    """Return each poll's precision, relative to that of the usual sample.

    Returns diminish, since a poll's other errors are as large as the sampling error of `saturating_sample` people.
    """
    return (1 / USUAL_SAMPLE + 1 / saturating_sample) / (1 / sample_sizes + 1 / saturating_sample)


def area_totals(areas: Ints, values: Floats, places: Electorate) -> Floats:
    """(areas,) the sum of the values in each area."""
    return np.bincount(areas, values, len(places.areas)).astype(np.float64)


def area_means(areas: Ints, values: Floats, weights: Floats, places: Electorate) -> Floats:
    """(areas,) the weighted mean in each area, NaN where it has no weight."""
    with np.errstate(invalid="ignore"):
        return area_totals(areas, weights * values, places) / area_totals(areas, weights, places)


def onto_districts(
    margins: Floats, weights: Floats, lean: Floats, places: Electorate
) -> tuple[Floats, Floats]:
    """Return (drawn,) margins and weights from (areas,) ones, so that statewide figures inform the districts.

    A contest that has parts, such as Maine, is not drawn. So its figure counts in each of its districts, moved by
    the district's lean from the whole, and is pooled by weight with the district's own. A margin is NaN where
    its weight is 0.
    """
    parts = [places.index[code] for code in places.whole_of]
    wholes = [places.index[code] for code in places.whole_of.values()]
    sums = np.where(weights > 0, weights * margins, 0.0)
    statewide, from_state = weights[wholes], lean[parts] - lean[wholes]
    sums[parts] += sums[wholes] + statewide * from_state
    pooled = weights.astype(np.float64)
    pooled[parts] += statewide
    with np.errstate(invalid="ignore"):
        means = sums / pooled
    # A lopsided statewide figure, moved by the lean, could pass 100.
    means[parts] = means[parts].clip(-WIDEST_MARGIN, WIDEST_MARGIN)
    return means[: len(places.drawn)], pooled[: len(places.drawn)]
