"""How far the last three weeks' state polling averages have missed, and the shape of those misses.

miss[year, state] = mean of its polls - result = shared[year] + own[year, state]
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gamma

from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.error_sizes import shrunk_sd

PRIOR_ELECTIONS = 2
FEWEST_MISSES = 30
"""For fitting a shape."""
WEIBULL_SHAPES = (2.0, 10.0)


@dataclass(frozen=True)
class PollingError:
    """Shapes describe the result minus the polls, in points for the Democrat."""

    shared_sd: float
    own_sd: float
    beta: tuple[float, float]
    weibull: float


PRIOR = PollingError(shared_sd=3.0, own_sd=3.5, beta=(6.0, 6.0), weibull=3.6)
"""Its shapes are symmetric, and close to the normal."""


def fit_polling_error(past: Past) -> PollingError:
    """The sizes are root mean squares over elections, with two more elections at the prior's.

    The shared miss is measured from 0, not from its own mean: polls are not expected to favour a party again.
    """
    polls = past.poll_errors()
    polls = polls[polls["unit"] != NATION]
    misses = (polls["actual_margin"] - polls["margin"]).groupby([polls["year"], polls["unit"]]).mean()
    if len(misses) < FEWEST_MISSES:
        return PRIOR
    by_year = misses.groupby("year")
    return PollingError(
        shared_sd=shrunk_sd((by_year.mean() ** 2).tolist(), PRIOR.shared_sd, PRIOR_ELECTIONS),
        own_sd=shrunk_sd(by_year.var().dropna().tolist(), PRIOR.own_sd, PRIOR_ELECTIONS),
        beta=fit_beta(misses.to_numpy()),
        weibull=fit_weibull(misses.to_numpy()),
    )


def fit_beta(values: Floats) -> tuple[float, float]:
    """By maximum likelihood, on a support one standard deviation wider than the values at each end."""
    from scipy import stats

    low, high = values.min() - values.std(), values.max() + values.std()
    a, b, _, _ = stats.beta.fit(values, floc=low, fscale=high - low)
    return float(a), float(b)


def fit_weibull(values: Floats) -> float:
    """The shape that has the values' skewness. With a free origin the likelihood need have no maximum."""
    from scipy import stats

    shapes = np.linspace(*WEIBULL_SHAPES, 161)[::-1]
    first, second, third = gamma(1 + np.array([[1], [2], [3]]) / shapes)
    skewness = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    return float(np.interp(stats.skew(values), skewness, shapes))


POLLING_ERROR = Fit("polling-error", PollingError, fit_polling_error)
