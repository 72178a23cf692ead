"""Partisan lean: how much more Democratic than the nation each unit has lately voted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.electorate import Electorate
from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import AREAS, AT_DISTRICTS, AT_DISTRICTS_STATES, AT_STATES, DRAWN, INDEX
from ballotcast.errors import TooLittleDataError
from ballotcast.inputs.kinds import RESULTS, ElectionResults
from ballotcast.snapshot import Snapshot

LEAN_WEIGHTS = (0.75, 0.25)
"""For the last election and the one before."""
WIDEST_MARGIN = 98.0
UNKNOWN_DISTRICT_SD = 15.0
"""Points by which a district with no result of its own may differ from its state."""


def past_margins(results: ElectionResults, year: int, electorate: Electorate | None = None) -> Floats:
    """(areas,) one election's two-party margins in points, NaN where unknown.

    Where the table has no row for the nation, its margin is the mean of all the states', weighted by their
    votes or, if it holds only shares, by `electorate`.
    """
    rows = results[results["year"].to_numpy() == year]
    places = [INDEX[code] for code in rows["unit"].tolist()]
    dem, rep = rows["dem"].to_numpy(), rows["rep"].to_numpy()
    margins, votes = np.full((2, len(AREAS)), np.nan)
    margins[places], votes[places] = 100 * (dem - rep) / (dem + rep), rows["votes"].to_numpy()
    if np.isnan(margins[INDEX[NATION]]):
        if np.isfinite(votes[AT_STATES]).all():
            margins[INDEX[NATION]] = np.average(margins[AT_STATES], weights=votes[AT_STATES])
        elif electorate is not None:
            statewide = margins.copy()
            statewide[AT_DISTRICTS] = margins[AT_DISTRICTS_STATES]
            margins[INDEX[NATION]] = electorate.averaging[-1] @ statewide[: len(electorate.voters)]
    return np.asarray(margins)


def recent_margins(snapshot: Snapshot, elections: int) -> Floats:
    """(at most `elections`, areas) the latest elections whose national margin is known, newest first."""
    results = snapshot[RESULTS]
    known: list[Floats] = []
    for year in np.unique(results["year"].to_numpy())[::-1]:
        margins = past_margins(results, year, snapshot.electorate)
        if np.isfinite(margins[INDEX[NATION]]):
            known.append(margins)
        if len(known) == elections:
            break
    if not known:
        raise TooLittleDataError("no earlier election's results: import them for every state")
    return np.array(known)


def partisan_lean(snapshot: Snapshot, weights: Sequence[float] = LEAN_WEIGHTS) -> Floats:
    """(areas,) points: the weighted mean, over the latest elections, of a unit's margin minus the nation's.

    The weights are rescaled over the elections for which a unit has a result. A district is its state's lean
    plus its own distance from its state, which is 0 if it has no result of its own.
    """
    margins = recent_margins(snapshot, len(weights))
    lean = _mean_of_known(margins - margins[:, [INDEX[NATION]]], weights)
    from_state = _mean_of_known(margins[:, AT_DISTRICTS] - margins[:, AT_DISTRICTS_STATES], weights)
    lean[AT_DISTRICTS] = lean[AT_DISTRICTS_STATES] + np.nan_to_num(from_state)
    if unknown := [code for code in STATES if np.isnan(lean[INDEX[code]])]:
        raise TooLittleDataError(f"no recent result for {', '.join(unknown)}: import every state's")
    return lean


def lean_gaps(snapshot: Snapshot, weights: Sequence[float] = LEAN_WEIGHTS) -> tuple[str, ...]:
    """What `partisan_lean` has to do without, for `Outlook.missing`."""
    margins = recent_margins(snapshot, len(weights))
    gaps = []
    if len(margins) < len(weights):
        gaps.append(f"older results: partisan lean rests on {len(margins)} of {len(weights)} past elections")
    if np.isnan(margins[:, AT_DISTRICTS]).all(axis=0).any():
        gaps.append("district results: Maine's and Nebraska's districts take their state's lean")
    return tuple(gaps)


@dataclass(frozen=True, eq=False)
class Lean:
    """The answer of a model's lean estimator."""

    margin: Floats
    """(areas,) points, relative to the nation."""
    last_national_margin: float
    missing: tuple[str, ...]

    def at(self, national_margin: float) -> Floats:
        """(areas,) each area's margin under a uniform swing. DC would otherwise pass 100 in a landslide."""
        return (self.margin + national_margin).clip(-WIDEST_MARGIN, WIDEST_MARGIN)


def estimate_lean(snapshot: Snapshot, weights: Sequence[float]) -> Lean:
    last_national_margin = float(recent_margins(snapshot, 1)[0, INDEX[NATION]])
    return Lean(partisan_lean(snapshot, weights), last_national_margin, lean_gaps(snapshot, weights))


def _mean_of_known(values: Floats, weights: Sequence[float]) -> Floats:
    """The weighted mean down each column, skipping NaN. NaN where a column has nothing else."""
    present = np.isfinite(values) * np.array(weights[: len(values)])[:, None]
    with np.errstate(invalid="ignore"):
        return np.asarray((present * np.nan_to_num(values)).sum(axis=0) / present.sum(axis=0))


def unknown_lean_sd(snapshot: Snapshot) -> Floats:
    """(drawn,) points of doubt about the lean of a district that has to take its state's, and else 0."""
    unknown = np.isnan(recent_margins(snapshot, len(LEAN_WEIGHTS))[:, : len(DRAWN)]).all(axis=0)
    return np.asarray(UNKNOWN_DISTRICT_SD * unknown)
