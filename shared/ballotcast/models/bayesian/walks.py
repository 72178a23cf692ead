"""The random walks of opinion, which run backward from 0 on election day."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ballotcast.averages.doubts import INTRODUCTION_DAYS, newcomers
from ballotcast.election.arrays import Floats, Ints
from ballotcast.fundamentals.logits import POINTS_PER_LOGIT
from ballotcast.models.bayesian.constants import PollSettings
from ballotcast.snapshot import Snapshot

NATIONAL_STEP_DAYS, STATE_STEP_DAYS = 3, 21
NATIONAL_STEP_GROWTH, STATE_STEP_GROWTH = 0.015, 0.5
"""Far from the election a step lasts this share of the days left, which bounds the size of the state."""


class Scales(NamedTuple):
    """This campaign's movement so far, as multiples of the settings."""

    national_step: float
    state_step: float


@dataclass(frozen=True, eq=False)
class Walk:
    knots: Floats
    """Days left, rising from 0."""
    step_days: int
    step_sd: float
    days_left: int
    added: Floats | float = 0.0
    """Variance that each move has beyond its steps."""

    def variances(self, scale: float) -> Floats:
        """Of the move from each knot to the next. Only the past is scaled: calm promises no calm to come."""
        to_come = np.diff(np.minimum(self.knots, self.days_left))
        days = to_come + scale**2 * (np.diff(self.knots) - to_come)
        return np.asarray(days * self.step_sd**2 / self.step_days + self.added)

    def precision(self, scale: float) -> Floats:
        """Give the precision matrix of the walk at every knot but the first."""
        steps = 1 / self.variances(scale)
        moves = np.eye(len(steps)) - np.eye(len(steps), k=-1)
        return np.asarray(moves.T @ (steps[:, None] * moves))

    def between(self, days_left: Floats) -> tuple[Ints, Floats]:
        """(n, 2) the knots either side of each day, not counting the one at 0, and their weights."""
        place = np.interp(days_left, self.knots, np.arange(len(self.knots)))
        nearer = np.minimum(place.astype(np.int64), len(self.knots) - 2)
        weights = np.column_stack([(nearer + 1 - place) * (nearer > 0), place - nearer])
        return np.column_stack([np.maximum(nearer - 1, 0), nearer]), weights


def _knots(longest: float, step_days: int, growth: float) -> Floats:
    """They are counted back from election day, so that they stay put as the campaign goes on."""
    knots = [0, step_days]
    while knots[-1] < longest:
        knots.append(knots[-1] + max(step_days, int(growth * knots[-1])))
    return np.array(knots, float)


def campaign_walks(snapshot: Snapshot, settings: PollSettings, longest: float) -> tuple[Walk, Walk]:
    """Return the nation's walk and the states', back to `longest` days before the election."""
    knots = _knots(longest, NATIONAL_STEP_DAYS, NATIONAL_STEP_GROWTH)
    national = Walk(
        knots, NATIONAL_STEP_DAYS, settings.national_step, snapshot.days_left, _nominations(snapshot, knots)
    )
    knots = _knots(longest, STATE_STEP_DAYS, STATE_STEP_GROWTH)
    return national, Walk(knots, STATE_STEP_DAYS, settings.state_step, snapshot.days_left)


def _nominations(snapshot: Snapshot, knots: Floats) -> Floats:
    """Return the variance of each move from voters' meeting a nominee, which for an unknown one is all to come."""
    variances = np.zeros(len(knots))
    for newcomer in newcomers(snapshot):
        first, last = snapshot.days_left, 0
        if newcomer.since is not None:
            first = (snapshot.cycle.election_day - newcomer.since).days
            last = max(first - INTRODUCTION_DAYS, 0)
        variances += np.interp(knots, [last, max(first, 1)], [0, (newcomer.sd / POINTS_PER_LOGIT) ** 2])
    return np.diff(variances)
