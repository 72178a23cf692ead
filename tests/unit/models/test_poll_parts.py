"""The three-leg, four-index and search-trends averages, against sums done by hand."""

import numpy as np
import pandas as pd
import pytest

from ballotcast.averages.common import onto_districts, size_factor
from ballotcast.election.units import AREAS, INDEX, PRESIDENTIAL_PLACES
from ballotcast.fundamentals.lean import Lean
from ballotcast.models.four_index.average import point_polls
from ballotcast.models.four_index.constants import PointRules
from ballotcast.models.nation import NationRules, expected_nation
from ballotcast.models.search_trends.average import loess_at_zero, smooth_polls
from ballotcast.models.search_trends.constants import LoessRules
from ballotcast.models.three_leg.averages import newer_polls, score_polls
from ballotcast.models.three_leg.constants import ScoreRules
from tests.made_up import made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

CAMPAIGN = without_conventions(made_up_campaign())
OH, US = INDEX["OH"], INDEX["US"]
AVERAGES = {
    "scored": lambda snapshot: score_polls(snapshot, ScoreRules()).average,
    "points": lambda snapshot: point_polls(snapshot, PointRules()).average,
    "loess": lambda snapshot: smooth_polls(snapshot, LoessRules()).average,
}


def snapshot_of(margins, ages, days_left=0, score=100.0, bias=0.0, **columns):
    """One-day Ohio polls, each by a pollster of its own unless they are named."""
    days = pd.Timestamp(CAMPAIGN.cycle.election_day) - pd.to_timedelta(np.add(ages, days_left), "D")
    halves = np.array(margins) / 2
    names = [f"Pollster {number}" for number in range(len(halves))]
    columns = {"pollster": names, "unit": "OH"} | columns
    polls = poll_rows(
        dem=50 + halves, rep=50 - halves, start_date=days, end_date=days, released=days, **columns
    )
    ratings = pd.DataFrame(
        {"pollster": names, "released": pd.Timestamp("2018"), "score": score, "bias": bias}
    )
    return CAMPAIGN.having(polls=polls, ratings=ratings).snapshot(days_left)


def by_area(default=np.nan, **values):
    return np.array([values.get(code.replace("-", ""), default) for code in AREAS], float)


@pytest.mark.parametrize("name", AVERAGES)
def test_an_average_is_its_polls_weights_times_their_adjusted_margins(name):
    snapshot = CAMPAIGN.snapshot(10)
    average = AVERAGES[name](snapshot)
    units = snapshot.polls["unit"]
    sums = pd.Series(average.poll_weights * average.adjusted_margins).groupby(units).sum()
    assert pd.Series(average.poll_weights).groupby(units).sum().to_numpy() == pytest.approx(1)
    assert average.margin == pytest.approx(sums.reindex(AREAS).to_numpy(), nan_ok=True)


@pytest.mark.parametrize("name", AVERAGES)
def test_a_poll_weighs_in_proportion_to_its_credit(name):
    snapshot = snapshot_of([0, 5], [3, 3], sponsored=[False, True])
    credit = snapshot.polls["credit"].to_numpy()
    assert credit.min() < 1
    assert AVERAGES[name](snapshot).poll_weights == pytest.approx(credit / credit.sum())


@pytest.mark.parametrize("name", ["scored", "points"])
def test_polls_weigh_by_grade_and_are_corrected_for_bias(name):
    snapshot = snapshot_of([4, 2], [0, 0], score=[90, 30], bias=[2, -4])
    assert AVERAGES[name](snapshot).margin[OH] == pytest.approx(0.75 * 2 + 0.25 * 6)


def test_sample_size_has_diminishing_returns():
    small, more, usual, large, larger = size_factor(np.array([100, 200, 800, 2000, 2100]), 1000)
    assert usual == 1
    assert more - small > 5 * (larger - large) > 0


def test_a_units_score_is_the_sum_of_its_polls():
    found = score_polls(snapshot_of([0, 9], [0, 7]), ScoreRules())
    assert found.scores[:2, OH] == pytest.approx([100 + 50, 100])
    assert found.margins[:2, OH] == pytest.approx([3, 9])


def test_age_costs_more_near_election_day_and_less_nationally():
    def score(days_left, unit):
        return score_polls(snapshot_of([0], [14], days_left, unit=unit), ScoreRules()).scores[0, INDEX[unit]]

    assert score(130, "OH") > score(14, "OH") > 3 * score(0, "OH")
    assert score(0, "US") > score(0, "OH")


def test_a_pollsters_older_polls_count_less_only_in_the_same_unit():
    def ohio_score(unit):
        polls = snapshot_of([0, 2], [7, 0], pollster="Pollster 0", unit=["OH", unit])
        return score_polls(polls, ScoreRules()).scores[0, OH]

    assert ohio_score("MT") == pytest.approx(50)
    assert ohio_score("OH") == pytest.approx(100 + 50 / 2)


def test_newer_polls_agrees_with_comparing_every_pair():
    rng = np.random.default_rng(0)
    series, ages, credit = rng.integers(0, 9, 200), rng.integers(0, 40, 200) / 2, rng.random(200)
    newer = (series[:, None] == series) & (ages[:, None] > ages)
    assert newer_polls(series, ages, credit) == pytest.approx(newer @ credit)


def test_points_fall_from_likely_voters_to_adults_and_halve_with_the_half_life():
    units = ["OH", "IA", "TX", "FL"]
    polls = snapshot_of([0] * 4, [0, 0, 0, 10], unit=units, population=["lv", "rv", "a", "lv"])
    points = point_polls(polls, PointRules()).points
    assert points[[INDEX[unit] for unit in units]] == pytest.approx([25, 20, 15, 12.5])


def test_a_large_sample_helps_a_good_pollster_more():
    def gain(score):
        polls = snapshot_of([0, 0], [0, 0], score=score, unit=["OH", "US"], sample_size=[800, 8000])
        points = point_polls(polls, PointRules()).points
        return points[US] / points[OH]

    assert gain(100) > gain(20) > 1


def test_an_old_state_poll_moves_with_the_nation():
    polls = snapshot_of([-5, 2, 8], [150, 150, 0], unit=["OH", "US", "US"])
    assert point_polls(polls, PointRules()).average.margin[[OH, US]] == pytest.approx([-5 + 6, 8], abs=0.01)


def test_loess_is_a_weighted_local_line():
    rng = np.random.default_rng(1)
    days, margins, credit = np.sort(rng.uniform(0, 44, 30)), rng.normal(0, 4, 30), rng.choice([0.5, 1], 30)
    _, intercept = np.polyfit(days, margins, 1, w=np.sqrt(credit * (1 - (days / 45) ** 3) ** 3))
    assert loess_at_zero(days, margins, credit, 45) == pytest.approx(intercept)


def test_loess_follows_a_trend_in_many_polls_and_never_extends_it():
    ages = np.repeat(np.arange(40), 5)
    for silence in (0, 60):
        polls = snapshot_of(5 - 0.2 * ages, ages + silence)
        assert AVERAGES["loess"](polls).margin[OH] == pytest.approx(5, abs=0.3)


def test_loess_stays_among_a_few_scattered_polls():
    assert 0 < AVERAGES["loess"](snapshot_of([10, 0, -10, 9], [30, 31, 32, 200])).margin[OH] < 3


def test_a_statewide_figure_informs_each_district_by_its_lean():
    lean = by_area(0, ME=4, ME1=16, ME2=-10)
    margins, weights = onto_districts(
        by_area(ME=10, ME2=0), by_area(0, ME=3, ME2=1), lean, PRESIDENTIAL_PLACES
    )
    maine = [INDEX["ME-1"], INDEX["ME-2"]]
    assert margins[maine] == pytest.approx([22, (3 * -4 + 0) / 4])
    assert weights[maine].tolist() == [3, 4]
    assert np.isnan(np.delete(margins, maine)).all()


def test_the_nation_falls_back_on_states_and_then_on_the_last_election():
    lean, rules = Lean(by_area(0, OH=-10), last_national_margin=-4, missing=()), NationRules()
    polled = expected_nation(by_area(US=6, OH=0), by_area(0, US=200, OH=1), lean, rules, 0)
    by_states = expected_nation(by_area(10, OH=0, US=np.nan), by_area(9, US=0), lean, rules, 0)
    unpolled = expected_nation(by_area(), by_area(0), lean, rules, 0)
    assert [polled.margin, by_states.margin, unpolled.margin] == pytest.approx([6, 9.76, -2], abs=0.02)
    assert polled.fallback_sd < 0.2 < 2 < by_states.fallback_sd < unpolled.fallback_sd == 5
    assert polled.missing == ()
    assert "state polls" in by_states.missing[0]
    assert "last election" in unpolled.missing[0]


def test_polls_far_from_the_election_foretell_only_part_of_the_nation():
    lean, rules = Lean(by_area(0), last_national_margin=0, missing=()), NationRules()
    near, far = (
        expected_nation(by_area(US=10), by_area(0, US=200), lean, rules, days) for days in (200, 400)
    )
    assert (near.margin, far.margin) == pytest.approx((10, 6), abs=0.02)
    assert far.fallback_sd > 3 > near.fallback_sd
