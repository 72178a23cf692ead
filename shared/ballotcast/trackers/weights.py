"""How far each poll is trusted before it is compared with the others."""

from collections import defaultdict

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.inputs.pollsters import UNGRADED_SCORE
from ballotcast.inputs.selection import SPONSORED_CREDIT
from ballotcast.inputs.surveys import group_numbers
from ballotcast.trackers.constants import Constants
from ballotcast.trackers.question import QuestionPolls

_VARIANCE_OF_ONE_ANSWER = 50.0**2
_MOST_HALVINGS = 30
_FEWEST_DAYS = 0.5
"""A poll whose days were all spoken for still counts a little."""
_STATE_ACTIVITY = 1 / 50
"""Polling every state is as much activity as polling the nation."""


def poll_variances(polls: QuestionPolls, credit: Floats, constants: Constants) -> Floats:
    """Returns (n,) the variance of each poll's share, whose inverse is its weight. `credit` is `flood_credits`.

    variance = (2500 / size + poll_error^2) / (quality x timeliness x sponsorship x credit)
    """
    quality = 2 ** ((polls.score - UNGRADED_SCORE) / constants.score_doubling)
    days_late = polls.public - (polls.start + polls.end) / 2
    timeliness = 0.5 ** np.minimum(days_late / constants.late_half_life_days, _MOST_HALVINGS)
    sponsorship = np.where(polls.sponsor > 0, SPONSORED_CREDIT, 1)
    trust = quality * timeliness * sponsorship * credit
    variances: Floats = (_VARIANCE_OF_ONE_ANSWER / polls.size + constants.poll_error**2) / trust
    return variances


def poll_activities(polls: QuestionPolls, credit: Floats, constants: Constants) -> Floats:
    """Returns (n,) what each poll adds to its pollster's part in the typical pollster. Only ratios matter.

    Raising newer polls has the effect of fading older ones.
    """
    newness = 2 ** ((polls.public - polls.public[0]) / constants.activity_half_life_days)
    activities: Floats = credit * newness * np.where(polls.area == INDEX[NATION], 1, _STATE_ACTIVITY)
    return activities


def flood_credits(polls: QuestionPolls, flood_days: int) -> Floats:
    """Returns (n,) the part of a whole poll that each is worth beside its pollster's others of the same place.

    A poll speaks for the `flood_days` up to its end, or for its fieldwork if that is longer. It is worth the share
    of those days for which none of its pollster's earlier releases spoke. So a pollster gains the weight of one
    poll in `flood_days`, however often it publishes, and a later poll never changes a credit.
    """
    # Of polls that come out together the newest is taken first, and those with the same end share a credit.
    batches = group_numbers(polls.pollster, polls.area, polls.public, -polls.end)
    _, rows, batch, sizes = np.unique(batches, return_index=True, return_inverse=True, return_counts=True)
    first_days = np.minimum(polls.start, polls.end - flood_days + 1)
    spans = zip(
        *(each[rows].tolist() for each in (polls.pollster, polls.area, first_days, polls.end)), strict=True
    )
    spoken: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    worth = []
    for pollster, area, first, last in spans:
        days, span = spoken[pollster, area], range(first, last + 1)
        before = len(days)
        days.update(span)
        worth.append(max(len(days) - before, _FEWEST_DAYS) / len(span))
    shared: Floats = (np.array(worth) / sizes)[batch]
    return shared
