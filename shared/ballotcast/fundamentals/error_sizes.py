"""National, regional and state errors: their sizes from a short record, and the covariance they imply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.fundamentals.similarity import IN_REGION, OWN_CORRELATION, Likeness

PRIOR_ELECTIONS = 3
"""A stated prior for an error's size counts as much as this many elections."""


@dataclass(frozen=True)
class ErrorSizes:
    """Standard deviations, on the scale of the model that holds them."""

    national: float
    regional: float
    state: float

    def updated(self, elections: Sequence["ErrorSizes"]) -> Self:
        """Take these sizes as a prior, and update them with the sizes seen in some elections."""
        return type(self)(
            shrunk_sd([each.national**2 for each in elections], self.national),
            shrunk_sd([each.regional**2 for each in elections], self.regional),
            shrunk_sd([each.state**2 for each in elections], self.state),
        )

    def covariance(self, state_correlation: Floats) -> Floats:
        """(drawn, drawn)"""
        regional = self.regional**2 * IN_REGION @ IN_REGION.T
        return self.national**2 + regional + self.state**2 * state_correlation


def shrunk_sd(
    squared_errors: Sequence[float], prior_sd: float, prior_elections: int = PRIOR_ELECTIONS
) -> float:
    """The root mean square of one error from each election, and of so many more at the prior's size."""
    return float(np.sqrt(np.mean([*squared_errors, *[prior_sd**2] * prior_elections])))


def sizes_in_election(errors: Floats, noise_variance: float = 0.0) -> ErrorSizes:
    """Split one election's (drawn,) errors, NaN where unknown, by a one-way analysis of variance.

    `noise_variance` is the part of a unit's error that comes from measuring it, and is left out.
    """
    known = np.isfinite(errors)
    values, members = errors[known], IN_REGION[known][:, IN_REGION[known].any(axis=0)]
    counts = members.sum(axis=0)
    means = values @ members / counts
    within = np.square(values - members @ means).sum() / (len(values) - len(counts))
    regional = means.var(ddof=1) - within * np.mean(1 / counts)
    sds = np.sqrt(np.clip([values.mean() ** 2, regional, within - noise_variance], 0, None))
    return ErrorSizes(*sds.tolist())


def state_correlation(likeness: Likeness, alike_share: float) -> Floats:
    """(drawn, drawn) positive definite. `alike_share` of a state's error is shared with states that resemble it."""
    return alike_share * likeness.correlation + (1 - alike_share) * OWN_CORRELATION
