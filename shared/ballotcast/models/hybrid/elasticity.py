"""Each state's historical relation to the nation: the points it swings when the nation swings one."""

from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.offices import election_before
from ballotcast.election.states import NATION
from ballotcast.election.units import AT_STATES, DRAWN, INDEX
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.contests import training_years
from ballotcast.fundamentals.lean import LEAN_WEIGHTS, partisan_lean, past_margins, recent_margins
from ballotcast.fundamentals.similarity import IN_STATE
from ballotcast.inputs.kinds import RESULTS
from ballotcast.snapshot import Snapshot

FIRST_YEAR = 1980
PRIOR_SD = 0.15
"""Of an elasticity, around 1."""


@dataclass(frozen=True)
class Elasticities:
    by_state: tuple[float, ...]
    """In the order of `STATES`."""


@dataclass(frozen=True, eq=False)
class Relation:
    """Each drawn unit's margin as a straight line in the nation's."""

    intercept: Floats
    slope: Floats

    def at(self, national_margin: float) -> Floats:
        return self.intercept + self.slope * national_margin


def relation_to_nation(snapshot: Snapshot) -> Relation:
    """Lines through the recent elections' mean result, on which the units add up to the nation."""
    slope = IN_STATE @ ELASTICITIES.load(snapshot.cycle.year).by_state
    voters = snapshot.electorate.averaging[INDEX[NATION]]
    slope /= voters @ slope
    nations = recent_margins(snapshot, len(LEAN_WEIGHTS))[:, INDEX[NATION]]
    usual = np.average(nations, weights=LEAN_WEIGHTS[: len(nations)])
    intercept = partisan_lean(snapshot)[: len(DRAWN)] + (1 - slope) * usual
    return Relation(intercept - voters @ intercept, slope)


def _fit(past: Past) -> Elasticities:
    """A ridge regression of each state's swing on the nation's."""
    results = past.table(RESULTS)
    years = training_years(past, election_before(FIRST_YEAR))
    swings = np.diff([past_margins(results, year) for year in years], axis=0)
    nation = swings[:, INDEX[NATION]]
    beyond = swings[:, AT_STATES] - nation[:, None]
    extra = nation @ beyond / (nation @ nation + beyond.var() / PRIOR_SD**2)
    return Elasticities(tuple((1 + extra).tolist()))


ELASTICITIES = Fit("elasticities", Elasticities, _fit)
