"""Experts' ratings as margins: each rating stands for the median margin of the races that have had it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ballotcast.averages.common import area_means, area_of
from ballotcast.election.arrays import Bools, Floats
from ballotcast.election.offices import ElectionId, election_before
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX, PRESIDENTIAL_PLACES
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.lean import past_margins
from ballotcast.inputs.kinds import EXPERTS, RESULTS, Experts
from ballotcast.snapshot import Snapshot

AUTHORS_MARGINS = (3.0, 5.0, 12.5, 19.0)
"""Jack Kersting's, for tilt, lean, likely and solid. They are the prior."""
PRIOR_RACES = 10
SOLID = 4
SAFE_LEAN = 20.0


@dataclass(frozen=True)
class RatingMargins:
    points: tuple[float, ...]
    """For tilt, lean, likely and solid, in favour of the party that is rated ahead."""


def current_ratings(ratings: Experts, year: int, silent_days: float = np.inf) -> Experts:
    """Each rater's last word on each unit in a cycle.

    A rater is left out whose newest rating is more than `silent_days` older than another rater's.
    """
    first, last = pd.Timestamp(ElectionId(year).first_day), pd.Timestamp(year, 11, 30)
    rows = ratings[ratings["released"].between(first, last)]
    rows = rows.sort_values("released", kind="stable").drop_duplicates(["rater", "unit"], keep="last")
    silence = rows["released"].max() - rows.groupby("rater")["released"].transform("max")
    return Experts(rows[silence.dt.days <= silent_days])


def expert_margins(
    snapshot: Snapshot, lean: Floats, points: tuple[float, ...], safe_lean: float, silent_days: float
) -> Floats:
    """(areas,) the raters' mean margin, NaN where unrated."""
    rows = current_ratings(snapshot[EXPERTS], snapshot.cycle.year, silent_days)
    areas = area_of(rows, snapshot.places)
    side, strength = np.sign(rows["rating"].to_numpy()), rows["rating"].abs().to_numpy()
    margins = np.where(_safe(rows, lean, safe_lean), lean[areas], side * np.array([0.0, *points])[strength])
    return area_means(areas, margins, np.ones(len(rows)), snapshot.places)


def fit_rating_margins(past: Past) -> RatingMargins:
    """Medians over earlier cycles' final ratings, with ten races added at each of the author's figures.

    Safe units take their lean in place of a rating's margin, so they are no part of its median.
    """
    ratings, results = past.table(EXPERTS), past.table(RESULTS)
    seen = [[margin] * PRIOR_RACES for margin in AUTHORS_MARGINS]
    for year in past.cycles:
        rows = current_ratings(ratings, year, silent_days=30)
        before = past_margins(results, election_before(year))
        rows = Experts(rows[~_safe(rows, before - before[INDEX[NATION]], SAFE_LEAN)])
        areas = area_of(rows, PRESIDENTIAL_PLACES)
        won_by = np.sign(rows["rating"].to_numpy()) * past_margins(results, year)[areas]
        for strength, margins in enumerate(seen, 1):
            margins.extend(won_by[(rows["rating"].abs() == strength) & np.isfinite(won_by)])
    # A stronger rating never means a narrower margin.
    return RatingMargins(tuple(np.maximum.accumulate([np.median(margins) for margins in seen]).tolist()))


def _safe(ratings: Experts, lean: Floats, safe_lean: float) -> Bools:
    """A solid rating covers Illinois and DC alike, so the safest units are told apart by their lean."""
    rating, areas = ratings["rating"].to_numpy(), area_of(ratings, PRESIDENTIAL_PLACES)
    return np.asarray((np.abs(rating) == SOLID) & (np.sign(rating) * lean[areas] > safe_lean))


RATING_MARGINS = Fit("rating-margins", RatingMargins, fit_rating_margins)
