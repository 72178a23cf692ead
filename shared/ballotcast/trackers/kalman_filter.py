"""A Kalman filter that reads polls in the order of their release, so that no day sees a later one.

    share = level(area, day) + house(pollster, day) + population + sponsor + error

Each area's level is a random walk. House effects fade toward zero, and the other two effects are constant.
Answers that every poll offers together, such as approve and disapprove, share one covariance matrix.
What is reported is the level as the typical pollster would find it, with part of the area's own pollsters' leans.
"""

from dataclasses import dataclass, replace

import numpy as np

from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.trackers.blend import Blend
from ballotcast.trackers.constants import Constants
from ballotcast.trackers.question import QuestionPolls
from ballotcast.trackers.surprises import Shifts, outlier_variances, relative_variances
from ballotcast.trackers.weights import flood_credits, poll_activities, poll_variances

_UNKNOWN_VARIANCE = 1e6
_POLLS_AT_ONCE = 64
_FADING_DAYS = 7
"""House effects fade a week at a time, since that step touches the whole covariance matrix."""


@dataclass(frozen=True, eq=False)
class Filtered:
    areas: Ints
    """(u,) the areas that have polls, in rising order."""
    levels: Floats
    """(days, u, answers) each day's estimate from the polls that were public by then."""
    variances: Floats
    """(days, u) for a share near 50%."""
    house: Floats
    """(n, answers) the lean that is taken out of each poll, as it is estimated on the last day."""
    population: Floats
    sponsor: Floats
    weights: Floats
    """(n,) each poll's part in its area's level on the last day. An area's weights sum to 1."""
    tide: Floats
    """(days, answers) how far the states' levels have moved together."""


def filter_polls(
    polls: QuestionPolls,
    values: Floats,
    days: range,
    walk: float,
    constants: Constants,
    *,
    matchups: Ints | None = None,
    tide_variances: Floats | None = None,
) -> Filtered:
    """Follows `values` (n, answers), which are the polls' shares or their gaps from the national line.

    With `matchups` (n,), the polls are of one place, and each matchup has a level as if it were an area.
    With `tide_variances` (days,), the states' levels also share a walk, which has that variance by each day.
    """
    credit = flood_credits(polls, constants.flood_days)
    activities = poll_activities(polls, credit, constants)
    if matchups is not None:
        polls = replace(polls, area=matchups)
        credit = flood_credits(polls, constants.flood_days)
    variances = poll_variances(polls, credit, constants)
    areas, places, prior, houses = _layout(polls, constants)
    area_of, levels = places[:, 0], np.arange(len(areas))
    mean, covariance = np.zeros((len(prior), values.shape[1])), np.diag(prior)
    shifts, scales = Shifts(polls, constants), relative_variances(polls.shares)
    blend, shifted = Blend(area_of, places[:, 1] - houses.start, activities), np.zeros(len(areas))
    release_days, firsts = np.unique(polls.public, return_index=True)
    means = np.zeros((len(release_days), len(areas), values.shape[1]))
    spreads = np.zeros((len(release_days), len(areas)))
    tides = np.zeros((len(release_days), values.shape[1]))
    sharing = np.append(levels[areas != INDEX[NATION]], len(prior) - 1)
    before, bounds = int(release_days[0]), [*firsts.tolist(), len(polls)]

    for step, day in enumerate(release_days.tolist()):
        covariance[levels, levels] += walk**2 * (day - before)
        if tide_variances is not None:
            added = tide_variances[day - days.start] - tide_variances[before - days.start]
            covariance[np.ix_(sharing, sharing)] += added
        if weeks := day // _FADING_DAYS - before // _FADING_DAYS:
            _fade(mean, covariance, houses, weeks * _FADING_DAYS, constants)
        before = day
        for first in range(bounds[step], bounds[step + 1], _POLLS_AT_ONCE):
            rows = slice(first, min(first + _POLLS_AT_ONCE, bounds[step + 1]))
            at = places[rows]
            misses = values[rows] - mean[at].sum(axis=1)
            scaled = misses / np.sqrt(scales[rows])
            shared, expected = _projected(covariance, at, variances[rows])
            if found := shifts.among(rows, scaled, expected.diagonal()):
                for row, variance in found:
                    covariance[area_of[row], area_of[row]] += variance
                    shifted[area_of[row]] += variance
                shared, expected = _projected(covariance, at, variances[rows])
            # One survey's matchups must not vouch for each other, so a poll is judged within its own.
            judged = expected if matchups is None else expected * np.equal.outer(at[:, 0], at[:, 0])
            inverse = np.asarray(np.linalg.inv(judged), np.float64)
            extra = outlier_variances(scaled, judged, inverse, constants.tail_freedom)
            if extra.any() or matchups is not None:
                inverse[:] = np.linalg.inv(expected + np.diag(extra))
            gain = inverse @ shared
            mean += gain.T @ misses
            covariance -= shared.T @ gain
            blend.add(rows, walk**2 * (day - days.start) + shifted, variances[rows] + extra)
        if weeks:  # rounding would otherwise make the matrix ever less symmetric
            covariance = (covariance + covariance.T) / 2
        leaning = constants.house_removed * blend.typical + (1 - constants.house_removed) * blend.pollsters
        means[step] = mean[: len(areas)] + leaning @ mean[houses]
        spreads[step], tides[step] = covariance.diagonal()[: len(areas)], mean[-1]

    latest = np.maximum(np.searchsorted(release_days, days, side="right") - 1, 0)
    quiet_days = np.maximum(np.array(days) - release_days[latest], 0)
    return Filtered(
        areas,
        means[latest],
        spreads[latest] + walk**2 * quiet_days[:, None],
        house=constants.house_removed * (mean[places[:, 1]] - blend.typical @ mean[houses]),
        population=mean[places[:, 2]],
        sponsor=mean[places[:, 3]],
        weights=blend.weights(days[-1] - polls.public, constants.daily_step),
        tide=tides[latest],
    )


def _layout(polls: QuestionPolls, constants: Constants) -> tuple[Ints, Ints, Floats, slice]:
    """Returns the areas, each poll's four places in the state, its prior variances and its house effects.

    The state's last entry is the tide, which no poll measures by itself.
    """
    areas, area = np.unique(polls.area, return_inverse=True)
    pollsters, pollster = np.unique(polls.pollster, return_inverse=True)
    blocks = [np.full(len(areas), _UNKNOWN_VARIANCE), np.full(len(pollsters), constants.house_effect**2)]
    for group in (polls.population, polls.sponsor):  # the first of each is the standard, which has no effect
        blocks.append(np.where(np.arange(group.max() + 1) > 0, constants.group_effect**2, 0))
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    places = np.column_stack([area, pollster, polls.population, polls.sponsor]) + starts
    return areas, places, np.concatenate([*blocks, [0]]), slice(starts[1], starts[2])


def _fade(mean: Floats, covariance: Floats, houses: slice, days: int, constants: Constants) -> None:
    kept = 0.5 ** (days / constants.house_half_life_days)
    mean[houses] *= kept
    covariance[houses] *= kept
    covariance[:, houses] *= kept
    own = np.arange(houses.start, houses.stop)
    covariance[own, own] += constants.house_effect**2 * (1 - kept**2)


def _projected(covariance: Floats, places: Ints, variances: Floats) -> tuple[Floats, Floats]:
    """Returns the covariance of k polls with the state (k, d), and with one another (k, k)."""
    shared = covariance[places].sum(axis=1)
    return shared, shared[:, places].sum(axis=2) + np.diag(variances)
