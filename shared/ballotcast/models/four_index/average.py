"""The four-index model's polling average, in which each poll is worth points.

    points = best poll * grade / 100 * size * 0.5 ^ (age / half-life) * population * credit
    margin = poll - pollster's bias + (national margin now - national margin when the poll was taken)

Before the nominations each matchup is a row of its own, and `credit` holds its chance.
"""

from dataclasses import dataclass

import numpy as np

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.common import (
    age_in_days,
    area_of,
    area_totals,
    grades_of,
    margins_less_bias,
    size_factor,
)
from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.models.constants import scheduled
from ballotcast.models.four_index.constants import PointRules
from ballotcast.models.poll_parts import weighted_average
from ballotcast.simulation.outlook import PollingAverage
from ballotcast.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class PollPoints:
    average: PollingAverage
    points: Floats
    """(areas,)"""


def point_polls(snapshot: Snapshot, rules: PointRules) -> PollPoints:
    polls = adjusted_polls(snapshot)
    areas, ages = area_of(polls, snapshot.places), age_in_days(polls, snapshot.as_of).round()
    grades = grades_of(polls)
    saturating_sample = rules.saturating_sample + rules.saturating_sample_per_grade * grades
    populations = {"lv": 1.0, "rv": rules.registered_voters, "a": rules.adults}
    when_fresh = (
        rules.best_poll
        * (grades / 100)
        * size_factor(polls["sample_size"].to_numpy(), saturating_sample)
        * polls["population"].map(populations).to_numpy(float)
        * polls["credit"].to_numpy()
    )
    half_life = scheduled(rules.half_life, snapshot.days_left)
    margins = margins_less_bias(polls)

    national = (areas == INDEX[NATION]) & (when_fresh > 0)
    if national.any():
        curve = national_curve(ages[national], margins[national], when_fresh[national], half_life)
        # Before the first national poll, the curve stays level.
        movement = curve[0] - np.interp(ages, np.arange(len(curve)), curve)
        margins = margins + np.where(national, 0.0, movement)
    points = when_fresh * 0.5 ** (ages / half_life)
    return PollPoints(weighted_average(areas, margins, points), area_totals(areas, points, snapshot.places))


def national_curve(ages: Floats, margins: Floats, weights: Floats, half_life: float) -> Floats:
    """The national margin by whole days of age, from the polls on both sides of each day.

    At age 0 all the polls lie on one side, and it is the national average itself.
    """
    days = ages.astype(np.int64)
    decay = 0.5 ** (np.abs(np.arange(-days.max(), days.max() + 1)) / half_life)
    sums, totals = (
        np.convolve(np.bincount(days, each), decay, "valid") for each in (weights * margins, weights)
    )
    return sums / totals
