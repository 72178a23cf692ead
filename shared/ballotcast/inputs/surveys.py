"""Which rows come from the same interviews: versions of a survey, and overlapping waves."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ballotcast.election.arrays import Floats, Ints
from ballotcast.inputs.ids import ID_LENGTH
from ballotcast.inputs.kinds import PollRows

COPY_DAYS = 2
"""Two sources may date one poll this far apart."""


def numbered(poll_id: str, sample_number: int) -> str:
    """A pollster's second sample in one unit on the same dates gets `-2`."""
    return poll_id if sample_number == 1 else f"{poll_id}-{sample_number}"


def day_numbers(days: "pd.Series[pd.Timestamp]") -> Ints:
    return days.to_numpy("datetime64[D]").astype(np.int64)


def group_numbers(*columns: ArrayLike) -> Ints:
    """(n,) equal for rows that agree in every column, and rising with the columns' values."""
    numbers = np.zeros(1, np.int64)
    for column in columns:
        codes, values = pd.factorize(np.asarray(column), sort=True, use_na_sentinel=False)
        numbers = np.unique(numbers * len(values) + codes, return_inverse=True)[1]
    return numbers


def first_of_each(groups: Ints, *preferences: ArrayLike) -> Ints:
    """(n,) the position of the first row of each row's group, in order of the preferences, lowest first."""
    order = np.lexsort((*map(np.asarray, reversed(preferences)), groups))
    found, first = np.unique(groups[order], return_index=True)
    return order[first][np.searchsorted(found, groups)]


def series_numbers(polls: PollRows, pollsters: Ints) -> Ints:
    """Equal for one pollster's polls of one unit, apart from its further samples on the same dates."""
    further = np.array([poll_id[ID_LENGTH:] for poll_id in polls["poll_id"].tolist()], dtype=object)
    return group_numbers(pollsters, polls["unit"], further)


def fresh_shares(series: Ints, start: Ints, end: Ints, sizes: Floats) -> Floats:
    """(n,) the share of each wave's interviews that no newer wave of its series holds.

    A wave has r = size / days interviews a day. On a day that newer waves cover with at most m a day, it adds
    max(r - m, 0). So the newest wave counts whole, and each day's interviews count once.
    """
    newest_first = np.lexsort((-sizes, start, -end, series))
    days = (end - start + 1)[newest_first]
    wave = np.repeat(newest_first, days)
    day = start[wave] + np.arange(len(wave)) - np.repeat(np.cumsum(days) - days, days)
    rate = np.repeat(sizes[newest_first] / days, days)
    slot = series[wave] * 2**20 + day
    covered = (
        pd.Series(rate).groupby(slot, sort=False).cummax().groupby(slot, sort=False).shift(fill_value=0.0)
    )
    fresh = np.maximum(1 - covered.to_numpy() / rate, 0)
    return np.bincount(wave, fresh, len(sizes)) / (end - start + 1)
