"""Elections that meet conditions where a third candidate is in contention.

The margins are drawn first, within the bounds that the conditions need. The third candidates' log odds are
then drawn unit by unit, each above or below the leading party's bar as its condition asks (the GHK simulator
again), and weighted by the chance of that side.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr, softmax

from ballotcast.election.arrays import Bools, Floats, Ints
from ballotcast.election.electorate import Electorate
from ballotcast.election.states import NATION
from ballotcast.simulation.bounds import Bounds
from ballotcast.simulation.conditional.sampler import conditional_draws
from ballotcast.simulation.conditional.truncated import truncated_draws
from ballotcast.simulation.conditional.weights import (
    ENOUGH_EFFECTIVE,
    check_effective,
    kish,
    normalised,
    resample,
)
from ballotcast.simulation.conditions import SIDES, WINNER, Condition
from ballotcast.simulation.elections import OTHER, Elections, Margins
from ballotcast.simulation.outlook import UNNAMED, Outlook, Third
from ballotcast.simulation.thirds import Contention, bars, in_reach, mean_shares

_MOST_PASSES = 4
_SURPRISE_SD = 0.1


@dataclass(frozen=True, eq=False)
class Sample:
    """Equally weighted elections that meet some conditions."""

    elections: Elections
    third_shares: Floats
    """(thirds, units) mean percents of all votes."""
    effective: float
    """How many independent draws they are worth."""
    win_error: float
    """The standard error of the share that the Democrat wins."""


def winners_by_unit(conditions: Sequence[Condition], electorate: Electorate) -> dict[int, str]:
    """Return the stated winner of each unit that has one. A third candidate's name holds over "other"."""
    stated = (each for each in conditions if each.winner and each.subject not in (WINNER, NATION))
    in_order = sorted(stated, key=lambda each: each.winner != OTHER)
    return {electorate.index[each.subject]: each.winner for each in in_order}


def with_surprises(outlook: Outlook, winners: Mapping[int, str]) -> Outlook:
    """Make a toss-up of each unit that is given to a third candidate whom the Outlook gave no chance there.

    Such a win is local: it says nothing of the other units.
    """
    thirds, zeros = list(outlook.thirds), np.zeros(len(outlook.electorate.units))
    leads = np.abs(outlook.electorate.averaging @ outlook.centre)
    for unit, winner in sorted(winners.items()):
        fitting = [each for each in thirds if winner in (OTHER, each.name)]
        if winner in SIDES or any(in_reach(each)[unit] for each in fitting):
            continue
        if not fitting:
            thirds += (fitting := [Third(UNNAMED, zeros, zeros, zeros + _SURPRISE_SD)])
        best, here = max(fitting, key=lambda each: each.odds[unit]), np.arange(len(zeros)) == unit
        thirds[thirds.index(best)] = replace(
            best,
            odds=np.where(here, 0.5 + leads[unit] / 200, best.odds),
            shared_sd=np.where(here, 0, best.shared_sd),
            own_sd=np.where(here, _SURPRISE_SD, best.own_sd),
        )
    return replace(outlook, thirds=tuple(thirds))


def sample(
    outlook: Outlook, conditions: Sequence[Condition], bounds: Bounds, seed: int, count: int
) -> Sample:
    """Raises `InputError` if the conditions are too far-fetched to be sampled soundly."""
    two_party, shares = replace(outlook, electorate=bounds.electorate), mean_shares(outlook)
    contention, names = Contention.of(outlook), outlook.third_names
    if contention is None:
        drawn = conditional_draws(two_party, bounds, seed, count)
        return Sample(
            Elections.of_two_parties(drawn.margins, names), shares, drawn.effective, drawn.win_error
        )

    rng, winners = (
        np.random.Generator(np.random.SFC64([seed, 1])),
        winners_by_unit(conditions, outlook.electorate),
    )
    passes, worth = [], 0.0
    for done in range(_MOST_PASSES):
        drawn = conditional_draws(two_party, bounds, seed + done, max(count, 4 * ENOUGH_EFFECTIVE))
        log_odds, log_weights = _log_odds(rng, contention, drawn.margins, winners, names)
        elections = Elections(drawn.margins, contention.winners(drawn.margins, log_odds), names)
        log_weights[~has_outcome(elections, outlook.electorate, conditions)] = -np.inf
        passes.append((elections.margins, elections.third, log_odds.swapaxes(0, 1), log_weights))
        worth += drawn.effective * kish(normalised(log_weights)) / len(log_weights)
        if worth >= ENOUGH_EFFECTIVE:
            break
    check_effective(worth)
    margins, third, log_odds, log_weights = map(np.concatenate, zip(*passes, strict=True))
    chosen = resample(rng, normalised(log_weights), count)
    elections, odds = Elections(margins, third, names)[chosen], np.exp(log_odds[chosen])

    minor = sum(each.odds for place, each in enumerate(outlook.thirds) if place not in contention.candidates)
    everyone = 1 + odds.sum(axis=1, keepdims=True) + (np.zeros(shares.shape[1]) + minor)[contention.units]
    cells = np.ix_(contention.candidates, contention.units)
    shares[cells] = np.where(shares[cells] > 0, 100 * (odds / everyone).mean(axis=0), 0)
    wins, worth = elections.won_by("dem", outlook.electorate).mean(), min(worth, count)
    return Sample(elections, shares, worth, math.sqrt(wins * (1 - wins) / worth))


def has_outcome(elections: Elections, electorate: Electorate, conditions: Sequence[Condition]) -> Bools:
    """(elections,) True where the election has the winner, the tie or the deadlock that the conditions state."""
    meets = np.ones(len(elections), bool)
    for outcome in (each.winner for each in conditions if each.subject == WINNER):
        if outcome == "tie":
            dem, rep = (elections.carried(party) @ electorate.electoral_votes for party in SIDES)
            meets &= (dem == electorate.tie) & (dem + rep == electorate.total)
        elif outcome == "none":
            meets &= ~np.any([elections.won_by(party, electorate) for party in (*SIDES, OTHER)], axis=0)
        else:
            meets &= elections.won_by(outcome, electorate)
    return meets


def _log_odds(
    rng: np.random.Generator,
    contention: Contention,
    margins: Margins,
    winners: Mapping[int, str],
    names: Sequence[str],
) -> tuple[Floats, Floats]:
    """Return (candidates, elections, units) log odds that give the units their winners, and the log weights."""
    wanted = [winners.get(unit, "") for unit in contention.units.tolist()]
    # The third candidates' wins say the most, so they are drawn first. The open units come last.
    order: Ints = np.argsort([2 if not each else int(each in SIDES) for each in wanted], kind="stable")
    roots = np.linalg.cholesky(contention.covariances[:, order][:, :, order])
    steps, log_weights = rng.standard_normal((len(roots), len(order), len(margins))), np.zeros(len(margins))
    for place, column in enumerate(order[: np.count_nonzero(wanted)].tolist()):
        centres = contention.log_odds[:, [column]] + (roots[:, [place], :place] @ steps[:, :place])[:, 0]
        sds = roots[:, place, [place]]
        to_beat = bars(margins[:, contention.units[column]]).astype(np.float64)
        first = np.full(len(margins), -1)
        if wanted[column] not in SIDES:
            allowed = np.array([wanted[column] in (OTHER, names[each]) for each in contention.candidates])
            log_chances = np.where(allowed[:, None], log_ndtr((centres - to_beat) / sds), -np.inf)
            odds_on, rows = softmax(log_chances, axis=0), np.arange(len(margins))
            first = (odds_on.cumsum(axis=0)[:-1] <= rng.random(len(margins))).sum(axis=0)
            centre, sd = centres[first, rows], sds[first, 0]
            step, log_mass = truncated_draws(rng, (to_beat - centre) / sd, np.full(len(rows), np.inf))
            steps[first, place, rows], to_beat = step, centre + sd * step
            log_weights += log_mass - np.log(odds_on[first, rows])
        for candidate, (centre, sd) in enumerate(zip(centres, sds, strict=True)):
            behind = first != candidate
            ceilings = ((to_beat - centre) / sd)[behind]
            steps[candidate, place, behind], log_mass = truncated_draws(
                rng, np.full(len(ceilings), -np.inf), ceilings
            )
            log_weights[behind] += log_mass
    return contention.log_odds[:, None] + (roots[:, order.argsort()] @ steps).swapaxes(1, 2), log_weights
