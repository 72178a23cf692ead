"""The part of an Outlook's error that is not normal: the shared scale, and factors of other families.

Each is written as a function of a standard normal score, so that one proposal on the scores serves all
families. Given the scores, what is left of the error is normal.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from ballotcast.election.arrays import Floats
from ballotcast.simulation.outlook import Family, Outlook

_SCORES = np.linspace(-20, 20, 2001)
_BELOW, _ABOVE = special.ndtr(_SCORES), special.ndtr(-_SCORES)
_WIDEST = 1e4
"""Standard deviations. Any unit is at 100 points long before."""
_WIDE_SHARE = 0.1


@lru_cache(maxsize=32)
def _quantiles(family: Family, shape: tuple[float, ...]) -> Floats:
    """At each of `_SCORES`, with mean 0 and variance 1 as in `noise.py`."""
    match family, shape:
        case "student_t", (df,):
            distance = -special.stdtrit(df, np.minimum(_BELOW, _ABOVE)) * math.sqrt((df - 2) / df)
            values = np.sign(_SCORES) * np.minimum(np.abs(distance), _WIDEST)
        case "logistic", ():
            values = np.log(_BELOW / _ABOVE) * math.sqrt(3) / math.pi
        case "beta", (a, b):
            shares = np.where(
                _SCORES < 0, special.betaincinv(a, b, _BELOW), 1 - special.betaincinv(b, a, _ABOVE)
            )
            values = (shares - a / (a + b)) * (a + b) * math.sqrt((a + b + 1) / (a * b))
        case "weibull", (k,):
            mean = math.gamma(1 + 1 / k)
            values = ((-special.log_ndtr(-_SCORES)) ** (1 / k) - mean) / math.sqrt(
                math.gamma(1 + 2 / k) - mean**2
            )
        case _:
            raise ValueError(f"no {family} distribution has the shape {shape}")
    return np.asarray(values)


@lru_cache(maxsize=32)
def _scales(df: float) -> Floats:
    """sqrt((df - 2) / chi2(df)) at each of `_SCORES`."""
    halves = np.where(_SCORES < 0, special.gammainccinv(df / 2, _BELOW), special.gammaincinv(df / 2, _ABOVE))
    return np.asarray(np.minimum(np.sqrt((df - 2) / (2 * halves)), _WIDEST))


def shock_count(outlook: Outlook) -> int:
    others = (each.loadings.shape[1] for each in outlook.factors if each.family != "normal")
    return sum(others) + bool(outlook.tail_df)


def apply_shocks(outlook: Outlook, scores: Floats) -> tuple[Floats, Floats]:
    """From (shocks, n) scores to (n,) scales, and the (drawn, n) centres of the normal error."""
    rows = iter(scores)
    scale = (
        np.interp(next(rows), _SCORES, _scales(outlook.tail_df))
        if outlook.tail_df
        else np.ones(scores.shape[1])
    )
    location = np.broadcast_to(outlook.location[:, None], (len(outlook.location), len(scale)))
    for each in outlook.factors:
        if each.family != "normal":
            draws = [
                np.interp(next(rows), _SCORES, _quantiles(each.family, each.shape)) for _ in each.loadings.T
            ]
            location = location + each.loadings @ (scale * np.array(draws))
    return scale, location


@dataclass(frozen=True, eq=False)
class ShockProposal:
    """A normal distribution of scores, mixed with a wider one that keeps every weight bounded."""

    mean: Floats
    """(shocks,)"""
    axes: Floats
    """(shocks, shocks) orthonormal columns."""
    variances: Floats
    """(shocks,) along the axes."""

    @classmethod
    def broad(cls, shocks: int) -> Self:
        """A start from which to look for the shocks that conditions call for."""
        return cls(np.zeros(shocks), np.eye(shocks), np.full(shocks, 1 + 3 / math.sqrt(max(shocks, 1))))

    @classmethod
    def fitted(cls, scores: Floats, weights: Floats) -> Self:
        """A step of the cross-entropy method: the moments of (shocks, n) scores with weights summing to 1."""
        mean = scores @ weights
        deviations = scores - mean[:, None]
        variances, axes = np.linalg.eigh(deviations * weights @ deviations.T)
        # Sampling alone spreads the variances this far around 1 (Marchenko and Pastur), so those stay at 1.
        noise = math.sqrt(len(scores) * (weights @ weights))
        variances = variances.clip(min=1e-4)
        return cls(mean, axes, np.where(np.abs(np.sqrt(variances) - 1) < noise, 1, 1.2 * variances))

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """(shocks, count) scores, and the log of each one's true density over its density here."""
        narrow = self.variances[:, None]
        wide = 2 * narrow + 1
        along = rng.standard_normal((len(self.mean), count))
        along *= np.sqrt(np.where(rng.random(count) < _WIDE_SHARE, wide, narrow))
        scores = self.mean[:, None] + self.axes @ along
        log_narrow, log_wide = (-(along**2 / each + np.log(each)).sum(axis=0) / 2 for each in (narrow, wide))
        log_here = np.logaddexp(math.log1p(-_WIDE_SHARE) + log_narrow, math.log(_WIDE_SHARE) + log_wide)
        return scores, -(scores**2).sum(axis=0) / 2 - log_here
