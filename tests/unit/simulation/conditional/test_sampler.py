"""The sampler against plain filtering, quadrature, and its own spread across seeds."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import integrate, stats

from ballotcast.election.units import DRAWN, INDEX, UNITS
from ballotcast.errors import InputError
from ballotcast.simulation.bounds import settle
from ballotcast.simulation.conditional.sampler import conditional_draws
from ballotcast.simulation.conditional.truncated import truncated_draws, truncated_moments
from ballotcast.simulation.conditions import parse_conditions
from ballotcast.simulation.outlook import Factors
from ballotcast.simulation.simulate import draws
from tests.unit.simulation.outlooks import KINDS, VOTES, made_up_outlook


def sample(outlook, given, seed=0, count=20_000):
    return conditional_draws(
        outlook, settle(parse_conditions(given.split(), outlook.electorate), outlook.electorate), seed, count
    )


@cache
def plain_draws(kind):
    return draws(made_up_outlook(kind), "plain", simulations=150_000)


def at(margins, code):
    return margins[:, INDEX[code]]


def total(margins):
    return (margins[:, : len(UNITS)] >= 0) @ VOTES


def summaries(margins):
    """Each area's margin, winner and squared distance from a central value, and the winner's total."""
    points = margins / 100
    off_centre = np.abs(points[:, [INDEX["US"], INDEX["OH"]]] - [3, -7]).clip(max=15) ** 2
    return np.column_stack([points, margins >= 0, off_centre, total(margins), total(margins) >= 270])


FILTERS = {
    "PA=rep FL=dem TX=..-6": lambda m: (at(m, "PA") < 0) & (at(m, "FL") >= 0) & (at(m, "TX") < -600),
    "US=1..1.5 ME=3.. NE=..-20": lambda m: (
        (at(m, "US") >= 100) & (at(m, "US") < 150) & (at(m, "ME") >= 300) & (at(m, "NE") < -2000)
    ),
    "winner=rep US=dem PA=dem": lambda m: (total(m) < 269) & (at(m, "US") >= 0) & (at(m, "PA") >= 0),
    "winner=tie": lambda m: total(m) == 269,
}


@pytest.mark.parametrize("given", FILTERS)
@pytest.mark.parametrize("kind", KINDS)
def test_scenarios_agree_with_plain_filtering(kind, given):
    sampled, plain = sample(made_up_outlook(kind), given), plain_draws(kind)
    assert FILTERS[given](sampled.margins).all()
    ours, theirs = summaries(sampled.margins), summaries(plain[FILTERS[given](plain)])
    assert len(theirs) > 500
    variance = np.maximum(ours.var(axis=0), theirs.var(axis=0)) + 1e-3
    errors = np.sqrt(variance * (1 / sampled.effective + 1 / len(theirs)))
    assert np.abs((ours.mean(axis=0) - theirs.mean(axis=0)) / errors).max() < 4.5


def test_an_underdog_below_one_in_a_thousand_can_still_win():
    outlook = made_up_outlook("normal", national=13)
    plain = draws(outlook, "plain", simulations=500_000)
    upsets = at(plain[total(plain) < 269], "US") / 100
    assert 100 < len(upsets) < 500
    sampled = sample(outlook, "winner=rep")
    assert sampled.effective > 2_000
    assert at(sampled.margins, "US").mean() / 100 == pytest.approx(upsets.mean(), abs=4 * stats.sem(upsets))


@pytest.mark.parametrize(("area", "df"), [("CA", None), ("DC", None), ("CA", 6), ("US", None), ("US", 6)])
def test_a_far_tail_matches_the_exact_answer(area, df):
    """In a multivariate normal or t, the mean of one margin is linear in another."""
    outlook = replace(made_up_outlook(), tail_df=df)
    averaging = outlook.electorate.averaging
    centres, covariance = averaging @ outlook.centre, averaging @ outlook.covariance @ averaging.T
    given, ohio = INDEX[area], INDEX["OH"]
    sd = np.sqrt(covariance[given, given])
    error = stats.t(df, scale=sd * np.sqrt((df - 2) / df)) if df else stats.norm(scale=sd)
    low, high = -35 - centres[given], -20 - centres[given]
    grid = np.linspace(low, high, 100_001)
    miss = np.average(grid, weights=np.exp(error.logpdf(grid) - error.logpdf(high)))

    sampled = sample(outlook, f"{area}=-35..-20")
    assert sampled.effective > 5_000
    for index in (given, ohio):
        margins = (sampled.margins[:, index] + 0.5) / 100
        expected = centres[index] + covariance[index, given] / sd**2 * miss
        assert margins.mean() == pytest.approx(expected, abs=4 * margins.std() / sampled.effective**0.5)


@pytest.mark.parametrize(
    ("family", "shape", "distribution"),
    [
        ("student_t", (5,), stats.t(5)),
        ("logistic", (), stats.logistic()),
        ("beta", (2, 5), stats.beta(2, 5)),
        ("weibull", (1.5,), stats.weibull_min(1.5)),
    ],
)
def test_a_rare_call_finds_the_shock_that_explains_it(family, shape, distribution):
    national = Factors("national", np.full((len(DRAWN), 1), 3.0), family, shape)
    outlook = replace(made_up_outlook(), factors=(national, Factors("state", 3 * np.eye(len(DRAWN)))))

    def shock(value):
        return 3 * (value - distribution.mean()) / distribution.std()

    values = np.linspace(*distribution.ppf([1e-12, 1 - 1e-12]), 200_001)
    centres = outlook.centre[INDEX["AL"]] + shock(values)
    density = distribution.pdf(values) * (stats.norm.cdf(5, centres, 3) - stats.norm.cdf(0, centres, 3))
    expected = integrate.trapezoid(density * shock(values)) / integrate.trapezoid(density)

    sampled = sample(outlook, "AL=0..5")
    moves = (at(sampled.margins, "OH") + 0.5) / 100 - outlook.centre[INDEX["OH"]]
    assert moves.mean() == pytest.approx(expected, abs=4 * moves.std() / sampled.effective**0.5)


@pytest.mark.parametrize(
    ("kind", "given"),
    [("fat tails", "VA=rep TX=dem MI=rep US=1..6"), ("logit", "winner=rep FL=dem")],
)
def test_the_effective_number_is_borne_out_by_the_spread_across_seeds(kind, given):
    samples = [sample(made_up_outlook(kind), given, seed) for seed in range(12)]
    means = np.array([each.margins.mean(axis=0) for each in samples])
    claimed = np.mean([each.margins.var(axis=0) / each.effective for each in samples], axis=0)
    assert 0.4 < (means.var(axis=0, ddof=1) / claimed).mean() < 1.3

    wins = [(total(each.margins) >= 270).mean() for each in samples]
    claimed_error = np.mean([each.win_error for each in samples])
    assert claimed_error / 2 <= np.std(wins, ddof=1) <= 1.6 * claimed_error


def test_conditions_beyond_reach_are_refused_rather_than_answered_from_a_few_draws():
    with pytest.raises(InputError, match="too unlikely"):
        sample(made_up_outlook(), "winner=tie US=30..")


def test_truncated_normals_hold_in_the_far_tails():
    low = np.array([-np.inf, -1, 0.5, 25, -np.inf, -3, 60])
    high = np.array([np.inf, 2, 0.501, np.inf, -12, -2, 61])
    exact = stats.truncnorm(low, high)
    mean, variance = truncated_moments(low, high)
    assert mean == pytest.approx(exact.mean(), abs=1e-6)
    assert variance == pytest.approx(exact.var(), rel=0.02)

    drawn, log_mass = truncated_draws(np.random.default_rng(0), np.tile(low, 4000), np.tile(high, 4000))
    assert stats.kstest(exact.cdf(drawn.reshape(4000, -1)).ravel(), "uniform").pvalue > 0.01
    assert log_mass[: len(low)] == pytest.approx(stats.norm.logpdf(mean) - exact.logpdf(mean), abs=1e-6)
