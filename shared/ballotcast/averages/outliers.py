"""Heavy tails for polls: a poll that is far from what the other pollsters imply is discounted.

    poll = lean + the nation's swing + the area's own swing + error

Most polls have their usual error, and a few are wild, with five times as much. A poll's `trust` is its
expected precision under that mixture, as a share of a sound poll's. Several firms that report the same
surprise are unlikely all to be wild, so they restore one another's trust.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ballotcast.averages.common import area_of
from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.electorate import Electorate
from ballotcast.election.states import NATION
from ballotcast.inputs.selection import CountedPolls

WILD_SHARE, WILD_FACTOR = 0.03, 5.0
ORDINARY_SCORE = 2.0
"""A poll within this many standard deviations of what was expected keeps all its weight."""
DISCOUNTED_TRUST = 0.5
"""People are told that a poll was discounted when it keeps no more of its weight than this."""
FIRM_SD = 3.0
"""Points of a poll's error beyond sampling, its firm's lean included."""
NATION_STEPS = ((60, 9.0), (10, 2.0))
"""The nation's swing is found over a long window of days, then a short one. Each adds so many points of doubt."""
AREA_STEP = (30, 6.0)
"""The polls of a poll's own area then have the last word."""
LAST_DOUBT = 2.0
"""Points by which the truth on a poll's own days may differ from the windows' mean."""
UNKNOWN_LEAN_SD = 25.0
WITNESS_DAYS, HALF_RESTORING_FIRMS = 10, 3.0
ELSEWHERE = 1 / 3
"""A firm that found the same surprise in another area counts for this much of one that found it here."""
ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Verdicts:
    expected: Floats
    """The margin that the other pollsters and the last results imply for each poll."""
    trust: Floats
    """It is 1 for an ordinary poll, and about 1 / 25 for one that is surely wild."""


def judge_polls(
    polls: CountedPolls, margins: Floats, days: Floats, lean: Floats | None, places: Electorate
) -> Verdicts:
    """Judge each poll's adjusted margin. `days` dates the polls, and `lean` is by area if it is known."""
    areas, firms = area_of(polls, places), pd.factorize(polls["pollster"])[0]
    credit, nowhere = polls["credit"].to_numpy(), np.zeros_like(areas)
    noise = FIRM_SD**2 + 100**2 / polls["sample_size"].to_numpy()
    base, area_sd = (0.0, UNKNOWN_LEAN_SD) if lean is None else (lean[areas], AREA_STEP[1])
    area_variance = np.where(areas == places.index[NATION], LAST_DOUBT, area_sd) ** 2
    steps: list[tuple[_Others, Floats | float, Floats | float]] = [
        (_Others(nowhere, firms, days, reach, len(places.areas)), sd**2, area_variance)
        for reach, sd in NATION_STEPS
    ]
    steps.append((_Others(areas, firms, days, AREA_STEP[0], len(places.areas)), area_variance, 0.0))

    swings, trust = margins - base, np.ones(len(polls))
    for _ in range(ROUNDS):
        expected, variance = np.zeros((2, len(polls)))
        for others, added, unseen in steps:
            precisions = credit * trust / (noise + unseen)
            before = 1 / (variance + added)
            variance = 1 / (before + others.total(precisions))
            expected = variance * (before * expected + others.total(precisions * swings))
        scores = (swings - expected) / np.sqrt(noise + variance + LAST_DOUBT**2)
        trust = np.minimum(_expected_precision(scores) / _expected_precision(ORDINARY_SCORE), 1)
        trust += (1 - trust) * _restored(scores, areas, firms, days, credit)
    return Verdicts(np.clip(base + expected, -100, 100), trust)


def _expected_precision(scores: Floats | float) -> Floats:
    prior_log_odds = np.log(WILD_SHARE / (1 - WILD_SHARE) / WILD_FACTOR)
    wild = expit(prior_log_odds + scores**2 / 2 * (1 - WILD_FACTOR**-2))
    return np.asarray(1 - wild * (1 - WILD_FACTOR**-2))


def _restored(scores: Floats, areas: Ints, firms: Ints, days: Floats, credit: Floats) -> Floats:
    """Return the share of its lost trust that each poll gets back from firms that were surprised alike."""
    restored = np.zeros(len(scores))
    surprising = np.flatnonzero(np.abs(scores) > ORDINARY_SCORE * 2 / 3)
    surprising = surprising[np.argsort(days[surprising], kind="stable")]
    suspects = np.flatnonzero(np.abs(scores) > ORDINARY_SCORE)
    windows = days[surprising].searchsorted(days[suspects, None] + [-WITNESS_DAYS, WITNESS_DAYS + 0.5])
    for poll, (first, last) in zip(suspects, windows, strict=True):
        near = surprising[first:last]
        # A witness counts fully if its surprise is as large, and not at all if it is two thirds as large.
        alike = np.clip(3 * scores[near] / scores[poll] - 2, 0, 1) * (firms[near] != firms[poll])
        worth = alike * credit[near] * np.where(areas[near] == areas[poll], 1, ELSEWHERE)
        witnesses = np.bincount(firms[near], worth).clip(max=1).sum()
        restored[poll] = witnesses**3 / (witnesses**3 + HALF_RESTORING_FIRMS**3)
    return restored


class _Others:
    """For each poll, the other firms' polls of its group that lie within `reach` days of it."""

    def __init__(self, groups: Ints, firms: Ints, days: Floats, reach: int, area_count: int) -> None:
        span = np.ptp(np.append(days, 0)) + 2 * reach + 1
        pairs, self._windows = firms * area_count + groups, []
        for keys in (groups * span + days, pairs * span + days):
            order = np.argsort(keys, kind="stable")
            ends = keys[order].searchsorted(keys - reach), keys[order].searchsorted(keys + reach, "right")
            self._windows.append((order, *ends))

    def total(self, values: Floats) -> Floats:
        sums = []
        for order, first, last in self._windows:
            running = np.append(0.0, np.cumsum(values[order]))
            sums.append(running[last] - running[first])
        return np.asarray(sums[0] - sums[1])
