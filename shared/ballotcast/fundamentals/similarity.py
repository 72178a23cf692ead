"""How alike the drawn units are, in demography and in place.

Likeness is a Gaussian kernel, exp(-distance^2 / 2). That makes it a correlation matrix with no negative
entry: loadings on the measures themselves would move opposite states against each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.states import REGIONS, STATES
from ballotcast.election.units import DRAWN, REGION_OF, STATE_OF
from ballotcast.inputs.kinds import Demography

MEASURES = ("white", "black", "hispanic", "college", "evangelical", "density", "high_income")
REACH_KM = 1000.0
"""Two units this far apart have a geographic likeness of 0.61."""

_EARTH_RADIUS_KM = 6371.0
_FARTHEST_SCORE = 3.0

IN_REGION: Floats = np.array([[REGION_OF[code] == region for region in REGIONS] for code in DRAWN], float)
"""(drawn, 4) loadings of 1 on each unit's census region."""
IN_STATE: Floats = np.array([[STATE_OF[code] == state for state in STATES] for code in DRAWN], float)
"""(drawn, states) loadings of 1 on each unit's state, which Maine's districts share, as do Nebraska's."""
OWN_CORRELATION: Floats = (IN_STATE @ IN_STATE.T + np.eye(len(DRAWN))) / 2
"""(drawn, drawn) of units' own errors: 0.5 between districts of one state, and otherwise 0."""


@dataclass(frozen=True, eq=False)
class Features:
    measures: tuple[str, ...]
    """Those asked for that every state has."""
    scores: Floats
    """(drawn, measures) standard scores."""

    @property
    def missing(self) -> tuple[str, ...]:
        """Name the demographic measures that are lacking, for `Outlook.missing`."""
        if not self.measures:
            return ("demography: states are compared without it",)
        absent = ", ".join(measure for measure in MEASURES if measure not in self.measures)
        return (f"demography: states are compared without {absent}",) if absent else ()


def demographic_features(demography: Demography, measures: Sequence[str] = MEASURES) -> Features:
    """Standardise each measure over the drawn units.

    Density is taken in logarithms, and scores stop at 3, or DC alone would set the scale.
    """
    scores = {}
    for measure, values in _latest(demography, measures).items():
        values = np.log1p(values) if measure == "density" else values
        if np.ptp(values) > 0:
            scores[measure] = ((values - values.mean()) / values.std()).clip(
                -_FARTHEST_SCORE, _FARTHEST_SCORE
            )
    return Features(tuple(scores), np.array(list(scores.values())).reshape(-1, len(DRAWN)).T)


def demographic_likeness(features: Features) -> Floats:
    """(drawn, drawn). Units one standard deviation apart in every measure have 0.61. Needs a measure or more."""
    return _kernel(features.scores / np.sqrt(len(features.measures)))


def geographic_likeness(demography: Demography) -> Floats:
    """(drawn, drawn) half from sharing a region and half from distance; from the region alone without centres."""
    same_region = IN_REGION @ IN_REGION.T
    centres = _latest(demography, ("latitude", "longitude"))
    if len(centres) < 2:
        return same_region
    north, east = np.radians(centres["latitude"]), np.radians(centres["longitude"])
    on_globe = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return (same_region + _kernel(on_globe * _EARTH_RADIUS_KM / REACH_KM)) / 2


@dataclass(frozen=True, eq=False)
class Likeness:
    correlation: Floats
    """(drawn, drawn) with 1 on the diagonal, positive semidefinite and never negative."""
    missing: tuple[str, ...]
    """What it had to do without, for `Outlook.missing`."""

    @property
    def loadings(self) -> Floats:
        """(drawn, drawn) the symmetric square root which, unlike eigenvectors, has no arbitrary signs."""
        values, vectors = np.linalg.eigh(self.correlation)
        return np.asarray((vectors * np.sqrt(values.clip(0))) @ vectors.T)


def likeness(demography: Demography, geography_share: float = 1 / 3) -> Likeness:
    """A weighted mean of demographic and geographic likeness, or geography alone without demography."""
    features, geography = demographic_features(demography), geographic_likeness(demography)
    if not features.measures:
        return Likeness(geography, features.missing)
    blend = (1 - geography_share) * demographic_likeness(features) + geography_share * geography
    return Likeness(blend, features.missing)


def _latest(demography: Demography, measures: Sequence[str]) -> dict[str, Floats]:
    """(drawn,) for each measure that every state has. A district without a figure takes its state's."""
    rows = demography.sort_values("released", kind="stable")
    latest = dict(
        zip(
            zip(rows["measure"].tolist(), rows["unit"].tolist(), strict=True),
            rows["value"].tolist(),
            strict=True,
        )
    )
    columns = {
        measure: np.array(
            [latest.get((measure, code), latest.get((measure, STATE_OF[code]), np.nan)) for code in DRAWN]
        )
        for measure in measures
    }
    return {measure: values for measure, values in columns.items() if np.isfinite(values).all()}


def _kernel(points: Floats) -> Floats:
    return np.asarray(np.exp(-((points[:, None] - points[None]) ** 2).sum(axis=2) / 2))
