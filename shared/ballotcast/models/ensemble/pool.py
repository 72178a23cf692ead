"""The ensemble's centre, given its evidence and its parameters for one horizon.

pool   = sum over members of weight * centre
centre = pool + (1 - (pool / 100)^2) * sum over adjustments of size * signal
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.units import DRAWN
from ballotcast.models.ensemble.evidence import Evidence
from ballotcast.simulation.outlook import Part

MEMBERS = ("three-leg", "fundamentals", "hybrid", "bayesian", "four-index", "search-trends")
ADJUSTMENTS = (
    "safe states",
    "undecided voters",
    "last result, where polls are few",
    "last result, where polls are many",
    "trend in lean",
    "last polling miss",
)
SAFE_LEAN = 30.0
"""Points of lean at which a unit is safe, and the signals that grow with lean level off."""
LARGE_GAP = 15.0
"""Where the other signals level off, so that one odd state cannot set a size or be moved far by it."""


@dataclass(frozen=True)
class Parameters:
    days_left: int
    log_weights: tuple[float, ...]
    """In the order of `MEMBERS`."""
    sizes: tuple[float, ...]
    """In the order of `ADJUSTMENTS`."""
    national_sd: float
    shared_sd: float
    """For a well-polled swing state, as is `own_sd`."""
    own_sd: float
    unpolled_factor: float
    """Multiplies those two where there is no poll."""
    safe_shared_factor: float
    """Multiplies `shared_sd` for every `SAFE_LEAN` points of lean."""
    safe_own_factor: float
    incumbent_factor: float
    """Multiplies the states' errors when the president is running, since the map then changes less."""
    state_scale: float
    """Multiplies all of a unit's error beyond the common one."""

    @property
    def vector(self) -> Floats:
        """Give the parameters as one unbounded vector, for fitting and interpolation."""
        _, log_weights, sizes, *spreads = astuple(self)
        return np.concatenate([log_weights, sizes, np.log(spreads)])

    @classmethod
    def from_vector(cls, days_left: int, vector: Floats) -> "Parameters":
        log_weights, sizes, log_spreads = np.split(vector, [len(MEMBERS), len(MEMBERS) + len(ADJUSTMENTS)])
        return cls(days_left, tuple(log_weights), tuple(sizes), *np.exp(log_spreads))


def parameters_at(horizons: Sequence[Parameters], days_left: int) -> Parameters:
    """Interpolated in the square root of the days left, and held beyond the farthest horizon."""
    roots = np.sqrt([horizon.days_left for horizon in horizons])
    columns = np.transpose([horizon.vector for horizon in horizons])
    return Parameters.from_vector(
        days_left, np.array([np.interp(np.sqrt(days_left), roots, column) for column in columns])
    )


def member_weights(evidence: Evidence, parameters: Parameters) -> Floats:
    """For the members that ran: exp(log weight) / (1 + z^2), rescaled to sum to 1.

    z is a member's distance from the median national margin, in national standard deviations. The log weights
    are learnt mostly from differences between states, so they are no guard against a wild national figure.
    """
    national = np.array(list(evidence.centres.values())) @ evidence.voter_shares
    strayed = (national - np.median(national)) / parameters.national_sd
    learnt = np.exp([parameters.log_weights[MEMBERS.index(name)] for name in evidence.centres])
    weights = learnt / (1 + np.square(strayed))
    return np.asarray(weights / weights.sum())


def pool_and_adjustments(evidence: Evidence, parameters: Parameters) -> tuple[Floats, Floats]:
    """The weighted mean of the members (drawn,), and the points that each adjustment adds (6, drawn)."""
    pool = member_weights(evidence, parameters) @ np.array(list(evidence.centres.values()))
    lean = gap = np.zeros(len(DRAWN))
    if evidence.lean is not None:
        lean = _level_off(evidence.lean, SAFE_LEAN)
        gap = _level_off(evidence.lean - (pool - evidence.voter_shares @ pool), LARGE_GAP)
    signals = np.array(
        [
            lean,
            lean * evidence.extra_undecided,
            gap * (1 - evidence.polled),
            gap * evidence.polled,
            _level_off(evidence.lean_change, LARGE_GAP),
            _level_off(evidence.last_poll_miss, LARGE_GAP) * evidence.polled,
        ]
    )
    # A few elections say nothing about which way the nation will miss, so no adjustment moves it.
    room = 1 - np.square(pool / 100)
    movable = evidence.voter_shares * room
    signals -= (signals @ movable / movable.sum())[:, None]
    return pool, np.array(parameters.sizes)[:, None] * signals * room


def parts(evidence: Evidence, parameters: Parameters) -> tuple[Part, ...]:
    ones = np.ones(len(DRAWN))
    weights = member_weights(evidence, parameters)
    members = zip(evidence.centres.items(), weights, strict=True)
    adjustments = zip(ADJUSTMENTS, pool_and_adjustments(evidence, parameters)[1], strict=True)
    return (
        *(Part(name, centre, weight * ones) for (name, centre), weight in members),
        *(Part(name, points, ones) for name, points in adjustments if points.any()),
    )


def _level_off(points: Floats, limit: float) -> Floats:
    return limit * np.tanh(points / limit)
