"""The kernel, Tallies and Forecasts against brute force and SciPy. The Outlooks are made up."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.units import AREAS, DRAWN, INDEX, UNITS, presidential_electorate
from ballotcast.errors import InputError, LimitError
from ballotcast.simulation import simulate
from ballotcast.simulation.elections import Elections, decide
from ballotcast.simulation.forecast import LEVELS, blank_forecast
from ballotcast.simulation.kernel import MAX_SIMULATIONS, Kernel, batch_count
from ballotcast.simulation.outlook import Factors, Outlook, Part
from ballotcast.simulation.tally import Tally
from ballotcast.wire.outlooks import decode_outlook, encode_outlook
from tests.made_up import LEAN

VOTES = np.array(built_in_cycle(2020).unit_votes)
ELECTORATE = presidential_electorate(VOTES, 1000.0 * VOTES[:54] + np.arange(54))
SHARED = Factors("shared", np.column_stack([np.full(54, 3.0), np.linspace(-1.5, 1.5, 54)]))
OWN = Factors("own", np.diag(np.linspace(2, 4, 54)))


def outlook(*factors, centre=LEAN / 2 + 1, **options):
    return Outlook(ELECTORATE, (Part("lean", centre, np.ones(54)),), factors or (SHARED, OWN), **options)


@pytest.fixture(scope="module")
def elections():
    return simulate.draws(outlook(), "test")


@pytest.fixture(scope="module")
def forecast():
    return simulate.forecast(outlook(tie_dem_chance=0.2), "test")


def counted_by_hand(margins):
    """One election's Democratic votes and deciding unit."""
    dem_votes = sum(VOTES[i] for i in range(56) if margins[i] >= 0)

    def reaching_270(order):
        return next(i for i, total in zip(order, np.cumsum(VOTES[order]), strict=True) if total >= 270)

    most_republican_first = sorted(range(56), key=lambda i: margins[i])
    for_dem, for_rep = reaching_270(most_republican_first[::-1]), reaching_270(most_republican_first)
    if dem_votes == 269:
        return dem_votes, min(for_dem, for_rep, key=lambda i: abs(margins[i] + 0.5))
    return dem_votes, for_dem if dem_votes > 269 else for_rep


def test_draws_have_the_stated_means_and_covariance(elections):
    drawn, covariance = (elections[:, :54] + 0.5) / 100, outlook().covariance
    sd = np.sqrt(np.diag(covariance))
    assert np.abs((drawn.mean(axis=0) - outlook().centre) / sd).max() < 4.5 / np.sqrt(50_000)
    assert np.abs((np.cov(drawn.T) - covariance) / np.outer(sd, sd)).max() < 4.5 * np.sqrt(2 / 50_000)


def test_state_chances_are_the_normal_probabilities(forecast):
    expected = stats.norm.cdf(outlook().centre / np.sqrt(np.diag(outlook().covariance)))
    simulated = {unit.code: unit.dem_win_probability for unit in forecast.units}
    assert [simulated[code] for code in DRAWN] == pytest.approx(expected, abs=4 * 0.5 / np.sqrt(50_000))


@pytest.mark.parametrize(
    ("family", "shape", "reference"),
    [
        ("student_t", (5,), stats.t(5)),
        ("logistic", (), stats.logistic()),
        ("beta", (2, 5), stats.beta(2, 5)),
        ("weibull", (1.7,), stats.weibull_min(1.7)),
    ],
)
def test_each_family_is_drawn_with_mean_0_and_variance_1(family, shape, reference):
    skewed = outlook(Factors("own", 0.001 * np.eye(54)), Factors("x", np.full((54, 1), 5.0), family, shape))
    standard = ((simulate.draws(skewed, "test", simulations=20_000)[:, 0] + 0.5) / 100 - skewed.centre[0]) / 5
    assert stats.kstest(standard * reference.std() + reference.mean(), reference.cdf).pvalue > 0.001


def test_a_shared_scale_makes_each_margin_student_t():
    fat = outlook(tail_df=5)
    errors = (simulate.draws(fat, "test", simulations=20_000)[:, 0] + 0.5) / 100 - fat.centre[0]
    assert stats.kstest(errors, stats.t(5, scale=np.sqrt(fat.covariance[0, 0] * 3 / 5)).cdf).pvalue > 0.001


def test_the_logit_link_is_normal_in_the_log_odds_of_the_share():
    bounded = outlook(Factors("own", 0.3 * np.eye(54)), centre=np.full(54, 80.0), link="logit")
    shares = 0.5 + (simulate.draws(bounded, "test", simulations=5000)[:, 7] + 0.5) / 20_000
    assert stats.kstest(np.log(shares / (1 - shares)), stats.norm(np.log(9), 0.3).cdf).pvalue > 0.001


def test_no_margin_passes_100_points():
    wild = simulate.draws(outlook(Factors("own", 500 * np.eye(54))), "test", simulations=500)
    assert (wild.min(), wild.max()) == (-10_000, 9999)


@pytest.mark.parametrize(
    ("whole", "parts"), [("ME", ["ME-1", "ME-2"]), ("NE", ["NE-1", "NE-2", "NE-3"]), ("US", DRAWN)]
)
def test_states_and_the_nation_are_their_parts_weighted_by_voters(elections, whole, parts):
    places = [INDEX[code] for code in parts]
    expected = np.average(elections[:, places], axis=1, weights=ELECTORATE.voters[places])
    assert np.abs(elections[:, INDEX[whole]] - expected).max() < 1.01


def test_votes_and_tipping_points_match_a_count_by_hand(elections):
    outcomes = decide(elections, ELECTORATE)
    ties = np.flatnonzero(outcomes[:, 0] == 269)
    assert len(ties) > 50
    for row in [*range(300), *ties]:
        votes, deciding = counted_by_hand(elections[row].tolist())
        assert outcomes[row, 0] == votes
        assert abs(elections[row, outcomes[row, 1]] + 0.5) == abs(elections[row, deciding] + 0.5)


def test_seed_model_and_index_fix_a_batch():
    kernel = Kernel(outlook(tail_df=6))
    alone = kernel.draw(1, "a", [7]).margins
    assert np.array_equal(kernel.draw(1, "a", [3, 7, 199]).margins[250:500], alone)
    for other in (kernel.draw(2, "a", [7]), kernel.draw(1, "b", [7]), kernel.draw(1, "a", [8])):
        assert not np.array_equal(other.margins, alone)


def test_an_outlook_draws_the_same_elections_after_travelling():
    sent = outlook(SHARED, OWN, Factors("x", np.ones((54, 2)), "beta", (2, 3)), tail_df=7, tie_dem_chance=0.0)
    received = decode_outlook(encode_outlook(sent))
    assert np.array_equal(Kernel(received).draw(1, "a", [0]).margins, Kernel(sent).draw(1, "a", [0]).margins)
    assert received.tie_dem_chance == 0.0


@settings(derandomize=True, deadline=None, max_examples=15)
@given(order=st.permutations(range(8)), cut=st.integers(0, 8))
def test_tallies_merge_to_the_same_in_any_order_and_grouping(elections, order, cut):
    def tally_of(batches):
        margins = np.concatenate([elections[:0], *(elections[250 * i : 250 * (i + 1)] for i in batches)])
        return Tally.of(Elections.of_two_parties(margins), ELECTORATE)

    blank = blank_forecast(outlook(), "test")
    merged = Tally.from_bytes(tally_of(order[:cut]).to_bytes(), blank) + tally_of(order[cut:])
    assert merged.to_bytes() == tally_of(range(8)).to_bytes()


def test_the_forecast_says_what_its_draws_do(elections, forecast):
    votes = (elections[:, :56] >= 0) @ VOTES
    dem, rep, popular = votes >= 270, votes <= 268, elections[:, -1] >= 0
    deciding = decide(elections, ELECTORATE)[:, 1]
    assert (forecast.dem_win_probability, forecast.rep_win_probability) == (dem.mean(), rep.mean())
    assert forecast.tie_probability == (votes == 269).mean()
    assert forecast.dem_presidency_probability == pytest.approx(dem.mean() + 0.2 * forecast.tie_probability)
    assert forecast.dem_electoral_votes == pytest.approx(votes.mean())
    assert forecast.electoral_vote_quantiles.p10 == np.quantile(votes, 0.1, method="inverted_cdf")
    assert forecast.electoral_vote_histogram[300] == (votes == 300).mean()
    assert forecast.dem_popular_only_probability == (popular & rep).mean()
    assert forecast.rep_popular_only_probability == (~popular & dem).mean()
    assert forecast.recount_probability == (np.abs(elections[np.arange(50_000), deciding] + 0.5) < 50).mean()

    unit = next(unit for unit in forecast.units if unit.code == "PA")
    margins = (elections[:, INDEX["PA"]] + 0.5) / 100
    assert unit.margin == pytest.approx(margins.mean())
    for level, fraction in LEVELS.items():
        assert getattr(unit, f"margin_{level}") == pytest.approx(np.quantile(margins, fraction), abs=0.03)
    assert unit.tipping_point_probability == (deciding == INDEX["PA"]).mean()
    assert unit.dem_carries_if_dem_wins == pytest.approx((margins[dem] > 0).mean())
    assert unit.rep_carries_if_rep_wins == pytest.approx((margins[rep] < 0).mean())
    assert unit.dem_wins_if_lost == pytest.approx(dem[margins < 0].mean())
    assert unit.rep_wins_if_lost == pytest.approx(rep[margins > 0].mean())
    assert sum(each.tipping_point_probability for each in forecast.units) == pytest.approx(1)
    assert sum(each.voter_power * each.voter_share for each in forecast.units) == pytest.approx(1)


def test_a_chance_given_something_that_never_happened_is_absent(forecast):
    assert not next(unit for unit in forecast.units if unit.code == "DC").HasField("dem_wins_if_lost")


def test_parts_sum_to_each_areas_centre():
    weight = np.linspace(0, 1, 54)
    parts = (Part("polls", np.where(weight > 0, LEAN, np.nan), weight), Part("lean", LEAN / 2, 1 - weight))
    blended = Outlook(ELECTORATE, parts, (OWN,))
    forecast = simulate.forecast(blended, "test", simulations=250)
    explained = {unit.code: unit.parts for unit in forecast.units} | {"US": forecast.popular_parts}
    sums = [sum(part.weight * part.margin for part in explained[code]) for code in AREAS]
    assert sums == pytest.approx(ELECTORATE.averaging @ blended.centre)


def test_the_stated_simulation_error_is_the_spread_across_seeds():
    forecasts = [simulate.forecast(outlook(), "test", seed, 5000) for seed in range(60)]
    spread = np.std([each.dem_win_probability for each in forecasts], ddof=1)
    assert np.mean([each.simulation_error for each in forecasts]) == pytest.approx(spread, rel=0.3)


def test_a_short_last_batch_is_counted_exactly():
    forecast = simulate.forecast(outlook(), "test", simulations=5101)
    assert (forecast.simulations, [unit.code for unit in forecast.units]) == (5101, sorted(UNITS))


def test_too_few_or_too_many_simulations_are_refused():
    with pytest.raises(InputError):
        batch_count(0)
    with pytest.raises(LimitError):
        batch_count(MAX_SIMULATIONS + 1)


def test_remembered_noise_gives_the_same_tallies():
    for each in (outlook(), outlook(centre=LEAN), outlook(tail_df=5), outlook()):
        again = simulate.tally(each, "test", simulations=500, noise=simulate.remembered_noise)
        assert again.to_bytes() == simulate.tally(each, "test", simulations=500).to_bytes()
