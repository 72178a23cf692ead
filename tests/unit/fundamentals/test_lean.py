import numpy as np
import pandas as pd
import pytest

from ballotcast.election.states import STATES
from ballotcast.election.units import DISTRICTS, INDEX
from ballotcast.errors import TooLittleDataError
from ballotcast.fundamentals.lean import estimate_lean, past_margins
from tests.made_up import made_up_campaign

CAMPAIGN = made_up_campaign()
RESULTS = CAMPAIGN.tables["results"]


def election(year, units=(*STATES, "US"), **margins):
    halves = np.array([margins.get(code.replace("-", ""), 0) / 2 for code in units])
    columns = {"year": year, "released": pd.Timestamp(year, 12, 1), "votes": np.nan}
    return pd.DataFrame({"unit": units, "dem": 45 + 0.9 * halves, "rep": 45 - 0.9 * halves} | columns)


def lean_from(*elections):
    return estimate_lean(CAMPAIGN.having(results=pd.concat(elections)).snapshot(), (0.75, 0.25))


def test_lean_is_three_quarters_the_last_election_relative_to_the_nation():
    lean = lean_from(election(2008, OH=50), election(2012, OH=3, US=4), election(2016, OH=-8, US=2))
    assert lean.margin[[INDEX["OH"], INDEX["US"]]] == pytest.approx([0.75 * -10 + 0.25 * -1, 0])
    assert lean.last_national_margin == pytest.approx(2)


def test_one_election_is_enough_and_districts_take_their_states_lean():
    lean = lean_from(election(2016, ME=5, US=2))
    assert lean.margin[[INDEX["ME"], INDEX["ME-1"], INDEX["ME-2"]]] == pytest.approx(3)
    assert [gap.split(":")[0] for gap in lean.missing] == ["older results", "district results"]


def test_a_district_with_one_result_keeps_its_distance_from_its_state():
    lean = lean_from(election(2012, ME=16), election(2016, (*STATES, *DISTRICTS, "US"), ME=4, ME2=-10))
    assert lean.margin[INDEX["ME-2"]] == pytest.approx(7 - 14)


def test_the_nation_is_derived_from_votes_or_else_from_population():
    states = RESULTS[RESULTS["unit"].isin(STATES)]
    shares = states.assign(votes=np.nan)
    electorate = CAMPAIGN.having(results=shares).snapshot().electorate
    assert past_margins(states, 2016)[-1] == pytest.approx(2)
    assert past_margins(shares, 2016, electorate)[-1] == pytest.approx(2)
    assert np.isnan(past_margins(shares, 2016)[-1])


def test_a_state_with_no_result_is_named():
    with pytest.raises(TooLittleDataError, match="no recent result for OH"):
        lean_from(election(2016).query("unit != 'OH'"))


def test_a_landslide_stays_within_100_points():
    assert lean_from(election(2016, DC=92)).at(15).max() == 98
