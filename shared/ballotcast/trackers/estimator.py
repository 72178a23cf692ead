"""The one estimator behind every tracker.

The national line comes from national polls alone. A state's line is the national line plus the state's gap
from it, so it follows the nation between its own polls. Gaps are estimated from all polls together, so a
pollster's house effect is learned wherever it polls. While many states are being polled, what their gaps do
together is the tide, and every state follows that too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Bools, Floats, Ints
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.trackers.constants import Constants
from ballotcast.trackers.field import days_in_field
from ballotcast.trackers.kalman_filter import Filtered, filter_polls
from ballotcast.trackers.question import QuestionPolls
from ballotcast.trackers.surprises import relative_variances

BAND_DEVIATIONS = 1.96
"""The band is a 95% interval."""
ADJUSTMENTS = ("house", "population", "sponsor", "trend", "ballot")
"""The last is left at zero here, for the general election's tracker to fill."""
_US = INDEX[NATION]
_CATCH_UP_DAYS = 7
"""The national line has taken in a day's fieldwork about this long afterwards."""
_TIDE_STATES, _TIDE_DAYS = 5, 30
"""The tide can be told from single states' movements while this many were polled in this many days."""


@dataclass(frozen=True, eq=False)
class Estimate:
    days: range
    areas: Ints
    """(u,) the areas that have polls, in rising order."""
    shares: Floats
    """(days, u, answers) in percent, and NaN where there is no line."""
    bands: Floats
    """(days, u, answers) the half-width of the band."""
    weights: Floats
    """(n, answers) each poll's part in its area's line on the last day, and NaN for an answer it lacks."""
    adjustments: Floats
    """(n, answers, ADJUSTMENTS) the points that are added to each poll's share on the last day."""

    def showing(self, shares: Floats) -> "Estimate":
        """Returns this estimate with the shares to publish, scaled down on any day when they sum to over 100."""
        shares = np.maximum(shares, 0)
        return replace(self, shares=100 * shares / np.maximum(np.nansum(shares, axis=2, keepdims=True), 100))


def estimate(
    polls: QuestionPolls,
    together: Sequence[Sequence[int]],
    days: range,
    constants: Constants,
    nation: Filtered | None = None,
) -> Estimate:
    """Estimates every answer on every day. Each group in `together` lists answers that polls offer as one.

    Only the first group has a tide. `nation` is its national line, if that was filtered with other matchups'.
    """
    areas, answers = np.unique(polls.area), polls.shares.shape[1]
    shares = np.full((len(days), len(areas), answers), np.nan)
    bands, weights = shares.copy(), np.full((len(polls), answers), np.nan)
    adjustments = np.zeros((len(polls), answers, len(ADJUSTMENTS)))
    for number, group in enumerate(map(np.array, together)):
        offered = ~np.isnan(polls.shares[:, group].sum(axis=1))
        shown = _days_shown(polls, offered, areas, days)
        if not shown.any():
            continue
        asked = polls.only(offered)
        if number:
            part = _estimate_group(asked, group, days, replace(constants, tide_walk=0), None)
        else:
            part = _estimate_group(asked, group, days, constants, nation)
        places = np.searchsorted(areas, part.areas)
        cells = np.ix_(np.arange(len(days)), places, group)
        shares[cells] = _eased(np.where(shown[:, places, None], part.shares, np.nan), constants)
        bands[cells] = np.where(shown[:, places, None], part.bands, np.nan)
        weights[np.ix_(np.flatnonzero(offered), group)] = part.weights
        adjustments[np.ix_(np.flatnonzero(offered), group)] = part.adjustments
    return Estimate(days, areas, shares, bands, weights, adjustments)


def _days_shown(polls: QuestionPolls, offered: Bools, areas: Ints, days: range) -> Bools:
    """Returns (days, u). A candidate who has left the race has no line in a state whose polls are older."""

    def in_field(rows: Bools | slice) -> Bools:
        return days_in_field(offered[rows], polls.public[rows], polls.end[rows], polls.pollster[rows], days)

    by_area = np.column_stack([in_field(polls.area == area) for area in areas])
    return by_area if offered.all() else by_area & in_field(slice(None))[:, None]


def _estimate_group(
    polls: QuestionPolls, group: Ints, days: range, constants: Constants, nation: Filtered | None
) -> Estimate:
    polls = replace(polls, shares=polls.shares[:, group])
    areas, national = np.unique(polls.area), polls.area == _US
    shares, spreads = np.zeros((len(days), len(areas), len(group))), np.zeros((len(days), len(areas)))
    weights, adjustments = np.zeros(len(polls)), np.zeros((len(polls), len(group), len(ADJUSTMENTS)))
    movement, movement_variance = np.zeros((len(days), len(group))), np.zeros(len(days))

    if national.any():
        own = polls.only(national)
        nation = nation or filter_polls(own, own.shares, days, constants.national_walk, constants)
        begun = days_in_field(np.ones(len(own), dtype=bool), own.public, own.end, own.pollster, days)
        movement[begun] = nation.levels[begun, 0] - nation.levels[begun.argmax(), 0]
        movement_variance[begun] = nation.variances[begun, 0]
    if not national.all():
        caught_up = np.minimum(polls.public, (polls.start + polls.end) // 2 + _CATCH_UP_DAYS)
        measured = np.maximum(caught_up - days.start, 0)
        moved = movement[measured]
        tide = _tide(polls, polls.shares - moved, days, constants)
        moved[~national] += tide[measured[~national]]
        movement += tide
        gaps = filter_polls(polls, polls.shares - moved, days, constants.state_walk, constants)
        shares[:], spreads[:] = gaps.levels + movement[:, None], gaps.variances + movement_variance[:, None]
        weights[:], adjustments[:] = gaps.weights, _adjustments(gaps, _eased(movement, constants)[-1] - moved)
    if nation:
        shares[:, -1], spreads[:, -1] = nation.levels[:, 0], nation.variances[:, 0]
        weights[national], adjustments[national] = nation.weights, _adjustments(nation, 0 * nation.house)

    shares = np.clip(shares, 0, 100)
    bands = BAND_DEVIATIONS * constants.band_scale * np.sqrt(spreads[:, :, None] * relative_variances(shares))
    return Estimate(days, areas, shares, bands, np.tile(weights[:, None], len(group)), adjustments)


def _tide(polls: QuestionPolls, gaps: Floats, days: range, constants: Constants) -> Floats:
    """Returns (days, answers) how far the states' polls together have moved away from the national line."""
    released = np.zeros((len(days), _US + 1))
    released[polls.public - days.start, polls.area] = 1
    polled = pd.DataFrame(released[:, :_US]).rolling(_TIDE_DAYS, min_periods=1).max().sum(axis=1)
    variances = np.cumsum(np.where(polled >= _TIDE_STATES, constants.tide_walk**2, 0.0))
    if not variances.any():
        return np.zeros((len(days), gaps.shape[1]))
    return filter_polls(polls, gaps, days, constants.state_walk, constants, tide_variances=variances).tide


def _eased(lines: Floats, constants: Constants) -> Floats:
    """Returns each line's exponentially weighted mean over the days so far, which takes out its daily jitter."""
    means = pd.DataFrame(lines.reshape(len(lines), -1)).ewm(alpha=constants.daily_step).mean().to_numpy()
    return np.where(np.isnan(lines), np.nan, means.reshape(lines.shape))


def _adjustments(filtered: Filtered, trend: Floats) -> Floats:
    return np.stack([-filtered.house, -filtered.population, -filtered.sponsor, trend, 0 * trend], axis=-1)
