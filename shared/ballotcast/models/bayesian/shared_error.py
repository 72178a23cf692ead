"""The errors that all polls of an area share, sized from earlier elections' last three weeks.

They are the same number of points in a safe state as in a close one, and are quoted in a tied race's logits.
"""

from dataclasses import dataclass, replace

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.states import NATION
from ballotcast.election.units import AREAS, DRAWN, UNITS
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.error_sizes import ErrorSizes, shrunk_sd, sizes_in_election
from ballotcast.fundamentals.logits import POINTS_PER_LOGIT

STATEWIDE_SD = 0.01
"""Polls of all Maine or Nebraska need not err by exactly the mean of what their districts' polls do."""


@dataclass(frozen=True)
class SharedError:
    all_polls: float
    state_polls: ErrorSizes
    """On top of that. State polls share its `national` part, and national polls have another as large."""

    def covariance(self, state_correlation: Floats, averaging: Floats) -> Floats:
        """(areas, areas), given the (areas, drawn) weights of the drawn units in each area."""
        units = averaging[: len(UNITS)]
        covariance = np.full((len(AREAS), len(AREAS)), self.all_polls**2)
        covariance[:-1, :-1] += units @ self.state_polls.covariance(state_correlation) @ units.T
        covariance[-1, -1] += self.state_polls.national**2
        statewide = np.arange(len(DRAWN), len(UNITS))
        covariance[statewide, statewide] += STATEWIDE_SD**2
        return covariance


AUTHORS_SIZES = SharedError(0.076, ErrorSizes(national=0.065 / 2**0.5, regional=0.050, state=0.089))
"""Cory McCartan's, which serve as the prior. His gap between state and national polls is split between them."""


def _fit(past: Past) -> SharedError:
    polls = past.poll_errors()
    polls["error"] = (polls["margin"] - polls["actual_margin"]) / POINTS_PER_LOGIT
    national, state = [], []
    for _, election in polls.groupby("year"):
        # A firm counts once in an area. The scatter among firms is noise, which the model treats apart.
        firms = election.groupby(["unit", "pollster"])["error"].mean()
        areas = firms.groupby("unit").agg(["mean", "var", "size"])
        units = areas.reindex(DRAWN)
        noise_variance = units["var"].mean() * (1 / units["size"]).mean()
        nation = areas["mean"][NATION]
        national.append(((nation + units["mean"].mean()) / 2) ** 2)
        sizes = sizes_in_election(units["mean"].to_numpy() - nation, noise_variance)
        state.append(replace(sizes, national=sizes.national / 2**0.5))
    return SharedError(shrunk_sd(national, AUTHORS_SIZES.all_polls), AUTHORS_SIZES.state_polls.updated(state))


SHARED_ERROR = Fit("shared-poll-error", SharedError, _fit)
