"""Contests other than the presidency's: made-up chambers, against exact sums and counts by hand."""

import numpy as np
import pytest
from scipy import stats

from ballotcast.simulation import simulate
from ballotcast.simulation.elections import decide
from ballotcast.simulation.forecast import blank_forecast, fill_forecast
from ballotcast.simulation.kernel import Kernel
from ballotcast.simulation.night.calls import as_conditions
from ballotcast.simulation.scenario import scenario
from ballotcast.simulation.tally import Tally
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.wire.outlooks import decode_outlook, encode_outlook
from tests.unit.simulation.outlooks import OWN_SD, SHARED_SD, chamber

SIMULATIONS = 10_000


def exact_seats(outlook, won=None):
    """Given the national error the seats are independent, so their total is a convolution.

    `won` is the place of a seat that the Democrat is known to have won.
    """
    swings = np.linspace(-6, 6, 401)
    totals = np.zeros((len(outlook.centre) + 1, len(swings)))
    totals[0] = stats.norm.pdf(swings) / stats.norm.pdf(swings).sum()
    for seat, chance in enumerate(stats.norm.cdf((outlook.centre[:, None] + SHARED_SD * swings) / OWN_SD)):
        totals = (seat != won) * (1 - chance) * totals + chance * np.roll(totals, 1, axis=0)
    return totals.sum(axis=1) / totals.sum()


@pytest.mark.parametrize(("seats", "majority"), [(435, 218), (100, 51)])
def test_a_chamber_that_travels_as_a_run_does_matches_the_exact_distribution_of_seats(seats, majority):
    outlook = chamber([1] * seats)
    kernel, blank = Kernel(decode_outlook(encode_outlook(outlook))), blank_forecast(outlook, "test")
    first, second = (
        Tally.from_bytes(simulate.tally_batches(kernel, "test", 1, SIMULATIONS, batches).to_bytes(), blank)
        for batches in (range(15), range(15, 40))
    )
    forecast, exact = fill_forecast(blank, first + second, outlook.electorate), exact_seats(outlook)
    close = {"abs": 2 / np.sqrt(SIMULATIONS)}

    assert np.cumsum(forecast.electoral_vote_histogram) == pytest.approx(exact.cumsum(), **close)
    assert forecast.dem_win_probability == pytest.approx(exact[majority:].sum(), **close)
    assert forecast.rep_win_probability == pytest.approx(exact[: seats - majority + 1].sum(), **close)
    assert forecast.tie_probability == (0 if seats % 2 else pytest.approx(exact[seats // 2], **close))
    chances = stats.norm.cdf(outlook.centre / np.hypot(SHARED_SD, OWN_SD))
    assert {unit.code: unit.dem_win_probability for unit in forecast.units} == pytest.approx(
        dict(zip(outlook.electorate.units, chances, strict=True)), **close
    )


def test_a_scenario_on_435_seats_matches_the_exact_distribution():
    outlook = chamber([1] * 435)
    seat = int(np.abs(outlook.centre + 8).argmin())
    code, run = outlook.electorate.units[seat], blank_forecast(outlook, "test")
    run.simulations = SIMULATIONS
    result = scenario(outlook, run, [f"{code}=dem", "winner=rep"])

    exact = exact_seats(outlook, won=seat) * (np.arange(436) < 218)
    close = {"abs": 2 / np.sqrt(result.effective_simulations)}
    assert np.cumsum(result.electoral_vote_histogram) == pytest.approx(exact.cumsum() / exact.sum(), **close)
    assert [unit.code for unit in result.units if unit.decided] == [code]


def test_every_one_of_435_seats_can_be_called():
    house = chamber([1] * 435).electorate
    assert len(as_conditions([Call(unit=code, party="dem") for code in house.units], house, ())) == 435


@pytest.mark.parametrize("votes", [[1] * 435, [1, 1, 1], [40_001, *range(1000, 1100)]], ids=len)
def test_the_deciding_seat_is_the_one_that_completes_the_winners_majority(votes):
    outlook = chamber(votes)
    margins = simulate.draws(outlook, "test", simulations=100)
    for row, (dem_votes, deciding) in zip(margins[:, :-1], decide(margins, outlook.electorate), strict=True):
        assert dem_votes == np.dot(row >= 0, votes)
        lineup = np.argsort(-row if 2 * dem_votes > sum(votes) else row)
        assert row[deciding] == row[lineup[np.argmax(2 * np.cumsum(np.take(votes, lineup)) > sum(votes))]]
