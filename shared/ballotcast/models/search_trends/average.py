"""The search-trends model's polling average: a LOESS of margin on date, read at each unit's newest poll.

A local line is at its least steady at the end of the data, which is just where a forecast reads it. So it is
never extended past the newest poll, and its departure from the local mean is damped where polls are few:

    weight  = credit * (1 - (days before the newest poll / window)^3)^3
    average = mean + clip(LOESS - mean, +-most trend) * n / (n + half-trend polls),   n = sum(weight)
"""

from dataclasses import dataclass

import numpy as np

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.common import age_in_days, area_of, area_totals
from ballotcast.election.arrays import Floats
from ballotcast.models.poll_parts import weighted_average
from ballotcast.models.search_trends.constants import LoessRules
from ballotcast.simulation.outlook import PollingAverage
from ballotcast.snapshot import Snapshot

COPIES_PER_POLL = 10


@dataclass(frozen=True, eq=False)
class LoessPolls:
    average: PollingAverage
    """Each poll's adjusted margin includes its unit's trend."""
    fresh_polls: Floats
    """(areas,) what each average is worth, in whole, fresh polls."""


def smooth_polls(snapshot: Snapshot, rules: LoessRules) -> LoessPolls:
    polls = adjusted_polls(snapshot)
    areas, ages = area_of(polls, snapshot.places), age_in_days(polls, snapshot.as_of)
    margins, credit = polls["margin"].to_numpy(), polls["credit"].to_numpy()
    weights, trends = np.zeros((2, len(polls)))
    recent = np.flatnonzero(ages <= rules.oldest_poll)
    newest_first = recent[np.argsort(ages[recent], kind="stable")]
    for area in np.unique(areas[recent]):
        own = newest_first[areas[newest_first] == area]
        weights[own], trends[own] = _smooth(ages[own] - ages[own[0]], margins[own], credit[own], rules)
    return LoessPolls(
        average=weighted_average(areas, margins + trends, weights),
        fresh_polls=area_totals(areas, weights * 0.5 ** (ages / rules.half_worth_age), snapshot.places),
    )


def _smooth(days: Floats, margins: Floats, credit: Floats, rules: LoessRules) -> tuple[Floats, float]:
    """One unit's weights and trend. `days` count back from its newest poll, in order."""
    enough = min(int(np.cumsum(credit).searchsorted(rules.fewest_polls)), len(days) - 1)
    window = max(rules.shortest_window, 1.5 * days[enough])
    inside = days < window
    weights = credit * inside * (1 - (days / window) ** 3) ** 3
    if len(np.unique(days[inside])) < 3:
        return weights, 0.0
    fitted = loess_at_zero(days[inside], margins[inside], credit[inside], window)
    trend = np.clip(fitted - np.average(margins, weights=weights), -rules.most_trend, rules.most_trend)
    return weights, float(trend * weights.sum() / (weights.sum() + rules.half_trend_polls))


def loess_at_zero(days: Floats, margins: Floats, credit: Floats, window: float) -> float:
    """The local line's value at day 0, with tricube weights that reach 0 at `window`."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    # lowess takes no weights, so each poll is repeated in proportion to its credit. It also stretches its
    # window to the farthest point, which then has no weight: one is put at the window's edge for that.
    copies = np.ceil(COPIES_PER_POLL * credit / credit.max()).astype(np.int64)
    x, y = np.append(days.repeat(copies), window), np.append(margins.repeat(copies), 0.0)
    return float(lowess(y, x, frac=1.0, it=0, xvals=np.zeros(1), is_sorted=True)[0])
