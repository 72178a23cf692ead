"""The hybrid model's averages, of polls that are moved along a damped linear trend to election day.

    weight   = grade * size(n) * 2^(-age / half-life) * credit
    adjusted = margin - bias + slope * (damped(age) + damped(days left)),   damped(d) = T * (1 - exp(-d / T))

National polls have a slope of their own. State polls share one, from which each state's may depart.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.common import (
    age_in_days,
    area_of,
    area_totals,
    grades_of,
    margins_less_bias,
    series_of,
    size_factor,
)
from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.states import NATION
from ballotcast.election.units import AREAS, INDEX, PRESIDENTIAL_PLACES
from ballotcast.errors import TooLittleDataError
from ballotcast.fundamentals.lean import WIDEST_MARGIN
from ballotcast.models.constants import scheduled
from ballotcast.models.hybrid.constants import TrendRules
from ballotcast.models.poll_parts import weighted_average
from ballotcast.simulation.outlook import PollingAverage
from ballotcast.snapshot import Snapshot

POLL_SD = 3.5
"""Points: the error of a poll whose weight is 1."""


@dataclass(frozen=True, eq=False)
class TrendedPolls:
    average: PollingAverage
    worth: Floats
    """(areas,) the sum of the weights, in fresh polls of the usual size by the best pollster."""


def trend_polls(snapshot: Snapshot, rules: TrendRules) -> TrendedPolls:
    polls = adjusted_polls(snapshot)
    if polls.empty:
        raise TooLittleDataError("there are no polls")
    areas, ages = area_of(polls, snapshot.places), age_in_days(polls, snapshot.as_of)
    series = pd.factorize(series_of(polls, snapshot.places))[0]
    margins = margins_less_bias(polls)
    quality = grades_of(polls) / 100 * size_factor(polls["sample_size"].to_numpy(), rules.saturating_sample)
    credit = polls["credit"].to_numpy()

    def faded(half_life: float) -> Floats:
        return np.asarray(credit * 2 ** (-ages / half_life))

    def damped(days: Floats | int) -> Floats:
        return np.asarray(-rules.damping_days * np.expm1(-days / rules.damping_days))

    fresh = faded(scheduled(rules.half_life, snapshot.days_left))
    weights = quality * fresh / np.maximum(np.bincount(series, fresh) / rules.polls_per_firm, 1)[series]
    slopes = _slopes(areas, series, -ages, margins, quality * faded(rules.trend_half_life), rules.slope_sd)
    adjusted = margins + slopes[areas] * (damped(ages) + damped(snapshot.days_left))
    average = weighted_average(areas, adjusted.clip(-WIDEST_MARGIN, WIDEST_MARGIN), weights)
    return TrendedPolls(average, area_totals(areas, weights, snapshot.places))


def _slopes(
    areas: Ints, series: Ints, days: Floats, margins: Floats, weights: Floats, slope_sd: float
) -> Floats:
    """(areas,) points a day, by ridge regression within each firm's polls of an area.

    Comparing a firm only with itself keeps a change in who is polling from passing for a trend.
    """
    days = days - (np.bincount(series, weights * days) / np.bincount(series, weights))[series]
    scale = weights * (slope_sd / POLL_SD) ** 2
    rise = area_totals(areas, scale * days * margins, PRESIDENTIAL_PLACES)
    run = area_totals(areas, scale * days**2, PRESIDENTIAL_PLACES)
    states = np.arange(len(AREAS)) != INDEX[NATION]
    shared = states * rise[states].sum() / (1 + run[states].sum())
    return np.asarray((shared + rise) / (1 + run))
