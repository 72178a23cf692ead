"""The bounce that a convention gives its party's polls, which does not last until election day."""

from datetime import date

import numpy as np

from ballotcast.averages.common import age_in_days
from ballotcast.election.arrays import Floats
from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import PARTIES
from ballotcast.inputs.selection import CountedPolls

BOUNCE_POINTS = 3.0
"""The margin that a party gains at the peak. This is a stated prior, of the size seen since 2000."""
DAYS_TO_PEAK, DAYS_TO_FADE = 1, 28
"""Both are counted from the convention's last day."""


def expected_bounce(polls: CountedPolls, cycle: Cycle, as_of: date) -> Floats:
    """Return the points of each poll's margin that the conventions are expected to have lent the Democrat.

    A bounce builds through the convention, and then fades in a straight line.
    """
    days = -age_in_days(polls, as_of)
    bounce = np.zeros(len(polls))
    for party, sign in zip(PARTIES, (1, -1), strict=True):
        if convention := cycle.convention(party, as_of):
            start, end = (convention.start - as_of).days, (convention.end - as_of).days
            corners = [start, end + DAYS_TO_PEAK, end + DAYS_TO_FADE]
            bounce += sign * np.interp(days, corners, [0, BOUNCE_POINTS, 0])
    return bounce
