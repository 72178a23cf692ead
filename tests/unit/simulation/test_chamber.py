"""Contests other than the presidency's: made-up chambers, against exact sums and counts by hand."""

import numpy as np
import pytest
from scipy import stats

from ballotcast.simulation import simulate
from ballotcast.simulation.elections import decide
from ballotcast.simulation.forecast import blank_forecast, fill_forecast
from ballotcast.simulation.kernel import Kernel
from ballotcast.simulation.tally import Tally
from ballotcast.wire.outlooks import decode_outlook, encode_outlook
from tests.unit.simulation.outlooks import OWN_SD, SHARED_SD, chamber

SIMULATIONS = 10_000


def exact_seats(outlook):
    """Given the national error the seats are independent, so their total is a convolution."""
    swings = np.linspace(-6, 6, 401)
    totals = np.zeros((len(outlook.centre) + 1, len(swings)))
    totals[0] = stats.norm.pdf(swings) / stats.norm.pdf(swings).sum()
    for chance in stats.norm.cdf((outlook.centre[:, None] + SHARED_SD * swings) / OWN_SD):
        totals = (1 - chance) * totals + chance * np.roll(totals, 1, axis=0)
    return totals.sum(axis=1)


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


@pytest.mark.parametrize("votes", [[1] * 435, [1, 1, 1], [40_001, *range(1000, 1100)]], ids=len)
def test_the_deciding_seat_is_the_one_that_completes_the_winners_majority(votes):
    outlook = chamber(votes)
    margins = simulate.draws(outlook, "test", simulations=100)
    for row, (dem_votes, deciding) in zip(margins[:, :-1], decide(margins, outlook.electorate), strict=True):
        assert dem_votes == np.dot(row >= 0, votes)
        lineup = np.argsort(-row if 2 * dem_votes > sum(votes) else row)
        assert row[deciding] == row[lineup[np.argmax(2 * np.cumsum(np.take(votes, lineup)) > sum(votes))]]
