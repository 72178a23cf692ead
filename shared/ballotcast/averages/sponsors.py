"""How far the polls that a party pays for lean toward that party."""

from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.parties import PARTIES
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.inputs.selection import CountedPolls

PRIOR_POINTS = 3.0
PRIOR_RACES = 20


@dataclass(frozen=True)
class SponsorLean:
    """Points of margin, each in favour of the sponsor's own party."""

    dem: float
    rep: float


def sponsor_leans(polls: CountedPolls, year: int) -> Floats:
    """Return the points by which each poll's sponsor is expected to have raised the Democrat's margin.

    A firm that works for one party already has some of this lean in its rated bias, and that part is left out.
    """
    side: Floats = (polls["partisan"] == "dem").to_numpy(float) - (polls["partisan"] == "rep").to_numpy(float)
    if not side.any():
        return side
    fitted = SPONSOR_LEAN.load(year)
    lean = np.where(side > 0, fitted.dem, fitted.rep)
    return np.asarray(side * (lean - np.clip(side * polls["bias"].to_numpy(), 0, lean)))


def _fit(past: Past) -> SponsorLean:
    """Compare each party's polls with the other polls of the same race, for any office."""
    margins = past.race_polls().pivot_table("margin", "race", "partisan").reindex(columns=["", *PARTIES])

    def lean(party: str, sign: int) -> float:
        gaps = (sign * (margins[party] - margins[""])).dropna()
        return float((gaps.sum() + PRIOR_RACES * PRIOR_POINTS) / (len(gaps) + PRIOR_RACES))

    return SponsorLean(lean("dem", 1), lean("rep", -1))


SPONSOR_LEAN = Fit("sponsor-lean", SponsorLean, _fit)
