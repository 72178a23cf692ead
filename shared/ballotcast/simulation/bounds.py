"""What conditions imply by arithmetic alone: contradictions, and the units that they decide."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from ballotcast.election.arrays import Bools, Floats, Ints
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.election.states import NATION
from ballotcast.errors import InputError, Reason
from ballotcast.simulation.conditions import SIDES, WINNER, Condition
from ballotcast.simulation.totals import ConflictError, dem_totals, left_to_the_parties, why_not

_SLIVER = 1e-9
"""Points. A range narrower than this is empty but for rounding."""
_MOST_NAMED = 8

_Ways: TypeAlias = dict[tuple[str, ...], int]
"""The Democrat's votes from a contest and its parts, for each possible list of their winners."""


@dataclass(frozen=True, eq=False)
class Bounds:
    """The elections with `low <= margin < high` in every area, and a Democratic total in `dem_votes`."""

    low: Floats
    """(areas,) points; -inf where there is no bound."""
    high: Floats
    dem_votes: range | None
    """None if the margins' bounds leave nothing more to ask of the total."""
    electorate: Electorate
    """The map of that total: units that the conditions give to third candidates have no votes."""

    @property
    def areas(self) -> Ints:
        """The places of the areas that have a bound."""
        return np.flatnonzero((self.low > -100) | (self.high < 100))

    @property
    def decided(self) -> Bools:
        """(units,) True where the bounds leave only one party in the lead."""
        return ((self.low >= 0) | (self.high <= 0))[:-1]


def settle(conditions: Sequence[Condition], electorate: Electorate, upsets: bool = False) -> Bounds:
    """Return the conditions' bounds, or raise `InputError` with a smallest set of them that cannot all hold.

    `upsets` says that a third candidate may carry units that the conditions leave open. The bounds are then
    necessary, but not enough.
    """
    try:
        return _bounds(conditions, electorate, upsets)
    except ConflictError as conflict:
        culprits, reason = list(conditions), str(conflict)
    for condition in reversed(conditions):
        others = [each for each in culprits if each is not condition]
        try:
            _bounds(others, electorate, upsets)
        except ConflictError as conflict:
            culprits, reason = others, str(conflict)
    names = [each.text for each in sorted(culprits, key=lambda each: each.subject not in (WINNER, NATION))]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    fault = (
        f"{', '.join(names[:-1])} and {names[-1]} contradict each other"
        if names[1:]
        else f"{names[0]} cannot hold"
    )
    raise InputError(f"{fault}: {reason}", reason=Reason.IMPOSSIBLE_SCENARIO, field="given")


def _bounds(conditions: Sequence[Condition], whole: Electorate, upsets: bool) -> Bounds:
    low, high = np.full(len(whole.areas), -np.inf), np.full(len(whole.areas), np.inf)
    for each in conditions:
        if each.subject != WINNER:
            area = whole.index[each.subject]
            low[area], high[area] = max(low[area], each.low), min(high[area], each.high)
    electorate = left_to_the_parties(conditions, whole)
    dem_votes = dem_totals(
        {each.winner for each in conditions if each.subject == WINNER}, electorate.total, whole, upsets
    )

    wanted = sum(1 << total for total in dem_votes)
    groups = [(each.code, *each.parts) for each in whole.wholes]
    # A unit that the total decides can narrow an average, which can decide another.
    while True:
        least, most = _possible_margins(low, high, electorate)
        ways = {codes: _ways_to_vote(codes, least, most, electorate) for codes in groups}
        totals = _totals(ways.values())
        if not totals & wanted:
            raise ConflictError(why_not(totals, dem_votes, electorate.total, whole))
        bounds = Bounds(low, high, dem_votes if totals & ~wanted else None, electorate)
        already = bounds.decided.sum()
        for code, party in _sure_winners(ways, wanted if bounds.dem_votes else None):
            unit, (start, end) = whole.index[code], SIDES[party]
            low[unit], high[unit] = max(low[unit], start), min(high[unit], end)
        if bounds.decided.sum() == already:
            return bounds


def _sure_winners(ways: Mapping[tuple[str, ...], _Ways], wanted: int | None) -> Iterator[tuple[str, str]]:
    """Yield each unit that goes to one party in every way of reaching a wanted total, with that party."""
    # Groups that offer the same votes leave the same totals elsewhere, so a chamber's seats share one sum.
    elsewhere: dict[tuple[int, ...], int] = {}
    for codes, own in ways.items():
        workable, offer = list(own), tuple(own.values())
        if wanted and len(own) > 1:
            if offer not in elsewhere:
                elsewhere[offer] = _totals(theirs for other, theirs in ways.items() if other != codes)
            workable = [way for way in own if elsewhere[offer] << own[way] & wanted]
        for code, parties in zip(codes, zip(*workable, strict=True), strict=True):
            if len(set(parties)) == 1:
                yield code, parties[0]


def _shares(area: str, electorate: Electorate) -> tuple[int, list[int], Floats]:
    """Return the place of an averaged area, the places of its members, and each one's share of its voters."""
    codes = [each.code for each in electorate.wholes] if area == NATION else electorate.contest(area).parts
    place, members = electorate.index[area], [electorate.index[code] for code in codes]
    return place, members, (electorate.averaging[members] > 0) @ electorate.averaging[place]


def _possible_margins(low: Floats, high: Floats, electorate: Electorate) -> tuple[Floats, Floats]:
    """Return each area's least and most. Averages nest, so one pass up to the nation and one back down is exact."""
    least, most = low.clip(min=-100), high.clip(max=100)
    if empty := [electorate.areas[area] for area in np.flatnonzero(least >= most).tolist()]:
        raise ConflictError(f"no margin in {electorate.names[empty[0]]} meets both")
    averaged = {code: _shares(code, electorate) for code in electorate.areas[len(electorate.drawn) :]}
    for code, (area, members, shares) in averaged.items():
        least[area] = max(least[area], shares @ least[members])
        most[area] = min(most[area], shares @ most[members])
        if most[area] - least[area] < _SLIVER:
            wholes = "states" if electorate.office is Office.PRESIDENT else "races"
            area_name, parts = (
                ("the nation", wholes) if code == NATION else (electorate.names[code], "districts")
            )
            raise ConflictError(f"the margin in {area_name} is the average of its {parts}")
    for area, members, shares in reversed(averaged.values()):
        floors = most[members] - (shares @ most[members] - least[area]) / shares
        ceilings = least[members] + (most[area] - shares @ least[members]) / shares
        least[members], most[members] = (
            np.maximum(least[members], floors),
            np.minimum(most[members], ceilings),
        )
    return least, most


def _ways_to_vote(codes: Sequence[str], least: Floats, most: Floats, electorate: Electorate) -> _Ways:
    """`codes` names a contest and then its parts."""
    units = [electorate.index[code] for code in codes]
    ways = {}
    for parties in product(SIDES, repeat=len(units)):
        starts = [max(least[unit], SIDES[party][0]) for unit, party in zip(units, parties, strict=True)]
        ends = [min(most[unit], SIDES[party][1]) for unit, party in zip(units, parties, strict=True)]
        if len(units) > 1:
            shares = electorate.averaging[units[0], units[1:]]
            starts[0], ends[0] = max(starts[0], shares @ starts[1:]), min(ends[0], shares @ ends[1:])
        if all(end - start >= _SLIVER for start, end in zip(starts, ends, strict=True)):
            won = (unit for unit, party in zip(units, parties, strict=True) if party == "dem")
            ways[parties] = sum(int(electorate.electoral_votes[unit]) for unit in won)
    return ways


def _totals(groups: Iterable[_Ways]) -> int:
    """Return a set of bits, in which bit n is 1 if the groups of contests can give the Democrat n votes."""
    totals = 1
    for ways in groups:
        before, totals = totals, 0
        for votes in ways.values():
            totals |= before << votes
    return totals
