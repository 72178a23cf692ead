"""How the models behave with few polls, odd polls and unknown nominees. Every poll is made up."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest

from ballotcast import pipeline
from ballotcast.election.cycles import Ticket
from ballotcast.election.units import DRAWN, INDEX
from ballotcast.fundamentals.lean import past_margins
from ballotcast.models.assembly import build_outlooks
from ballotcast.simulation.scenario import scenario
from ballotcast.simulation.simulate import forecast
from ballotcast.wire.workings import polling_averages
from tests.made_up import LEAN, made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

OPEN_RACE = made_up_campaign(2028).without("polls", "experts", "nominations", "trends")
DENSE = made_up_campaign(national_margin=2.0)
FIRMS = [f"New firm {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]


@cache
def forecasts(campaign, days_left):
    built = build_outlooks(campaign.snapshot(days_left)).built
    return {model: forecast(outlook, model, simulations=5000) for model, outlook in built.items()}


def with_polls(campaign, days_left, margin, **columns):
    day = str(campaign.cycle.election_day - timedelta(days_left + 2))
    columns = {"pollster": FIRMS[0], "end_date": day} | columns
    return campaign.plus(polls=poll_rows(dem=0.46 * (100 + margin), rep=0.46 * (100 - margin), **columns))


def moves(before, after, days_left):
    """By model, the change in the nation's margin and in the Democrat's chance, in points."""
    one, other = forecasts(before, days_left), forecasts(after, days_left)
    return {
        model: (
            other[model].popular_margin - each.popular_margin,
            100 * (other[model].dem_win_probability - each.dem_win_probability),
        )
        for model, each in one.items()
    }


def width(found):
    return found.popular_margin_quantiles.p90 - found.popular_margin_quantiles.p10


SAFE = [code for code, lean in zip(DRAWN, LEAN, strict=True) if abs(lean) >= 18]
SWEEP = [
    pytest.param(SAFE[number::6], days_left, marks=pytest.mark.slow)
    for number, days_left in enumerate((1000, 677, 300, 130, 30, 0))
]


@pytest.mark.parametrize(("units", "days_left"), [(["DC"], 677), (["CA"], 0), *SWEEP])
def test_one_poll_of_a_safe_state_hardly_moves_the_nation(units, days_left):
    last = past_margins(OPEN_RACE.tables["results"], 2024)
    for unit in units:
        for gap in (-12, 12):
            polled = with_polls(OPEN_RACE, days_left, last[INDEX[unit]] + gap, unit=unit)
            for model, (margin, chance) in moves(OPEN_RACE, polled, days_left).items():
                assert abs(margin) <= 1.5, (model, unit, gap)
                assert abs(chance) <= 6, (model, unit, gap)


@pytest.mark.parametrize(("unit", "margin"), [("US", 30), ("PA", -30)])
def test_one_junk_poll_among_hundreds_hardly_moves_the_chance(unit, margin):
    junk = with_polls(DENSE, 14, margin, unit=unit, sample_size=2000)
    assert max(abs(chance) for _, chance in moves(DENSE, junk, 14).values()) <= 1.5


def test_many_polls_that_agree_on_a_shift_are_followed():
    shifted = with_polls(DENSE, 14, -15, pollster=FIRMS, sample_size=900 + 40 * np.arange(20))
    assert moves(DENSE, shifted, 14)["ensemble"][0] < -4


def test_a_dozen_pairings_leave_the_range_about_as_wide_as_no_poll_does():
    names = {
        "dem_candidate": [f"Candidate {name}" for name in ("Ay", "Bee", "Cee", "Dee")] * 3,
        "rep_candidate": [f"Candidate {name}" for name in ("Ex", "Wye", "Zed")] * 4,
    }
    polled = with_polls(
        OPEN_RACE, 500, 10, pollster=FIRMS[:12], sample_size=900 + 40 * np.arange(12), **names
    )
    before, after = (forecasts(each, 500)["ensemble"] for each in (OPEN_RACE, polled))
    assert width(after) > 0.9 * width(before)
    assert 0 < after.popular_margin - before.popular_margin < 0.6 * (10 - before.popular_margin)
    assert width(after) > min(map(width, forecasts(polled, 500).values()))


def test_a_new_nominee_widens_the_range_until_polled():
    polls = DENSE.tables["polls"]
    both = pd.concat([polls.assign(dem_candidate=name) for name in ("Joe Biden", "Candidate Ay")])
    steady = DENSE.having(polls=both)
    ticket = Ticket("dem", DENSE.cycle.election_day - timedelta(100), "Candidate Ay")
    changed = replace(steady, cycle=steady.cycle.with_ticket(ticket))
    at_once, later = (
        width(forecasts(changed, days)["ensemble"]) / width(forecasts(steady, days)["ensemble"])
        for days in (100, 60)
    )
    assert at_once > 1.15 > later


def test_the_expected_bounce_is_taken_out_and_shown_as_a_part():
    days_left = (DENSE.cycle.election_day - date(2020, 8, 23)).days
    polls = poll_rows(
        pollster=FIRMS, end_date="2020-08-22", sample_size=900 + 40 * np.arange(20), dem=50, rep=44
    )
    campaign = DENSE.plus(polls=polls)
    removed, left = (
        build_outlooks(each.snapshot(days_left)).built for each in (campaign, without_conventions(campaign))
    )
    voters = campaign.snapshot().electorate.averaging[-1]
    for model in removed.keys() - {"fundamentals"}:
        (part,) = (each for each in removed[model].parts if each.name == "convention bounce")
        change = voters @ (removed[model].centre - left[model].centre)
        assert change < -0.2, model
        assert voters @ part.contribution == pytest.approx(change, rel=0.4), model


@pytest.mark.parametrize("days_left", [0, 60])
def test_a_huge_upset_is_mostly_news_about_the_nation(days_left):
    outlook = build_outlooks(made_up_campaign(national_margin=10.0).snapshot(days_left))["ensemble"]
    plain = forecast(outlook, "ensemble", simulations=5000)
    assert plain.dem_win_probability > 0.75
    for unit in ("NJ", "WA"):
        assert scenario(outlook, plain, [f"{unit}=rep"]).dem_win_probability <= 0.1


def test_a_runs_averages_say_which_polls_were_discounted():
    results = pipeline.run(with_polls(DENSE, 14, 30, unit="PA").snapshot(14), models=["three-leg"])
    averages = polling_averages(results.workings, results.forecasts[0])
    discounted = [each.poll.pollster for average in averages for each in average.polls if each.discount > 0.9]
    assert discounted == FIRMS[:1]
