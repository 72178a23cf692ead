"""A party's remaining paths to a majority, read from simulated elections.

A path is a set of uncalled units that brings a majority, and has none to spare. Late in the night the likeliest
are found by a full search. Earlier there are too many, so they are taken from the party's simulated wins.
"""

import heapq
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np

from ballotcast.election.arrays import Bools, Ints
from ballotcast.election.electorate import Electorate
from ballotcast.simulation.elections import Elections, Margins
from ballotcast.v1.report_pb2 import Paths

MOST_PATHS = 10
"""Apart from these, every unit that would win the election by itself is a path."""
NEARLY_ALL = 0.98
_MOST_WINS = 5_000
_FEWEST_WINS = 200
_SHORTLIST = 200
_MOST_STEPS = 4_000

Route: TypeAlias = frozenset[int]
"""Positions among the uncalled units."""


def paths_to_majority(
    drawn: Elections, electorate: Electorate, party: str, called: Collection[str], lost: Collection[str]
) -> Paths:
    """Return a party's paths, given the units called for it and those out of its reach.

    It has none if it has won, or cannot. `called_votes` leaves out the seats that are not up.
    """
    codes, votes = electorate.units, electorate.electoral_votes
    paths = Paths(party=party, called_votes=sum(electorate.contest(code).votes for code in called))
    uncalled = np.flatnonzero([code not in called and code not in lost for code in codes])
    needed = electorate.to_win(party) - paths.called_votes
    if not 0 < needed <= votes[uncalled].sum():
        return paths

    leads = drawn.leads(party)[:, uncalled]
    wins = _wins(leads, votes[uncalled], needed)
    by_need = np.lexsort([leads.sum(axis=0), np.count_nonzero(wins, axis=0)])[::-1]
    units, wins, record = uncalled[by_need], wins[:, by_need], _Record(leads[:, by_need])
    alone = [Route([int(unit)]) for unit in np.flatnonzero(votes[units] >= needed)]
    # At least one unit is left for the paths to name, however safe the win.
    safe = (wins.mean(axis=0) >= NEARLY_ALL) & (votes[units].cumsum() < needed) & (not alone)

    found = _searched(record, votes[units].tolist(), needed) or _sampled(wins, safe, votes[units], needed)
    likeliest = sorted(dict.fromkeys([*found, *alone]), key=record.rank, reverse=True)
    routes = [route for place, route in enumerate(likeliest) if place < MOST_PATHS or route in alone]
    assumed = Route(np.flatnonzero(safe).tolist()).intersection(*routes) if len(routes) > 1 else Route()
    paths.assumed.extend(sorted(codes[units[unit]] for unit in assumed))
    for route in routes:
        named = [codes[units[unit]] for unit in sorted(route - assumed)]
        paths.paths.add(units=named, probability=record.rank(route)[0] / len(leads))
    return paths


class _Record:
    """For each unit, the elections in which the party carries it, as the bits of one number."""

    def __init__(self, leads: Margins) -> None:
        self.carried = [int.from_bytes(np.packbits(column >= 0).tobytes()) for column in leads.T]
        self.mean_leads: list[float] = leads.mean(axis=0).tolist()

    def rank(self, route: Route) -> tuple[int, float]:
        """Count the elections that have the whole route. The mean lead in its hardest unit breaks a tie."""
        elections = -1
        for unit in route:
            elections &= self.carried[unit]
        return elections.bit_count(), min(self.mean_leads[unit] for unit in route)


def _searched(record: _Record, votes: Sequence[int], needed: int) -> list[Route]:
    """Find the likeliest routes of all, or none if that would take too long.

    Units are added from the largest down, so a route has none to spare when it first has enough. Adding a unit never
    raises a rank, so a start that ranks below the routes in hand is given up.
    """
    order = sorted(range(len(votes)), key=lambda unit: -votes[unit])
    still_open = np.cumsum([votes[unit] for unit in reversed(order)])[::-1].tolist()
    best: list[tuple[tuple[int, float], tuple[int, ...]]] = []
    starts: list[tuple[tuple[int, ...], int, int, int, float]] = [((), 0, needed, -1, np.inf)]
    for _ in range(_MOST_STEPS):
        if not starts:
            return [Route(route) for _, route in sorted(best, reverse=True)]
        route, place, lacking, elections, hardest = starts.pop()
        if place == len(order) or still_open[place] < lacking:
            continue
        starts.append((route, place + 1, lacking, elections, hardest))
        unit = order[place]
        elections, hardest = elections & record.carried[unit], min(hardest, record.mean_leads[unit])
        rank = elections.bit_count(), hardest
        if len(best) == MOST_PATHS and rank <= best[0][0]:
            continue
        if votes[unit] < lacking:
            starts.append(((*route, unit), place + 1, lacking - votes[unit], elections, hardest))
        else:
            (heapq.heappush if len(best) < MOST_PATHS else heapq.heappushpop)(best, (rank, (*route, unit)))
    return []


def _sampled(wins: Bools, safe: Bools, votes: Ints, needed: int) -> list[Route]:
    """Give the commonest routes among the party's wins. All of them count on the `safe` units."""
    routes = _without_spares(wins | safe, votes, needed, np.flatnonzero(~safe))
    # Each route's bits are packed into one value, since comparing whole rows is several times as slow.
    packed = np.ascontiguousarray(np.packbits(routes[:, ::-1], axis=1))
    _, firsts, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
    commonest = firsts[np.argsort(-counts, kind="stable")[:_SHORTLIST]]
    return [Route(np.flatnonzero(routes[row]).tolist()) for row in commonest]


def _wins(leads: Margins, votes: Ints, needed: int) -> Bools:
    """Return the units carried in each of a party's wins. With too few, the nearest misses are swung into wins."""
    totals = np.where(leads >= 0, votes, 0).sum(axis=1)
    (won,) = np.nonzero(totals >= needed)
    if len(won) >= _FEWEST_WINS:
        return leads[won[:: 1 + len(won) // _MOST_WINS]] >= 0
    nearest = leads[np.lexsort([-leads.mean(axis=1), -totals])[:_FEWEST_WINS]]
    lineup = np.argsort(-nearest, axis=1)
    rows = np.arange(len(nearest))
    tipping = lineup[rows, (votes[lineup].cumsum(axis=1) < needed).sum(axis=1)]
    return np.asarray(nearest >= np.minimum(nearest[rows, tipping], 0)[:, None])


def _without_spares(wins: Bools, votes: Ints, needed: int, optional: Ints) -> Bools:
    """Drop from each win the optional units that it can do without, the least likely first."""
    routes, spare = wins.copy(), wins @ votes - needed
    for unit in optional[::-1]:
        dropped = routes[:, unit] & (spare >= votes[unit])
        routes[dropped, unit] = False
        spare -= dropped * votes[unit]
    return routes
