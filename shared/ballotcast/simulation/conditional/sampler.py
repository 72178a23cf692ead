"""Weighted draws that meet the conditions, what they are worth, and an even-weighted sample of them."""

import math
from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Bools, Floats
from ballotcast.simulation.bounds import Bounds
from ballotcast.simulation.conditional.sequence import draw_in_sequence
from ballotcast.simulation.conditional.shocks import ShockProposal, apply_shocks, shock_count
from ballotcast.simulation.conditional.weights import (
    ENOUGH_EFFECTIVE,
    check_effective,
    kish,
    normalised,
    resample,
)
from ballotcast.simulation.elections import Margins
from ballotcast.simulation.kernel import Kernel
from ballotcast.simulation.outlook import Outlook

_FEWEST_DRAWS = 20_000
_MOST_DRAWS = 120_000
_CHUNK = 8_500
_PILOT_DRAWS = 2_000
_PILOT_EFFECTIVE = 100
_MOST_PILOTS = 12


@dataclass(frozen=True, eq=False)
class ConditionalDraws:
    margins: Margins
    """Equally weighted, so some are repeats."""
    effective: float
    """How many independent draws they are worth."""
    win_error: float
    """The standard error of the share that the Democrat wins."""


def conditional_draws(outlook: Outlook, bounds: Bounds, seed: int, count: int) -> ConditionalDraws:
    """Raises `InputError` if the conditions are too far-fetched to be sampled soundly."""
    rng = np.random.Generator(np.random.SFC64(seed))
    proposal = _adapt(rng, outlook, bounds)
    areas = len(outlook.electorate.areas)
    margins, log_weights, weights = np.empty((0, areas), np.int16), np.empty(0), np.empty(0)
    # Bounded units are the slow ones to draw, and an answer should take about as long however many there are.
    per_pass = max(count * areas // (areas + len(bounds.areas)), _FEWEST_DRAWS)
    while kish(weights) < ENOUGH_EFFECTIVE and len(weights) < _MOST_DRAWS:
        _, more, more_weights = _weighted_draws(rng, outlook, bounds, proposal, per_pass)
        margins, log_weights = np.vstack([margins, more]), np.append(log_weights, more_weights)
        weights = normalised(log_weights)
    check_effective(kish(weights))

    # Resampling rounds each draw's expected number of copies up or down, which adds to its squared weight.
    fractions = count * weights % 1
    influence = weights**2 + fractions * (1 - fractions) / count**2
    dem_wins = _dem_votes(outlook, margins) >= outlook.electorate.to_win("dem")
    win_error = math.sqrt(influence @ (dem_wins - weights[dem_wins].sum() / weights.sum()) ** 2)
    effective = min(1 / influence.sum(), _worth_for_means(margins, weights, influence), count)
    return ConditionalDraws(margins[resample(rng, weights, count)], effective, win_error)


def _worth_for_means(margins: Margins, weights: Floats, influence: Floats) -> float:
    """The independent draws that would give the least precise mean margin as precisely (the delta method).

    Kish's number flatters a mean whose outlying values are the heavily weighted ones.
    """
    squares = margins.astype(np.float32)
    squares -= weights.astype(np.float32) @ squares
    squares **= 2
    variances, errors = np.array([weights, influence], dtype=np.float32) @ squares
    varies = variances > 1
    return float(np.min(variances[varies] / errors[varies], initial=np.inf))


def _adapt(rng: np.random.Generator, outlook: Outlook, bounds: Bounds) -> ShockProposal:
    """Learn from pilot draws which shocks the conditions call for. The pilots are then thrown away."""
    proposal = ShockProposal.broad(shock_count(outlook))
    sound_pilots = 0
    for _ in range(_MOST_PILOTS if shock_count(outlook) else 0):
        scores, _, log_weights = _weighted_draws(rng, outlook, bounds, proposal, _PILOT_DRAWS)
        # Where a few draws hold all the weight, flatten it, and so go only part of the way toward them.
        for power in 0.7 ** np.arange(40):
            weights = normalised(power * log_weights)
            if kish(weights) >= min(_PILOT_EFFECTIVE, np.isfinite(log_weights).sum() / 2):
                break
        if kish(weights) > 5:
            proposal = ShockProposal.fitted(scores, weights)
        sound_pilots += power == 1
        if sound_pilots == 2:
            break
    return proposal


def _weighted_draws(
    rng: np.random.Generator, outlook: Outlook, bounds: Bounds, proposal: ShockProposal, count: int
) -> tuple[Floats, Margins, Floats]:
    """The shocks' scores, the margins and the log weights. A draw that breaks a condition has no weight."""
    kernel = Kernel(outlook)
    scores, log_weights = proposal.draw(rng, count)
    if len(scores):  # like elections go together, since each chunk has one guide
        order = scores[0].argsort()
        scores, log_weights = scores[:, order], log_weights[order]
    chunks = []
    for chunk in np.array_split(np.arange(count), math.ceil(count / _CHUNK)):
        values, normal_part = draw_in_sequence(rng, outlook, bounds, *apply_shocks(outlook, scores[:, chunk]))
        chunks.append(kernel.margins(values.astype(np.float32, order="C")))
        log_weights[chunk] += np.where(within_bounds(outlook, bounds, chunks[-1]), normal_part, -np.inf)
    return scores, np.concatenate(chunks), log_weights


def within_bounds(outlook: Outlook, bounds: Bounds, margins: Margins) -> Bools:
    """Judged on the rounded margins, which are what is counted."""
    low, high = (np.round(100 * end.clip(-100, 100)).astype(np.int16) for end in (bounds.low, bounds.high))
    meets = ((margins >= low) & (margins < high)).all(axis=1)
    if bounds.dem_votes:
        totals = _dem_votes(outlook, margins)
        meets &= (totals >= bounds.dem_votes.start) & (totals < bounds.dem_votes.stop)
    return np.asarray(meets)


def _dem_votes(outlook: Outlook, margins: Margins) -> Floats:
    return np.asarray((margins[:, :-1] >= 0) @ outlook.electorate.electoral_votes.astype(np.float32))
