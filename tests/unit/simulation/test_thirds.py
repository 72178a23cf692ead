"""A third winner in the kernel, the Tally and the Forecast, against plain arithmetic. All figures are made up."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from ballotcast.election.units import INDEX, UNITS
from ballotcast.simulation import simulate
from ballotcast.simulation.forecast import blank_forecast, fill_forecast
from ballotcast.simulation.kernel import Kernel
from ballotcast.simulation.tally import Tally
from ballotcast.wire.outlooks import decode_draws, decode_outlook, encode_draws, encode_outlook
from tests.unit.simulation.outlooks import VOTES, made_up_outlook, made_up_third, three_way_run


def unit_of(forecast, code):
    return next(unit for unit in forecast.units if unit.code == code)


def test_the_plurality_carries_a_unit_and_shares_are_means_of_all_votes():
    outlook, forecast = three_way_run()
    rng, count = np.random.default_rng(0), 200_000
    for code in ("UT", "NM", "OH"):
        at = INDEX[code]
        margins = rng.normal(outlook.centre[at], np.sqrt(outlook.covariance[at, at]), count)
        thirds = [
            each.odds[at] * rng.lognormal(0, each.sd[at], count) for each in outlook.thirds if each.odds[at]
        ]
        votes = np.array([0.5 + margins / 200, 0.5 - margins / 200, *thirds])
        unit = unit_of(forecast, code)
        wins = np.bincount(votes.argmax(axis=0), minlength=len(votes)) / count
        assert [each.win_probability for each in unit.shares] == pytest.approx(wins, abs=0.012)
        assert [each.share for each in unit.shares] == pytest.approx(
            100 * (votes / votes.sum(0)).mean(1), abs=0.3
        )
        chances = unit.dem_win_probability, unit.rep_win_probability, unit.other_win_probability
        assert chances == pytest.approx((wins[0], wins[1], wins[2:].sum()), abs=0.012)
    assert "Candidate E" not in [each.candidate for each in unit_of(forecast, "OH").shares]
    assert sum(each.share for each in forecast.shares) == pytest.approx(100)


@pytest.mark.parametrize("strength", [0.3, 0.55])
def test_the_forecast_counts_its_own_elections(strength):
    thirds = (made_up_third("Candidate C", strength), made_up_third("Candidate D", UT=0.6, TX=0.5))
    outlook = replace(made_up_outlook(), thirds=thirds)
    drawn, forecast = (
        run(outlook, "test", simulations=3000) for run in (simulate.elections, simulate.forecast)
    )
    winners = np.where(drawn.third, drawn.third + 1, drawn.margins[:, :-1] < 0)
    dem, rep, first, second = ((winners == each) @ VOTES for each in range(4))

    assert (forecast.dem_win_probability, forecast.rep_win_probability) == (
        (dem > 269).mean(),
        (rep > 269).mean(),
    )
    assert forecast.other_win_probability == (first > 269).mean() == forecast.shares[2].win_probability > 0
    assert forecast.no_majority_probability == (np.max([dem, rep, first, second], axis=0) < 270).mean() > 0
    assert forecast.tie_probability == ((dem == 269) & (rep == 269)).mean()
    assert forecast.other_carries_probability == (first + second > 0).mean()
    means = forecast.dem_electoral_votes, forecast.rep_electoral_votes, forecast.other_electoral_votes
    assert means == pytest.approx((dem.mean(), rep.mean(), (first + second).mean()))
    assert forecast.rep_electoral_vote_quantiles.p90 == np.quantile(rep, 0.9, method="inverted_cdf")
    lost = winners[:, INDEX["TX"]] != 1
    assert unit_of(forecast, "TX").rep_wins_if_lost == pytest.approx((rep[lost] > 269).mean())


def test_a_unit_that_a_third_candidate_carries_never_tips_a_partys_win():
    outlook = replace(made_up_outlook(national=15), thirds=(made_up_third("Candidate C", 0, PA=50.0),))
    forecast = simulate.forecast(outlook, "test", simulations=1000)
    assert (forecast.dem_win_probability, unit_of(forecast, "PA").tipping_point_probability) == (1, 0)


def test_candidates_out_of_contention_change_no_chance():
    plain = made_up_outlook()
    before, after = (
        simulate.forecast(each, "test", simulations=1000)
        for each in (plain, replace(plain, thirds=(made_up_third("Candidate C"),)))
    )
    assert after.shares[2].share == pytest.approx(3, abs=0.1)
    for each in (before, after, *before.units, *after.units):
        each.ClearField("shares")
    assert before == after


def test_batches_travel_and_merge_to_the_same_forecast():
    outlook, forecast = three_way_run(1100)
    kernel, blank = Kernel(decode_outlook(encode_outlook(outlook))), blank_forecast(outlook, "made-up")
    first, second = (
        Tally.from_bytes(simulate.tally_batches(kernel, "made-up", 270, 1100, batches).to_bytes(), blank)
        for batches in ([1, 4], [0, 2, 3])
    )
    assert fill_forecast(blank, first + second, outlook.electorate) == forecast


def test_draws_name_each_third_winner():
    drawn = simulate.elections(three_way_run()[0], "test", simulations=100)
    message = encode_draws(drawn, three_way_run()[0].electorate)
    wins = zip(message.other_wins, message.other_winners, strict=True)
    named = {(message.codes[at % len(message.codes)], message.other_candidates[who]) for at, who in wins}
    assert named == {
        ("UT", "Candidate C"),
        ("NM", "Candidate C"),
        ("MN", "Candidate C"),
        ("UT", "Candidate D"),
    }
    assert np.array_equal(decode_draws(message).third, drawn.third)


def test_a_forecast_of_the_first_release_gains_the_republicans_figures():
    outlook = made_up_outlook()
    counts, blank = simulate.tally(outlook, "test", simulations=999), blank_forecast(outlook, "test")
    new, stored = (fill_forecast(blank, counts, outlook.electorate) for _ in range(2))
    for name in ("no_majority_probability", "rep_electoral_votes", "rep_electoral_vote_quantiles"):
        stored.ClearField(name)
    for unit in stored.units:
        unit.ClearField("rep_win_probability")
    import_module("ballotcast_services.runtime.migrations.0014_first_forecasts").complete(stored)
    assert stored.rep_electoral_vote_quantiles == new.rep_electoral_vote_quantiles
    assert stored.no_majority_probability == new.no_majority_probability > 0
    assert stored.rep_electoral_votes == pytest.approx(new.rep_electoral_votes)
    for code in UNITS:
        assert unit_of(stored, code).rep_win_probability == pytest.approx(
            unit_of(new, code).rep_win_probability
        )
