"""Made-up election nights. Every count here is invented."""

from datetime import date, datetime, timedelta
from functools import cache

import numpy as np

from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.counts import Count
from ballotcast.election.states import STATES
from ballotcast.election.units import INDEX
from ballotcast.simulation.night.count_screen import screen
from ballotcast.v1.forecast_pb2 import Forecast
from tests.unit.simulation.outlooks import ELECTORATE, made_up_run

DAY = date(2020, 11, 3)
VOTERS = (ELECTORATE.averaging > 0) @ ELECTORATE.voters


def at(hour):
    """A time of the night, in hours after midnight on election day."""
    return datetime(2020, 11, 3, tzinfo=CAMPAIGN_ZONE) + timedelta(hours=hour)


def count(unit, hour, percent, margin, turnout=1.0, **rest):
    votes = VOTERS[INDEX[unit]] * turnout * percent / 100
    return Count(
        at(hour),
        unit,
        round(votes * (100 + margin) / 200),
        round(votes * (100 - margin) / 200),
        percent,
        **rest,
    )


@cache
def frozen_run(make=made_up_run, **options):
    outlook, numbers = make(**options)
    forecast = Forecast(election_day=DAY.isoformat(), seed=270)
    forecast.MergeFrom(numbers)
    return outlook, forecast


def screened(counts, outlook=None, **options):
    return screen(counts, outlook or frozen_run()[0], DAY, **options)


def made_up_night(truth, seed, skew, gap_sd, in_two_lots=False):
    """Half-hourly counts that end at the true margins, with the expected totals a few percent off.

    The counted votes are more Democratic than the rest by the skew and by a gap of the state's own. That gap
    either lasts through the count or, `in_two_lots`, parts the early votes from those of election day.
    """
    rng, counts = np.random.default_rng(seed), []
    for state in STATES:
        hours = np.arange(0.25, 12, 0.5)
        counted = rng.choice([0.99, 0.97, 0.93, 0.8]) * (1 - np.exp(-hours / rng.uniform(0.7, 2.5)))
        gap, early = skew + gap_sd * rng.standard_t(6), rng.uniform(0.3, 0.7)
        errors = gap * (
            np.minimum(1 - early, early * (1 - counted) / counted) if in_two_lots else 1 - counted
        )
        margins = truth[INDEX[state]] + errors * (1 - (truth[INDEX[state]] / 100) ** 2)
        margins = margins.clip(-98, 98)
        percents = np.minimum(np.round(100 * counted * rng.lognormal(0, 0.03)), 100)
        for hour, votes, margin, percent in zip(
            hours, counted * VOTERS[INDEX[state]], margins, percents, strict=True
        ):
            dem, rep = (round(votes * (100 + lead) / 200) for lead in (margin, -margin))
            counts.append(
                Count(
                    ELECTORATE.contest(state).first_closing(DAY) + timedelta(hours=hour),
                    state,
                    dem,
                    rep,
                    percent,
                )
            )
    return counts
