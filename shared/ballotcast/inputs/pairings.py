"""The pairings that pollsters have asked about, whoever the nominees are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ballotcast.election.cycles import Cycle
from ballotcast.election.states import NATION
from ballotcast.inputs.corrections import Correction
from ballotcast.inputs.kinds import POLLS, Tables
from ballotcast.inputs.selection import screen
from ballotcast.inputs.surveys import day_numbers

HALF_LIFE_DAYS = 30


@dataclass(frozen=True)
class Pairing:
    dem_candidate: str
    rep_candidate: str
    polls: int
    """State and national surveys."""
    margin: float
    """The national polls' average, with weights that halve every `HALF_LIFE_DAYS`. NaN if there are none."""
    latest: date
    """The last day of fieldwork."""


def pairings(
    cycle: Cycle, as_of: date, tables: Tables, corrections: Sequence[Correction] = ()
) -> tuple[Pairing, ...]:
    """List the pairings of candidates who are still in the race, the most polled first."""
    screening = screen(POLLS, cycle, as_of, tables, corrections)
    (dem, rep), rows = screening.sides.values(), screening.standing
    found = []
    matchups = screening.questions[rows]
    for matchup in np.unique(matchups).tolist():
        polls = screening.rows.iloc[rows[matchups == matchup]]
        national = polls[polls["unit"] == NATION]
        margins = 100 * (national["dem"] - national["rep"]) / (national["dem"] + national["rep"])
        ends = day_numbers(national["end_date"])
        weights = 0.5 ** ((ends.max(initial=0) - ends) / HALF_LIFE_DAYS)
        margin = float(np.average(margins, weights=weights)) if len(national) else math.nan
        first, second = divmod(matchup, len(rep.names))
        found.append(
            Pairing(dem.names[first], rep.names[second], len(polls), margin, polls["end_date"].max().date())
        )
    return tuple(sorted(found, key=lambda pairing: -pairing.polls))
