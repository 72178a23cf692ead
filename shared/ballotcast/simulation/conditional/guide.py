"""A normal stand-in for the conditions, which lets each unit's draw allow for the conditions still to come.

Expectation propagation (Minka; for bounds, Cunningham, Hennig and Lacoste-Julien) replaces each condition
with a noisy observation that has the same effect on the mean and the variance. The guide only steers. The
weights correct for it, so a poor one costs effective simulations and nothing else.
"""

from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.simulation.bounds import Bounds
from ballotcast.simulation.conditional.rows import Rows, linearise
from ballotcast.simulation.conditional.truncated import truncated_moments
from ballotcast.simulation.outlook import Outlook

_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 40
_STEP = 0.6
"""All rows are updated at once, and full steps would overshoot."""
_SETTLED = 0.02
"""Standard deviations that the mean may still move in a round."""
_CLOSED_FIRMNESS, _OPEN_FIRMNESS = 0.5, 0.15
"""The part of a precision that is kept, with the mean unchanged. A full one would starve the tail that a
bound leaves open, and the rare draw there would take a huge weight. With none kept this is exponential
tilting, as in Botev's method."""
_FAINTEST = 1e-12


@dataclass(frozen=True, eq=False)
class Guide:
    """`slopes @ values` is observed at `targets`, with normal errors of variance `1 / precisions`."""

    slopes: Floats
    """(rows, drawn)"""
    targets: Floats
    precisions: Floats


def fit_guide(outlook: Outlook, bounds: Bounds, location: Floats, covariance: Floats) -> Guide:
    """For (drawn,) values that would be Normal(location, covariance) without the conditions."""
    mean, spread = location, covariance
    rows = linearise(outlook, bounds, mean, spread)
    guide = Guide(rows.slopes, rows.slopes @ mean, np.full(len(rows.slopes), _FAINTEST))
    for done in range(1, _MOST_ROUNDS + 1):
        matched = _match_moments(guide, rows, mean, spread)
        # Rows that are not linear turn as the mean moves. Each keeps its target's distance from the mean.
        rows = linearise(outlook, bounds, mean, spread)
        guide = Guide(rows.slopes, matched.targets + (rows.slopes - guide.slopes) @ mean, matched.precisions)
        previous, (mean, spread) = mean, _observe(guide, location, covariance)
        moves = np.abs(mean - previous) / np.sqrt(spread.diagonal())
        if done >= _FEWEST_ROUNDS and moves.max() < _SETTLED:
            break
    centres = guide.slopes @ mean
    closed = np.isfinite(rows.high - rows.low) & (rows.noise_variances == 0)
    firmness = np.where(closed, _CLOSED_FIRMNESS, _OPEN_FIRMNESS)
    return Guide(guide.slopes, centres + (guide.targets - centres) / firmness, firmness * guide.precisions)


def _match_moments(guide: Guide, rows: Rows, mean: Floats, spread: Floats) -> Guide:
    """A step toward the observations that each move their row as its bounds do, given all the others."""
    variances, pulls = (guide.slopes @ spread * guide.slopes).sum(axis=1), guide.precisions * guide.targets
    # The cavity is what the other observations say of a row.
    cavity = variances / np.maximum(1 - guide.precisions * variances, 1e-9)
    centre = cavity * (guide.slopes @ mean / variances - pulls)
    sd = np.sqrt(cavity + rows.noise_variances)
    shift, left = truncated_moments((rows.low - centre) / sd, (rows.high - centre) / sd)
    matched = np.maximum((1 - left) / (rows.noise_variances + left * cavity), _FAINTEST)
    precisions = guide.precisions + _STEP * (matched - guide.precisions)
    pulls += _STEP * (matched * centre + shift / sd * (1 + matched * cavity) - pulls)
    return Guide(guide.slopes, pulls / precisions, precisions)


def _observe(guide: Guide, location: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The mean and the covariance after the guide's observations."""
    roots = np.sqrt(guide.precisions)
    reach = roots[:, None] * guide.slopes @ covariance
    gain = np.linalg.solve(np.eye(len(roots)) + reach @ guide.slopes.T * roots, reach).T
    return location + gain @ (roots * (guide.targets - guide.slopes @ location)), covariance - gain @ reach
