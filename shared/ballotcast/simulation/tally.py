"""A Tally: simulated elections as whole-number counts.

Sums of whole numbers are exact, so a Run's total is the same however its batches were shared out and merged.
"""

import math
import zlib
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ballotcast.election.arrays import Ints
from ballotcast.election.electorate import Electorate
from ballotcast.election.parties import PARTIES
from ballotcast.simulation.elections import LANDSLIDE, OTHER, Elections, decide
from ballotcast.simulation.noise import BATCH_SIZE
from ballotcast.v1.forecast_pb2 import Forecast

BIN_WIDTH = 16
"""Hundredths of a point. Quantiles interpolate within a bin, and a power of two makes binning a shift."""
BINS = 2 * LANDSLIDE // BIN_WIDTH
RECOUNT_MARGIN = 50
REP_WINS, NEITHER, DEM_WINS = range(3)


@dataclass(frozen=True, eq=False)
class Tally:
    dem_votes: Ints
    """(total + 1,) elections with each Democratic total of the votes at stake."""
    dem_carries: Ints
    """(3, areas) elections in which the Democrat carries an area, by `REP_WINS`, `NEITHER` and `DEM_WINS`."""
    deciding: Ints
    """(units,) elections that each unit decides."""
    recounts: Ints
    """(1,)"""
    margin_sums: Ints
    """(areas,) hundredths."""
    margin_bins: Ints
    """(areas, BINS) from -100 points to +100."""
    batch_wins: Ints
    """(251,) full batches with each number of Democratic wins. Their spread is the simulation's own error."""
    upset_votes: Ints
    """(2, total + 1) each Democratic and each Republican total, where a third candidate carries any unit."""
    third_carries: Ints
    """(thirds, 3, units) as `dem_carries`, for each third candidate."""
    third_wins: Ints
    """(thirds,) elections in which each has a majority."""

    @classmethod
    def of(cls, elections: Elections, electorate: Electorate) -> Self:
        """Count whole batches, of which only the last may be short."""
        margins, total, areas = elections.margins, electorate.total, len(electorate.areas)
        dem_votes, deciding = decide(margins, electorate).T
        rep_votes, dem_carried = total - dem_votes, margins >= 0
        rows = np.unique(np.flatnonzero(elections.third != 0) // (areas - 1))
        upsets = elections[rows]
        if len(rows):
            # A unit that a third candidate carries comes last in the line-up of either party.
            dem_own, rep_own = (decide(upsets.leads(party), electorate, party) for party in PARTIES)
            for party, votes, own in zip(PARTIES, (dem_votes, rep_votes), (dem_own, rep_own), strict=True):
                votes[rows] = own[:, 0]
                deciding[rows] = np.where(own[:, 0] >= electorate.to_win(party), own[:, 1], deciding[rows])
        dem_carried[rows, :-1] = upsets.carried("dem")
        dem_wins, rep_wins = dem_votes >= electorate.to_win("dem"), rep_votes >= electorate.to_win("rep")
        result = NEITHER + dem_wins.astype(int) - rep_wins
        if electorate.control is None or not all(map(electorate.to_win, PARTIES)):
            deciding = deciding[:0]  # No contest decides what nobody can win, or what is won already.
        by_result = (result == np.arange(3)[:, None]).astype(np.float32)  # exact up to 16 million elections
        by_third = upsets.third == np.arange(1, len(upsets.candidates) + 1)[:, None, None]
        closest = margins[np.arange(len(deciding)), deciding]
        bins = (margins // BIN_WIDTH) + (BINS * np.arange(areas) + BINS // 2)
        full_batches = result[: len(result) // BATCH_SIZE * BATCH_SIZE].reshape(-1, BATCH_SIZE)
        return cls(
            dem_votes=np.bincount(dem_votes, minlength=total + 1),
            dem_carries=(by_result @ dem_carried.astype(np.float32)).astype(np.int64),
            deciding=np.bincount(deciding, minlength=areas - 1),
            recounts=np.array([((closest >= -RECOUNT_MARGIN) & (closest < RECOUNT_MARGIN)).sum()]),
            margin_sums=margins.sum(axis=0, dtype=np.int64),
            margin_bins=np.bincount(bins.ravel(), minlength=areas * BINS).reshape(areas, BINS),
            batch_wins=np.bincount((full_batches == DEM_WINS).sum(axis=1), minlength=BATCH_SIZE + 1),
            upset_votes=np.array(
                [np.bincount(each[rows], minlength=total + 1) for each in (dem_votes, rep_votes)]
            ),
            third_carries=(by_result[:, rows] @ by_third.astype(np.float32)).astype(np.int64),
            third_wins=(upsets.third_votes(electorate) >= electorate.to_win(OTHER)).sum(axis=1),
        )

    @property
    def simulations(self) -> int:
        return int(self.dem_votes.sum())

    @property
    def rep_votes(self) -> Ints:
        """(total + 1,) elections with each Republican total."""
        return np.asarray((self.dem_votes - self.upset_votes[0])[::-1] + self.upset_votes[1])

    def ties(self, electorate: Electorate) -> int:
        """Count the elections in which each party has exactly half the votes, and no tie-break decides."""
        tie = electorate.tie
        return 0 if tie is None else int(self.dem_votes[tie] - self.upset_votes[0, tie])

    def _arrays(self) -> list[Ints]:
        return [getattr(self, field.name) for field in fields(self)]

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.add, self._arrays(), other._arrays()))

    def to_bytes(self) -> bytes:
        flat = np.concatenate([array.ravel() for array in self._arrays()], dtype="<i8")
        return zlib.compress(flat.data, level=1)

    @classmethod
    def from_bytes(cls, packed: bytes, blank: Forecast) -> Self:
        """Raises `ValueError` for bytes that no Tally of this Forecast's contests could have made."""
        areas, total = len(blank.units) + 1, sum(unit.electoral_votes for unit in blank.units)
        thirds = sum(each.party == OTHER for each in blank.shares)
        shapes = (
            (total + 1,), (3, areas), (areas - 1,), (1,), (areas,), (areas, BINS), (BATCH_SIZE + 1,),
            (2, total + 1), (thirds, 3, areas - 1), (thirds,),
        )  # fmt: skip
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        try:
            flat = np.frombuffer(zlib.decompressobj().decompress(packed, 8 * int(ends[-1]) + 1), "<i8")
        except zlib.error as error:
            raise ValueError("not a Tally") from error
        tally = cls(*map(np.reshape, np.split(flat, ends[:-1]), shapes))
        sums = [*tally.margin_bins.sum(axis=1), tally.rep_votes.sum()]
        if flat[: ends[3]].min() < 0 or set(sums) != {tally.simulations}:
            raise ValueError("a Tally's counts disagree")
        return tally
