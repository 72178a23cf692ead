"""The hybrid model's trend, blend and errors. All polls are made up."""

import numpy as np
import pandas as pd
import pytest

from ballotcast.election.units import INDEX
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.hybrid.average import trend_polls
from ballotcast.models.hybrid.constants import TrendRules
from ballotcast.models.hybrid.elasticity import relation_to_nation
from tests.made_up import made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

CAMPAIGN = without_conventions(made_up_campaign())
ELECTION_DAY = pd.Timestamp(CAMPAIGN.cycle.election_day)


def polled(days_left, margins, **columns):
    margins = np.asarray(margins)
    days = ELECTION_DAY - pd.to_timedelta(days_left, "D")
    shares = {"dem": 50 + margins / 2, "rep": 50 - margins / 2}
    return poll_rows(start_date=days, end_date=days, released=days, **shares, **columns)


def trended(rows, days_left=0, **rules):
    return trend_polls(CAMPAIGN.having(polls=rows).snapshot(days_left), TrendRules(**rules))


def outlooks(campaign, days_left=0):
    return build_outlooks(campaign.snapshot(days_left), models=["hybrid"])


def test_an_undamped_trend_carries_every_poll_to_the_lines_end():
    days = np.arange(10, 50, 2)
    found = trended(polled(days, 6 - 0.1 * days), days_left=10, slope_sd=100, damping_days=10_000)
    assert found.average.adjusted_margins == pytest.approx(6, abs=0.02)


def test_an_early_trend_cannot_run_away():
    days = np.arange(300, 360, 2)
    margin = trended(polled(days, 0.2 * (300 - days)), days_left=300).average.margin[INDEX["US"]]
    assert -3 < margin < 0.2 * TrendRules().damping_days


def test_a_change_of_pollster_is_no_trend():
    rows = polled([40, 35, 10, 5], [-5, -5.01, 5, 4.99], pollster=["Pollster A"] * 2 + ["Pollster B"] * 2)
    assert np.abs(trended(rows, slope_sd=1).average.adjusted_margins) == pytest.approx(5, abs=0.1)


def test_national_and_state_polls_trend_apart():
    days = np.arange(2, 40, 2)
    rows = pd.concat([polled(days, -0.3 * days), polled([30], [2], unit="OH")])
    assert trended(rows).average.margin[INDEX["OH"]] == pytest.approx(2)


def test_a_poll_loses_half_its_weight_in_a_half_life():
    weights = trended(polled([1, 15], [2, 4])).average.poll_weights
    assert sorted(weights) == pytest.approx([1 / 3, 2 / 3])


def test_the_states_implied_by_a_national_margin_add_up_to_it():
    snapshot = CAMPAIGN.snapshot()
    assert snapshot.electorate.averaging[-1] @ relation_to_nation(snapshot).at(-7.0) == pytest.approx(-7)


def test_state_polls_weigh_most_where_they_are_plentiful_and_nothing_where_there_are_none():
    rows = polled(
        [2] * 12, np.arange(12), unit=["PA", "US"] * 6, pollster=[f"Pollster {x}" for x in "ABCDEFGHIJKL"]
    )
    outlook = outlooks(CAMPAIGN.having(polls=rows))["hybrid"]
    weights = {part.name: part.weight for part in outlook.parts}
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["state polls"][INDEX["PA"]] > 0.5
    assert weights["state polls"][INDEX["OH"]] == 0
    assert outlook.covariance[INDEX["OH"], INDEX["OH"]] > outlook.covariance[INDEX["PA"], INDEX["PA"]]


@pytest.mark.parametrize("days_ago", [[], [1000]])
def test_with_no_polls_or_only_a_stale_one_it_is_the_fundamentals(days_ago):
    campaign = CAMPAIGN.having(polls=polled(days_ago, [20])) if days_ago else CAMPAIGN.without("polls")
    built = outlooks(campaign)
    assert built["hybrid"].centre == pytest.approx(built["fundamentals"].centre)
    assert built["hybrid"].covariance == pytest.approx(built["fundamentals"].covariance)
