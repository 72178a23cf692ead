"""Importance weights: what weighted draws are worth, and an evenly weighted sample of them."""

import numpy as np

from ballotcast.election.arrays import Floats, Ints
from ballotcast.errors import InputError, Reason

ENOUGH_EFFECTIVE = 2_000
_FEWEST_EFFECTIVE = 250
"""Below this the weights rest on so few draws that their own count cannot be trusted."""


def check_effective(effective: float) -> None:
    if effective < _FEWEST_EFFECTIVE:
        raise InputError(
            "these conditions are too unlikely together to be simulated: drop or widen one of them",
            reason=Reason.IMPOSSIBLE_SCENARIO,
            field="given",
        )


def resample(rng: np.random.Generator, weights: Floats, count: int) -> Ints:
    """Systematically: each draw is chosen its expected number of times, to within one."""
    cumulative = weights.cumsum()
    marks = (np.arange(count) + rng.random()) / count * cumulative[-1]
    return np.asarray(np.searchsorted(cumulative, marks, side="right"))


def normalised(log_weights: Floats) -> Floats:
    """Weights that sum to 1, or all zero if no draw has any."""
    if not np.isfinite(log_weights.max()):
        return np.zeros(len(log_weights))
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def kish(weights: Floats) -> float:
    """Kish's effective sample size."""
    return float(1 / (weights @ weights)) if weights.any() else 0.0
