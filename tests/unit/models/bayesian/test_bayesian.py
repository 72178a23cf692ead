"""The bayesian model against brute force and against simulated campaigns. All polls are made up."""

from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.doubts import USUAL_UNDECIDED, undecided_factor
from ballotcast.election.states import STATES
from ballotcast.election.units import AREAS, DRAWN, INDEX, STATE_OF
from ballotcast.fundamentals.logits import every_area
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.bayesian.campaign import Campaign
from ballotcast.models.bayesian.constants import BayesianConfig, PollSettings
from ballotcast.models.bayesian.opinion import likeliest_scales, track_opinion
from ballotcast.models.bayesian.outlook import PRIOR
from ballotcast.models.bayesian.shared_error import SHARED_ERROR
from tests.made_up import made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

SETTINGS = PollSettings()
BASE = without_conventions(made_up_campaign().without("polls"))
ELECTION_DAY = pd.Timestamp(BASE.cycle.election_day)
FIRMS = np.array([f"Pollster {number}" for number in range(25)])
POLLS_ALONE = BASE.without("economy", "approval", "demography", "experts", "trends").having(
    ratings=pd.DataFrame({"pollster": FIRMS, "released": pd.Timestamp("2017-01-01"), "score": 50, "bias": 0})
)
POPULATIONS = {"lv": 0.0, "rv": SETTINGS.registered_voters, "a": SETTINGS.adults}


@pytest.fixture(scope="module")
def prior():
    return PRIOR.compute(BASE.snapshot(), BayesianConfig())


def bayesian(campaign, days_left=0):
    return build_outlooks(campaign.snapshot(days_left), models=["bayesian"])["bayesian"]


def one_day_polls(days_left, **columns):
    days = ELECTION_DAY - pd.to_timedelta(days_left, "D")
    return poll_rows(start_date=days, end_date=days, released=days, **columns)


def state_walk_correlation(prior):
    members = np.array([[STATE_OF[code] == state for code in DRAWN] for state in STATES], float)
    members /= members.sum(axis=1, keepdims=True)
    return members @ prior.state_correlation @ members.T


def shared_errors(prior, averaging):
    """A point of margin is worth 1 / (200 p (1 - p)) logits at a share of p."""
    shares = averaging @ expit(prior.logits)
    stretch = 0.25 / (shares * (1 - shares))
    return SHARED_ERROR.load(2020).covariance(prior.state_correlation, averaging) * np.outer(stretch, stretch)


def mean_of(opinion, prior):
    return prior.logits + opinion.from_national_polls + opinion.from_own_polls + opinion.from_other_polls


def test_the_posterior_is_that_of_one_dense_normal_over_every_poll(prior, monkeypatch):
    rng, count, today = np.random.default_rng(1), 120, 21
    dem = rng.uniform(40, 54, count)
    rows = one_day_polls(
        rng.choice([21, 42, 63], count),  # knots of both walks, where they are exact
        pollster=rng.choice(FIRMS[:8], count),
        unit=rng.choice(["US", "US", "PA", "OH", "WI", "ME", "ME-2", "NE-2"], count),
        population=rng.choice(list(POPULATIONS), count),
        sponsored=rng.random(count) < 0.2,
        sample_size=rng.integers(400, 2000, count),
        dem=dem,
        rep=94 - dem,
    )
    snapshot = POLLS_ALONE.having(polls=rows).snapshot(today)
    polls, campaign = adjusted_polls(snapshot), Campaign(snapshot, prior, SETTINGS)
    scales, averaging = likeliest_scales(campaign), snapshot.electorate.averaging
    areas = polls["unit"].map(INDEX).to_numpy()
    days = (ELECTION_DAY - polls["end_date"]).dt.days.to_numpy()
    states = [STATES.index(STATE_OF.get(code, "AK")) for code in polls["unit"]]
    of_state = (polls["unit"] != "US").to_numpy()
    past = np.minimum.outer(days, days) - today

    def same(column):
        return np.equal.outer(*[polls[column].to_numpy()] * 2)

    prior_logits, slopes = every_area(prior.logits, averaging)
    errors = shared_errors(prior, averaging) * undecided_factor(snapshot) ** 2
    logits, sampling_variance = campaign.as_normal
    own = sampling_variance + SETTINGS.poll_noise**2 + (1 - polls["trust"].to_numpy()) * 0.06**2
    walks = state_walk_correlation(prior)[np.ix_(states, states)] * np.outer(of_state, of_state)
    covariance = (
        (slopes @ prior.covariance @ slopes.T + errors)[np.ix_(areas, areas)]
        + SETTINGS.national_step**2 / 3 * (today + scales.national_step**2 * past)
        + SETTINGS.state_step**2 / 21 * (today + scales.state_step**2 * past) * walks
        + SETTINGS.population_sd**2 * same("population") * (polls["population"] != "lv").to_numpy()
        + same("pollster") * (SETTINGS.house_effect**2 + SETTINGS.quirk**2 * same("unit"))
        + np.diag(own / polls["credit"].to_numpy())
    )
    surprise = logits - prior_logits[areas] - polls["population"].map(POPULATIONS).to_numpy()
    with_vote = slopes[areas] @ prior.covariance
    gain = np.linalg.solve(covariance, with_vote)

    monkeypatch.setattr("ballotcast.models.bayesian.opinion.race_corroboration", lambda _: 1.0)
    opinion = track_opinion(snapshot, prior, SETTINGS)
    assert polls["credit"].min() < 1
    np.testing.assert_allclose(mean_of(opinion, prior), prior.logits + surprise @ gain, atol=1e-8)
    np.testing.assert_allclose(opinion.covariance, prior.covariance - gain.T @ with_vote, atol=1e-10)
    np.testing.assert_allclose(opinion.from_national_polls, surprise[~of_state] @ gain[~of_state], atol=1e-8)
    surprise_density = (
        -(surprise @ np.linalg.solve(covariance, surprise) + np.linalg.slogdet(covariance)[1]) / 2
    )
    assert campaign.posterior(scales).log_evidence == pytest.approx(surprise_density)


def simulate(rng, prior, days_left, count=400, scales=(1, 1)):
    """A campaign with daily walks, votes that add up exactly, and binomial samples."""
    averaging = BASE.snapshot().electorate.averaging
    vote = rng.multivariate_normal(prior.logits, prior.covariance, method="cholesky")
    errors = shared_errors(prior, averaging)
    levels = logit(averaging @ expit(vote)) + rng.multivariate_normal(np.zeros(57), errors, method="cholesky")
    nation = rng.normal(0, scales[0] * SETTINGS.national_step / 3**0.5, 200).cumsum()
    steps = state_walk_correlation(prior) * (scales[1] * SETTINGS.state_step) ** 2 / 21
    states = rng.multivariate_normal(np.zeros(51), steps, 200, method="cholesky").cumsum(axis=0)
    walks = np.column_stack([*(states[:, STATES.index(STATE_OF[code])] for code in AREAS[:-1]), 0 * nation])
    houses = rng.normal(0, SETTINGS.house_effect, len(FIRMS))

    areas = np.where(rng.random(count) < 0.3, INDEX["US"], rng.integers(0, 56, count))
    days, firms = days_left + rng.integers(1, 100, count), rng.integers(0, len(FIRMS), count)
    populations = rng.integers(0, 3, count)
    effects = np.add(list(POPULATIONS.values()), [0, *rng.normal(0, SETTINGS.population_sd, 2)])
    logits = (
        levels[areas]
        + nation[days - 1]
        + walks[days - 1, areas]
        + effects[populations]
        + houses[firms]
        + rng.normal(0, SETTINGS.quirk, (len(FIRMS), 57))[firms, areas]
        + rng.normal(0, SETTINGS.poll_noise, count)
    )
    sizes = rng.integers(400, 2500, count)
    decided = 1 - np.interp(days_left, *USUAL_UNDECIDED) / 100
    dem = 100 * decided * rng.binomial(sizes, expit(logits)) / sizes
    rows = one_day_polls(
        days,
        pollster=FIRMS[firms],
        unit=np.array(AREAS)[areas],
        population=np.array(list(POPULATIONS))[populations],
        sample_size=(sizes / decided).round(),
        dem=dem,
        rep=100 * decided - dem,
    )
    today = logit(averaging[-1] @ expit(vote)) + np.append(0, nation)[days_left]
    return POLLS_ALONE.having(polls=rows).snapshot(days_left), vote, houses, today


def test_simulated_campaigns_are_recovered_with_calibrated_intervals(prior):
    rng = np.random.default_rng(2)
    scores, whitened, house_scores, curve_scores, misses, prior_misses = [], [], [], [], [], []
    for days_left in [0, 42] * 15:
        snapshot, vote, houses, today = simulate(rng, prior, days_left)
        opinion = track_opinion(snapshot, prior, SETTINGS)
        miss = mean_of(opinion, prior) - vote
        scores.append(miss / np.sqrt(opinion.covariance.diagonal()))
        whitened.append(np.linalg.solve(np.linalg.cholesky(opinion.covariance), miss))
        misses.append(miss)
        prior_misses.append(prior.logits - vote)
        true_house = dict(zip(FIRMS, 50 * houses, strict=True))
        house_scores += [
            (each.margin - true_house[each.name]) / each.sd for each in opinion.details.house_effects
        ]
        point = next(each for each in opinion.details.opinion if each.day == snapshot.as_of)
        curve_scores.append((point.margin - 100 * np.tanh(today / 2)) / point.sd)

    # Whitened, the 1,620 errors are independent: their sd has a standard error of 0.018. Unwhitened, each
    # campaign's share a national error, so their coverage is looser.
    assert np.std(whitened) == pytest.approx(1, abs=0.06)
    assert np.mean(np.abs(scores) < 1.2816) == pytest.approx(0.80, abs=0.07)
    assert np.mean(np.abs(scores) < 1.96) == pytest.approx(0.95, abs=0.04)
    assert np.std(house_scores) == pytest.approx(1, abs=0.1)
    assert np.sqrt(np.mean(np.square(curve_scores))) == pytest.approx(1, abs=0.3)
    assert np.std(misses) < 0.7 * np.std(prior_misses)


@pytest.mark.parametrize("scales", [(0.5, 3.0), (2.5, 1.0)])
def test_a_campaigns_own_movement_is_found(prior, scales):
    snapshot, *_ = simulate(np.random.default_rng(3), prior, 0, 3000, scales)
    found = likeliest_scales(Campaign(snapshot, prior, SETTINGS))
    assert np.log(found) == pytest.approx(np.log(scales), abs=0.4)


def test_shared_polling_errors_are_recovered_from_past_polls_without_their_noise():
    rng, years = np.random.default_rng(4), 150
    rows = pd.MultiIndex.from_product([range(years), [*DRAWN, "US"], FIRMS[:4]]).to_frame(index=False)
    rows.columns = ["year", "unit", "pollster"]
    states = rng.normal(0, 0.03, (years, 1)) + rng.normal(0, 0.05, (years, len(DRAWN)))
    shared = rng.normal(0, 0.1, (years, 1)) + np.column_stack([states, rng.normal(0, 0.03, years)])
    errors = np.repeat(shared.ravel(), 4) + rng.normal(0, 0.08, len(rows)) * (rows["unit"] != "US")
    polls = rows.assign(margin=50 * errors, actual_margin=0.0)
    found = SHARED_ERROR.compute(SimpleNamespace(poll_errors=lambda: polls))
    sizes = found.all_polls, found.state_polls.national, found.state_polls.state
    assert sizes == pytest.approx((0.1, 0.03, 0.05), rel=0.15)


def test_one_prolific_firm_counts_for_less_than_a_few_independent_ones():
    def pull(**columns):
        rows = one_day_polls(unit="WY", dem=45, rep=50, **columns)
        return bayesian(POLLS_ALONE.having(polls=rows)).centre[INDEX["WY"]]

    prolific = pull(days_left=np.arange(1, 61), sample_size=20_000 + np.arange(60))
    assert bayesian(POLLS_ALONE).centre[INDEX["WY"]] < prolific < pull(days_left=[2] * 6, pollster=FIRMS[:6])


def test_a_statewide_poll_moves_both_of_maines_districts_as_their_own():
    outlook = bayesian(BASE.having(polls=poll_rows(unit="ME", dem=75, rep=20)))
    own = next(part.margin for part in outlook.parts if part.name == "state polls")
    assert [DRAWN[index] for index in np.flatnonzero(own)] == ["ME-1", "ME-2"]
    assert own.max() > 5


def test_without_polls_the_forecast_is_the_prior_whose_states_add_up_to_the_nation():
    outlook = bayesian(BASE)
    priors = {effect.name: effect.margin for effect in outlook.details.priors}
    assert outlook.centre == pytest.approx([priors[code] for code in DRAWN])
    assert priors["US"] == pytest.approx(outlook.parts[0].margin[0])
    assert any(phrase.startswith("polls") for phrase in outlook.missing)


def test_the_curve_ends_at_the_popular_vote_on_election_day():
    outlook = bayesian(made_up_campaign(), days_left=30)
    curve = outlook.details.opinion
    assert curve[-1].day == BASE.cycle.election_day
    assert curve[-1].day - curve[-2].day == timedelta(3)
    assert curve[-1].margin == pytest.approx(outlook.electorate.averaging[-1] @ outlook.centre, abs=0.1)


def test_small_lopsided_samples_count_by_their_pooled_votes_as_binomials_do():
    def dc(dem):
        rows = one_day_polls([2] * 24, unit="DC", pollster=FIRMS[:24], sample_size=50, dem=dem, rep=100 - dem)
        return bayesian(POLLS_ALONE.having(polls=rows)).centre[INDEX["DC"]]

    # The mean of the scattered samples' logits is worth 6 points more than that of the steady ones.
    assert dc(np.tile([98, 82], 12)) == pytest.approx(dc(np.full(24, 90)), abs=0.5)


def test_a_unanimous_poll_leaves_dc_within_bounds():
    outlook = bayesian(BASE.having(polls=poll_rows(unit="DC", dem=99, rep=0.1, sample_size=50_000)))
    assert bayesian(BASE).centre[INDEX["DC"]] < outlook.centre[INDEX["DC"]] < 100
