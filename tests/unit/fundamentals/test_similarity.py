import numpy as np
import pytest

from ballotcast.election.states import STATES
from ballotcast.election.units import INDEX
from ballotcast.fundamentals.similarity import MEASURES, demographic_features, likeness
from tests.made_up import made_up_campaign

DEMOGRAPHY = made_up_campaign().tables["demography"]


@pytest.mark.parametrize("kept", [(*MEASURES, "latitude", "longitude"), ("white",), ()])
def test_likeness_is_a_correlation_matrix_with_no_negative_entry(kept):
    alike = likeness(DEMOGRAPHY[DEMOGRAPHY["measure"].isin(kept)])
    assert alike.correlation.min() >= 0
    assert np.diag(alike.correlation) == pytest.approx(1)
    assert alike.loadings @ alike.loadings.T == pytest.approx(alike.correlation, abs=1e-9)
    assert bool(alike.missing) == (len(kept) < len(MEASURES))


def test_without_demography_states_are_alike_by_region():
    ohio = likeness(DEMOGRAPHY[:0]).correlation[INDEX["OH"]]
    assert ohio[[INDEX["NE-2"], INDEX["TX"]]].tolist() == [1, 0]


def test_a_state_with_anothers_people_is_most_like_it():
    twin = DEMOGRAPHY[(DEMOGRAPHY["unit"] == "OH") & DEMOGRAPHY["measure"].isin(MEASURES)].assign(unit="UT")
    twinned = made_up_campaign().plus(demography=twin).tables["demography"]
    utah = likeness(twinned, geography_share=0).correlation[INDEX["UT"]]
    assert set(np.flatnonzero(utah > 0.999)) == {INDEX["UT"], INDEX["OH"]}


def test_districts_borrow_their_states_figures_and_an_incomplete_measure_is_dropped():
    rows = DEMOGRAPHY[DEMOGRAPHY["unit"].isin(STATES)].query("not (unit == 'OH' and measure == 'college')")
    features = demographic_features(rows)
    assert features.missing == ("demography: states are compared without college",)
    assert (features.scores[INDEX["ME-1"]] == features.scores[INDEX["ME-2"]]).all()
