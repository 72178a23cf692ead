"""Three reasons to doubt what the polls say of the nation: too few of them, undecided voters, new nominees."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.common import area_of, area_totals, fresh_credit
from ballotcast.election.arrays import Floats
from ballotcast.election.parties import PARTIES
from ballotcast.snapshot import Snapshot

HALF_CORROBORATED_STATES = 4.0
"""One poll in each of this many states, or one national poll, says half of what it otherwise would."""
BREADTH_HALF_LIFE_DAYS = 180

USUAL_UNDECIDED = ((0, 130, 400), (7.0, 11.0, 14.0))
"""Days left, and the percent that is usually for neither candidate then."""
UNDECIDED_HALF_LIFE_DAYS = 21
UNDECIDED_VARIANCE_SHARE = 1 / 3
"""In a usual year, this share of the polls' squared error comes from how those voters break."""

NOMINEE_SD = 4.0
"""Points of national margin by which a nominee may come to differ from the polls taken before he or she was one."""
REPLACEMENT_SD = 6.0
"""The same for one who replaces another, and so has been through no primaries."""
INTRODUCTION_DAYS, HALF_KNOWN_POLLS = 21, 10.0


def corroboration(worth: Floats) -> float:
    """Return how far polls of this worth in each area, with the nation last, speak for the nation, from 0 to 1.

    One poll cannot be told from an outlier, and one state's swing cannot be told from that state's own drift.
    So each further area adds more than another poll of the same one.
    """
    roots = np.sqrt(worth)
    breadth = roots[:-1].sum() + HALF_CORROBORATED_STATES * roots[-1]
    return float(breadth**2 / (breadth**2 + HALF_CORROBORATED_STATES**2))


def race_corroboration(snapshot: Snapshot) -> float:
    """Return the `corroboration` of all of a Snapshot's polls."""
    polls, places = adjusted_polls(snapshot), snapshot.places
    worth = fresh_credit(polls, snapshot.as_of, BREADTH_HALF_LIFE_DAYS)
    return corroboration(area_totals(area_of(polls, places), worth, places))


def undecided_factor(snapshot: Snapshot) -> float:
    """Return what multiplies the polls' error for the share that is for neither candidate. Usually it is 1."""
    polls = adjusted_polls(snapshot)
    weights = fresh_credit(polls, snapshot.as_of, UNDECIDED_HALF_LIFE_DAYS)
    # A firm counts once, or one that polls every state would set the figure alone.
    firms = pd.factorize(polls["pollster"])[0]
    weights = weights / np.maximum(np.bincount(firms, weights), 1)[firms]
    ratios = polls["undecided"].to_numpy() / np.interp(snapshot.days_left, *USUAL_UNDECIDED)
    ratio = (weights @ ratios + HALF_KNOWN_POLLS) / (weights.sum() + HALF_KNOWN_POLLS)
    return float(np.sqrt(1 + UNDECIDED_VARIANCE_SHARE * (ratio**2 - 1)))


@dataclass(frozen=True)
class Newcomer:
    """A party's nominee, unless that is the sitting president, whom voters know already."""

    since: date | None
    """None while the party has no nominee."""
    sd: float


def newcomers(snapshot: Snapshot) -> list[Newcomer]:
    cycle, found = snapshot.cycle, []
    for party in PARTIES:
        ticket = cycle.ticket(party, snapshot.as_of)
        if ticket is None:
            found.append(Newcomer(None, NOMINEE_SD))
        elif ticket.nominee != cycle.president:
            since = min(each.since for each in cycle.tickets if each.nominee == ticket.nominee)
            replaces = any(each.party == party and each.nominee != ticket.nominee for each in cycle.tickets)
            found.append(Newcomer(since, REPLACEMENT_SD if replaces else NOMINEE_SD))
    return found


def nominee_sd(snapshot: Snapshot) -> float:
    """Return the points of national error for nominees who are unknown, or new and as yet little polled."""
    polls, variance = adjusted_polls(snapshot), 0.0
    for newcomer in newcomers(snapshot):
        known = 0.0
        if newcomer.since is not None:
            count = polls["credit"][polls["start_date"] >= pd.Timestamp(newcomer.since)].sum()
            introduced = min((snapshot.as_of - newcomer.since).days / INTRODUCTION_DAYS, 1)
            known = introduced * count**2 / (count**2 + HALF_KNOWN_POLLS**2)
        variance += (1 - known) * newcomer.sd**2
    return float(np.sqrt(variance))
