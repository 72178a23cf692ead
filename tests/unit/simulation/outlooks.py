"""Made-up Outlooks, one for each link and family. Every figure is invented."""

from dataclasses import replace
from functools import cache

import numpy as np

from ballotcast.election.contests import Contest, Control, majority_of
from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.election.states import REGIONS, STATES
from ballotcast.election.units import DRAWN, REGION_OF, UNITS, presidential_electorate
from ballotcast.simulation.outlook import Factors, Outlook, Part, Third
from ballotcast.simulation.simulate import forecast
from tests.made_up import LEAN

VOTES = np.array(built_in_cycle(2020).unit_votes)
ELECTORATE = presidential_electorate(VOTES, 250_000.0 * VOTES[: len(DRAWN)])
SHARED_SD, OWN_SD = 2.5, 5.0
KINDS = ("normal", "logit", "fat tails", "student_t", "skewed")

_NATION = np.ones((len(DRAWN), 1))
_REGIONS = np.array([[REGION_OF[code] == region for region in REGIONS] for code in DRAWN], float)


@cache
def made_up_outlook(kind="normal", national=3.0):
    link = "logit" if kind in ("logit", "fat tails") else "identity"
    point = 1 / 50 if link == "logit" else 1
    shared = {
        "student_t": [
            Factors("national", 3 * _NATION, "student_t", (5,)),
            Factors("regional", 2 * _REGIONS, "student_t", (8,)),
        ],
        "skewed": [
            Factors("beta", 1.7 * _NATION, "beta", (2, 5)),
            Factors("weibull", 1.7 * _NATION, "weibull", (1.5,)),
            Factors("logistic", np.hstack([1.7 * _NATION, 2 * _REGIONS]), "logistic"),
        ],
    }.get(kind, [Factors("shared", point * np.hstack([3 * _NATION, 2 * _REGIONS]))])
    return Outlook(
        ELECTORATE,
        (
            Part("lean", LEAN, np.ones(len(DRAWN))),
            Part("nation", np.full(len(DRAWN), national), np.ones(len(DRAWN))),
        ),
        (*shared, Factors("state", 2.5 * point * np.eye(len(DRAWN)))),
        link=link,
        tail_df=6 if kind == "fat tails" else None,
        tie_dem_chance=0.5,
    )


@cache
def made_up_run(kind="normal", national=3.0, simulations=20_000):
    """An Outlook and its Forecast. Shared between tests: never change one."""
    outlook = made_up_outlook(kind, national)
    return outlook, forecast(outlook, "made-up", simulations=simulations)


def made_up_third(name, elsewhere=0.03, shared_sd=0.25, own_sd=0.2, **odds):
    ones = np.ones(len(UNITS))
    return Third(
        name, np.array([odds.get(code, elsewhere) for code in UNITS]), shared_sd * ones, own_sd * ones
    )


@cache
def three_way_run(simulations=20_000):
    """A close race in which Candidate C may carry three states, D one of the same, and E none."""
    thirds = (
        made_up_third("Candidate E", 0.01, OH=0),
        made_up_third("Candidate C", UT=0.55, NM=0.4, MN=0.35),
        made_up_third("Candidate D", UT=0.45),
    )
    outlook = replace(made_up_outlook(), thirds=thirds)
    return outlook, forecast(outlook, "made-up", simulations=simulations)


def chamber(votes, own_sd=OWN_SD):
    """Seats with these votes, and an error that all share beside each one's own."""
    seats = len(votes)
    places = sorted((f"{STATES[seat % 51]}-H{1 + seat // 51}", STATES[seat % 51]) for seat in range(seats))
    contests = (Contest(code, state, code, own) for (code, state), own in zip(places, votes, strict=True))
    return Outlook(
        Electorate(
            Office.HOUSE, tuple(contests), np.full(seats, 300_000.0), Control(majority_of(sum(votes)))
        ),
        (Part("lean", np.random.default_rng(0).permutation(np.linspace(-39, 41, seats)), np.ones(seats)),),
        (Factors("nation", np.full((seats, 1), SHARED_SD)), Factors("seat", own_sd * np.eye(seats))),
    )
