"""The three-leg model's errors: a base for the whole country, and six adjustments for each unit."""

import numpy as np

from ballotcast.averages.common import onto_districts
from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.election.units import DISTRICTS, DRAWN, INDEX, PRESIDENTIAL_PLACES
from ballotcast.fundamentals.lean import Lean
from ballotcast.fundamentals.similarity import IN_STATE
from ballotcast.models.three_leg.averages import ScoredPolls
from ballotcast.models.three_leg.constants import ThreeLegConfig
from ballotcast.models.three_leg.legs import Projection, saturation
from ballotcast.snapshot import Snapshot

DISTRICT_ALONE = 0.1
"""Without it, districts that lack their own demography would move exactly as one."""


def base_error(snapshot: Snapshot, config: ThreeLegConfig, polls: ScoredPolls) -> float:
    """The logarithm falls fast over the last ten days, and is 0 with one day left."""
    error = config.final_error + config.error_per_log_day * np.log(max(snapshot.days_left, 1))
    national = polls.margins[:, INDEX[NATION]]
    if (known := national[np.isfinite(national)]).size:
        error += config.error_per_lead * max(abs(known[0]) - config.usual_lead, 0)
        error += config.error_per_volatility * known.std()
    if snapshot.cycle.president_is_running(snapshot.as_of):
        error *= config.incumbent_factor
    return float(config.caution * error)


def adjustments(
    config: ThreeLegConfig, today: Projection, earlier: Projection, polls: ScoredPolls, lean: Lean
) -> dict[str, Floats]:
    """(drawn,) points each, before they are scaled for time and capped."""
    # The roots let a unit's first poll count for most, and a poll long out of date pass unnoticed.
    evidence = np.sqrt(saturation(today.poll_score + config.approval_worth * today.approval_score, config))
    heeded = np.sqrt(saturation(today.poll_score, config))
    gap = np.nan_to_num(np.abs(today.polls.margin - today.lean.margin))
    national_undecided = np.nan_to_num(polls.undecided[INDEX[NATION]], nan=config.usual_undecided)
    state_undecided, _ = onto_districts(
        polls.undecided, polls.scores[0], np.zeros_like(lean.margin), PRESIDENTIAL_PLACES
    )
    undecided = heeded * np.nan_to_num(state_undecided) + (1 - heeded) * national_undecided
    extremity = np.abs(lean.margin[: len(DRAWN)]) - config.usual_lean
    return {
        "evidence": (1 - evidence) * config.unpolled_error - evidence * config.well_polled_relief,
        "polls against lean": config.error_per_gap * heeded * (gap - config.usual_gap),
        "undecided": config.error_per_undecided * (undecided - config.usual_undecided),
        "swing": config.error_per_swing * np.abs(today.margin - earlier.margin),
        "extreme lean": config.error_per_lean * extremity.clip(0),
        "district": config.district_error * np.isin(DRAWN, DISTRICTS).astype(float),
    }


def own_draws() -> Floats:
    """(drawn, states + drawn) of unit length. Districts share their state's draw, bar a little that is theirs alone."""
    return np.hstack([np.sqrt(1 - DISTRICT_ALONE) * IN_STATE, np.sqrt(DISTRICT_ALONE) * np.eye(len(DRAWN))])
