"""The nation's expected margin, for a model that adds lean to it, whether or not the nation is polled.

    prior    = a share of the last election's margin
    fallback = the polled states' margins minus their leans, shrunk toward the prior
    polled   = the national average, shrunk toward the fallback
    margin   = prior + foresight * (polled - prior)

With a few recent national polls the shrinkage is slight. As they age or vanish, the fallback takes over by
degrees, and brings an error of its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ballotcast.averages.doubts import corroboration
from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.election.units import DRAWN, INDEX
from ballotcast.fundamentals.lean import LEAN_WEIGHTS, Lean, estimate_lean
from ballotcast.models.constants import Positive, Share, ShareSchedule, Size, Weights, scheduled
from ballotcast.models.model import Config, Estimator
from ballotcast.simulation.outlook import Factors


class NationRules(Config, frozen=True):
    carry_over: Share = 0.5
    """The part of the last election's margin that is expected to last."""
    prior_in_states: Positive = 1.0
    """The prior counts as this many well-polled states."""
    fallback_in_polls: Positive = 0.2
    """The fallback counts as this many good, fresh national polls."""
    prior_sd: Size = 5.0
    """Points of national error added when there is no poll at all."""
    states_sd: Size = 2.0
    """And when the states' polls stand in for the nation's."""
    foresight: ShareSchedule = ((200, 1.0), (400, 0.6), (1400, 0.2))
    """The share of the polls' distance from the prior that is expected to last until election day."""


@dataclass(frozen=True)
class Nation:
    margin: float
    unpolled: float
    """From 0 to 1: the part of `margin` that comes from no poll, national or state."""
    from_national_polls: float
    """The part that comes from the national average."""
    fallback_sd: float
    missing: tuple[str, ...]

    @property
    def fallback_error(self) -> Factors:
        return Factors("lack of national polls", np.full((len(DRAWN), 1), self.fallback_sd))


def expected_nation(
    averages: Floats, fresh_polls: Floats, lean: Lean, rules: NationRules, days_left: int
) -> Nation:
    """`averages` (areas,) is NaN where unpolled, and `fresh_polls` is its worth in good, fresh polls."""
    nation = INDEX[NATION]
    # No state counts for more than one, so that a much-polled state does not speak for the country.
    states = corroboration(fresh_polls) * fresh_polls[:nation] / (1 + fresh_polls[:nation])
    implied = np.nan_to_num(averages - lean.margin)
    prior = rules.carry_over * lean.last_national_margin
    evidence = states.sum() + rules.prior_in_states
    fallback = (states @ implied[:nation] + rules.prior_in_states * prior) / evidence
    prior_share = rules.prior_in_states / evidence
    fallback_share = rules.fallback_in_polls / (rules.fallback_in_polls + fresh_polls[nation])
    polled = fallback_share * fallback + (1 - fallback_share) * implied[nation]

    missing: tuple[str, ...] = ()
    if fallback_share > 0.5:
        source = "the last election" if prior_share > 0.5 else "the state polls"
        lack = "recent national polls" if fresh_polls[nation] else "national polls"
        missing = (f"{lack}: the national margin rests on {source}, with a wider error",)
    foresight = scheduled(rules.foresight, days_left)
    unpolled = 1 - foresight * (1 - fallback_share * prior_share)
    from_states = foresight * fallback_share * (1 - prior_share)
    return Nation(
        margin=float(prior + foresight * (polled - prior)),
        unpolled=float(unpolled),
        from_national_polls=float(foresight * (1 - fallback_share)),
        fallback_sd=float(np.sqrt(unpolled * rules.prior_sd**2 + from_states * rules.states_sd**2)),
        missing=missing,
    )


class LeanConfig(Config, frozen=True):
    nation: NationRules = NationRules()
    lean_weights: Weights = LEAN_WEIGHTS


LEAN: Estimator[Any, Lean] = Estimator(
    "lean", "fundamentals", lambda snapshot, config: estimate_lean(snapshot, config.lean_weights), Lean
)
