"""Margins from search interest in partisan news outlets, after Sean Le Van's Plural Vote.

With X(y) the states' scaled interest in cycle y, and m(y) their margins:

    b        = OLS of m(y - 8) on X(y - 4)
    errors   = X(y - 4) b - m(y - 4)
    estimate = X(y) b - correction * errors, less its median
"""

from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.offices import election_before
from ballotcast.election.states import STATES
from ballotcast.election.units import AREAS, AT_STATES
from ballotcast.errors import TooLittleDataError
from ballotcast.fundamentals.lean import WIDEST_MARGIN, past_margins
from ballotcast.inputs.kinds import RESULTS, TRENDS, Trends
from ballotcast.models.search_trends.constants import SearchRules
from ballotcast.snapshot import Snapshot

FEWEST_STATES = 40
"""With fewer, the median of those that are left would not be the median state."""


@dataclass(frozen=True, eq=False)
class TrendEstimate:
    margin: Floats
    """(areas,) NaN for the districts, the nation, and any state that lacks a figure."""


def scaled_interest(trends: Trends, year: int, rules: SearchRules) -> Floats:
    """(states, outlets) each from 0 to 1 on its own, NaN where a state has no figure."""
    of_year = trends[trends["year"] == year]
    flipped = {outlet.lower() for outlet in rules.flipped}
    columns = []
    for outlet in map(str.lower, rules.outlets):
        rows = of_year[of_year["term"] == outlet]
        # Google scales each export afresh, so figures from two releases never mix.
        rows = rows[rows["released"] == rows["released"].max()]
        interest = rows.set_index("unit")["interest"].reindex(list(STATES))
        if not interest.max() > interest.min():
            raise TooLittleDataError(
                f"no search interest by state in {outlet!r} for {year}: import its Google Trends export"
            )
        scaled = ((interest - interest.min()) / (interest.max() - interest.min())).to_numpy()
        columns.append(1 - scaled if outlet in flipped else scaled)
    return np.column_stack(columns)


def estimate_from_trends(snapshot: Snapshot, rules: SearchRules) -> TrendEstimate:
    year = snapshot.cycle.year
    previous, earlier = election_before(year), election_before(year, 2)
    now, last = (
        np.column_stack([np.ones(len(STATES)), scaled_interest(snapshot[TRENDS], cycle, rules)])
        for cycle in (year, previous)
    )
    last_result, result_before = (
        past_margins(snapshot[RESULTS], each)[AT_STATES] for each in (previous, earlier)
    )
    usable = np.isfinite(np.column_stack([now, last, last_result, result_before])).all(axis=1)
    if usable.sum() < FEWEST_STATES:
        raise TooLittleDataError(
            f"{usable.sum()} states have search interest in every outlet and results for {earlier} and "
            f"{previous}: import them for at least {FEWEST_STATES}"
        )
    coefficients = np.linalg.lstsq(last[usable], result_before[usable])[0]
    errors = last @ coefficients - last_result
    estimate = now @ coefficients - rules.correction * errors
    margin = np.full(len(AREAS), np.nan)
    margin[AT_STATES] = (estimate - np.nanmedian(estimate)).clip(-WIDEST_MARGIN, WIDEST_MARGIN)
    return TrendEstimate(margin)
