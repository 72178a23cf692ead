"""The three-leg model's averages of polls and of approval, in which each survey weighs by its score.

    score   = initial * time * version * credit
    initial = grade * size(n) / size(800),   size(n) = n / (n + saturating sample)
    time    = 1 / (1 + (age / half-weight age)^2)
    version = older version ^ (the pollster's newer polls of that unit)

A fresh poll of 800 by the best pollster scores 100. A unit's score is the sum of its polls'.
"""

from dataclasses import dataclass

import numpy as np

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.common import (
    USUAL_SAMPLE,
    age_in_days,
    area_means,
    area_of,
    area_totals,
    days_before,
    grades_of,
    margins_less_bias,
    series_of,
    size_factor,
)
from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.fundamentals.approval import approval_this_term
from ballotcast.models.constants import scheduled
from ballotcast.models.poll_parts import weighted_average
from ballotcast.models.three_leg.constants import ScoreRules
from ballotcast.simulation.outlook import PollingAverage
from ballotcast.snapshot import Snapshot

BEST_SCORE = 100.0
DAYS_BACK = (0, 7, 14, 21)
"""The averages are also taken as they stood this long ago, to measure volatility and swings."""


@dataclass(frozen=True, eq=False)
class ScoredPolls:
    average: PollingAverage
    margins: Floats
    """(4, areas) the average on each of `DAYS_BACK`, NaN where there was no poll."""
    scores: Floats
    """(4, areas)"""
    undecided: Floats
    """(areas,) percent, NaN where there is no poll."""


@dataclass(frozen=True, eq=False)
class ScoredApproval:
    net: Floats
    """(areas,) approval minus disapproval, NaN where there is no poll."""
    scores: Floats
    """(areas,)"""


def score_polls(snapshot: Snapshot, rules: ScoreRules) -> ScoredPolls:
    polls = adjusted_polls(snapshot)
    areas, ages = area_of(polls, snapshot.places), age_in_days(polls, snapshot.as_of)
    series = series_of(polls, snapshot.places)
    public_for = days_before(snapshot.as_of, polls["released"])
    margins = margins_less_bias(polls)
    initial = grades_of(polls) * size_factor(polls["sample_size"].to_numpy(), rules.saturating_sample)
    patience = np.where(areas == INDEX[NATION], rules.national_patience, 1.0)
    half_weight_age = patience * scheduled(rules.half_weight_age, snapshot.days_left)

    def scores(days_back: int) -> Floats:
        credit = polls["credit"].to_numpy() * (public_for >= days_back)
        version = rules.older_version ** newer_polls(series, ages, credit)
        return np.asarray(initial * time_factor(ages - days_back, half_weight_age) * version * credit)

    by_day = [scores(days_back) for days_back in DAYS_BACK]
    return ScoredPolls(
        average=weighted_average(areas, margins, by_day[0]),
        margins=np.array([area_means(areas, margins, each, snapshot.places) for each in by_day]),
        scores=np.array([area_totals(areas, each, snapshot.places) for each in by_day]),
        undecided=area_means(areas, polls["undecided"].to_numpy(), by_day[0], snapshot.places),
    )


def score_approval(snapshot: Snapshot, rules: ScoreRules) -> ScoredApproval:
    polls = approval_this_term(snapshot)
    polls = polls[polls["unit"] != NATION]
    areas, ages = area_of(polls, snapshot.places), age_in_days(polls, snapshot.as_of)
    sizes = polls["sample_size"].fillna(USUAL_SAMPLE).to_numpy()
    half_weight_age = rules.approval_patience * scheduled(rules.half_weight_age, snapshot.days_left)
    scores = (
        rules.approval_grade
        * size_factor(sizes, rules.saturating_sample)
        * time_factor(ages, half_weight_age)
        * rules.older_version ** newer_polls(series_of(polls, snapshot.places), ages, np.ones(len(polls)))
    )
    net = (polls["approve"] - polls["disapprove"]).to_numpy()
    return ScoredApproval(
        area_means(areas, net, scores, snapshot.places), area_totals(areas, scores, snapshot.places)
    )


def time_factor(ages: Floats, half_weight_age: Floats | float) -> Floats:
    """Its tail is long, so that a state's only poll still says something when it is months old."""
    return 1 / (1 + (ages / half_weight_age) ** 2)


def newer_polls(series: Ints, ages: Floats, credit: Floats) -> Floats:
    """For each poll, the credit of the strictly newer polls in its series.

    Counting credit rather than rows keeps a tracker's overlapping waves from being marked down twice.
    """
    span = ages.max(initial=0) + 1
    keys = series * span + ages
    order = np.argsort(keys, kind="stable")
    before = np.append(0.0, np.cumsum(credit[order]))
    return np.asarray(
        before[keys[order].searchsorted(keys)] - before[keys[order].searchsorted(series * span)]
    )
