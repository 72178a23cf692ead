"""Simulated elections, and who wins each.

Margins are whole hundredths of a point, rounded down, so the Democrat leads in a unit at 0 or more and no
draw is ever level. All arithmetic on them is in integers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ballotcast.election.arrays import Bools, Ints
from ballotcast.election.electorate import Electorate

LANDSLIDE = 10_000
"""A margin of 100 points, in hundredths."""
OTHER = "other"
"""The party of every third candidate."""

Margins: TypeAlias = NDArray[np.int16]
"""(elections, areas) in the order of `Electorate.areas`."""


@dataclass(frozen=True, eq=False)
class Elections:
    margins: Margins
    third: NDArray[np.int8]
    """(elections, units) 0 where the leading party carries the unit, and n where the nth of `candidates` does."""
    candidates: tuple[str, ...] = ()
    """The third candidates' names."""

    @classmethod
    def of_two_parties(cls, margins: Margins, candidates: tuple[str, ...] = ()) -> Self:
        """Return elections in which no third candidate carries a unit."""
        return cls(margins, np.zeros((len(margins), margins.shape[1] - 1), np.int8), candidates)

    def __len__(self) -> int:
        return len(self.margins)

    def __getitem__(self, rows: slice | Ints | Bools) -> Self:
        return type(self)(self.margins[rows], self.third[rows], self.candidates)

    def leads(self, party: str) -> Margins:
        """(elections, units) a party's own margins. It has the lowest where a third candidate carries the unit."""
        # Complementing the bits turns a margin that was rounded down into the other party's, also rounded down.
        leads = self.margins[:, :-1] if party == "dem" else ~self.margins[:, :-1]
        return np.where(self.third, np.int16(-LANDSLIDE), leads)

    def carried(self, party: str) -> Bools:
        """(elections, units) True where "dem", "rep" or "other" carries the unit."""
        return self.third > 0 if party == OTHER else self.leads(party) >= 0

    def won_by(self, party: str, electorate: Electorate) -> Bools:
        """(elections,) True where "dem", "rep" or any one third candidate wins the whole election."""
        if party == OTHER:
            return np.asarray((self.third_votes(electorate) >= electorate.to_win(OTHER)).any(axis=0))
        return np.asarray(self.carried(party) @ electorate.electoral_votes >= electorate.to_win(party))

    def third_votes(self, electorate: Electorate) -> Ints:
        """(candidates, elections) each third candidate's electoral votes."""
        places = np.arange(1, len(self.candidates) + 1)
        return np.asarray((self.third == places[:, None, None]) @ electorate.electoral_votes)


def joined(parts: Sequence[Elections]) -> Elections:
    margins, third = np.vstack([each.margins for each in parts]), np.vstack([each.third for each in parts])
    return Elections(margins, third, parts[0].candidates)


def decide(margins: Margins, electorate: Electorate, party: str = "dem") -> NDArray[np.integer]:
    """Return (elections, 2) the votes of the party whose leads these are and the deciding unit, with no thirds.

    The deciding unit gives the winner the last vote that it needs when the units are lined up by margin. If neither
    party wins, it is the closer of the two units that would have done so.
    """
    units, total = len(electorate.units), electorate.total
    # Where no unit can decide, as when the seats not up have settled it, the nearest end of the line-up stands in.
    own_need, rival_need = (
        min(max(electorate.to_win(each), 1), total) for each in (party, "rep" if party == "dem" else "dem")
    )
    # Sorting margin, unit and votes packed in one integer is several times as fast as an argsort and a gather.
    tag_bits = max(15, units.bit_length() + int(electorate.electoral_votes.max()).bit_length())
    vote_bits, count = tag_bits - units.bit_length(), np.min_scalar_type(-max(total, units) - 1)
    lineup: NDArray[np.signedinteger] = margins[:, :units].astype(np.int32 if tag_bits <= 17 else np.int64)
    lineup <<= tag_bits
    lineup |= (np.arange(units) << vote_bits | electorate.electoral_votes).astype(lineup.dtype)
    lineup.sort(axis=1)
    by_rank = np.ascontiguousarray(lineup.T)  # the rival's best first

    votes = (by_rank & 2**vote_bits - 1).astype(count)
    own_votes = (votes * (by_rank >= 0)).sum(axis=0, dtype=count)
    for rank in range(1, units):  # far faster than cumsum, which works along one election at a time
        votes[rank] += votes[rank - 1]
    elections = np.arange(len(margins))
    for_rival = by_rank[(votes < rival_need).sum(axis=0, dtype=count), elections]
    for_own = by_rank[(votes <= total - own_need).sum(axis=0, dtype=count), elections]
    neither = (own_votes < own_need) & (total - own_votes < rival_need)
    use_own = np.where(neither, np.abs(for_own) < np.abs(for_rival), own_votes >= own_need)
    deciding = (np.where(use_own, for_own, for_rival) & 2**tag_bits - 1) >> vote_bits
    return np.column_stack([own_votes, deciding])
