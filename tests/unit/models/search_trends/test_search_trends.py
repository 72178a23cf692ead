from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

from ballotcast.election.states import STATES
from ballotcast.election.units import INDEX
from ballotcast.errors import TooLittleDataError
from ballotcast.fundamentals.lean import partisan_lean, past_margins
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.search_trends.constants import SearchRules
from ballotcast.models.search_trends.past_misses import PRIOR, fit_beta, fit_polling_error, fit_weibull
from ballotcast.models.search_trends.regression import estimate_from_trends, scaled_interest
from tests.made_up import made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

CAMPAIGN = without_conventions(made_up_campaign())
TRENDS = CAMPAIGN.tables["trends"]
AT_STATES = [INDEX[code] for code in STATES]


def outlook(campaign, days_left=0):
    return build_outlooks(campaign.snapshot(days_left), models=["search-trends"])["search-trends"]


def estimate(trends=TRENDS, **rules):
    return estimate_from_trends(CAMPAIGN.having(trends=trends).snapshot(), SearchRules(**rules)).margin[
        AT_STATES
    ]


def result(year):
    return past_margins(CAMPAIGN.tables["results"], year)[AT_STATES]


def test_each_outlet_is_scaled_alone_and_fox_is_flipped():
    scaled = scaled_interest(TRENDS, 2020, SearchRules())
    assert scaled.min(axis=0).tolist() == [0] * 5
    assert scaled.max(axis=0).tolist() == [1] * 5
    assert scaled[STATES.index("DC")].tolist() == [1] * 5


def test_the_estimate_follows_the_authors_steps():
    def design(year):
        interest = TRENDS[TRENDS["year"] == year].pivot(index="unit", columns="term", values="interest")
        return ((interest - interest.min()) / (interest.max() - interest.min())).assign(intercept=1)

    regression = OLS(result(2012), design(2016)).fit()
    expected = regression.predict(design(2020)) - 0.75 * (regression.fittedvalues - result(2016))
    assert estimate() == pytest.approx((expected - expected.median()).to_numpy())


def test_unchanged_searches_with_the_full_correction_give_the_last_result():
    last = TRENDS[TRENDS["year"] == 2016]
    found = estimate(pd.concat([last, last.assign(year=2020)]), correction=1.0)
    assert found == pytest.approx(result(2016) - np.median(result(2016)))


def test_only_an_outlets_latest_export_counts_whatever_its_scale():
    fox = TRENDS.query("year == 2020 and term == 'fox news'")
    again = fox.assign(interest=fox["interest"] / 2, released=pd.Timestamp("2020-09-01"))
    assert estimate(pd.concat([TRENDS, again])) == pytest.approx(estimate())


def test_the_outlets_are_configuration():
    renamed = TRENDS.replace({"term": {"msnbc": "outlet a"}})
    outlets = tuple(name.replace("msnbc", "Outlet A") for name in SearchRules().outlets)
    assert estimate(renamed, outlets=outlets) == pytest.approx(estimate())


@pytest.mark.parametrize("year", [2016, 2020])
def test_it_needs_two_consecutive_cycles_of_searches(year):
    with pytest.raises(TooLittleDataError, match=f"'fox news' for {year}"):
        outlook(CAMPAIGN.having(trends=TRENDS[TRENDS["year"] != year]))


def test_it_needs_two_past_elections():
    with pytest.raises(TooLittleDataError, match="results for 2012 and 2016"):
        outlook(CAMPAIGN.having(results=CAMPAIGN.tables["results"].query("year == 2016")))


def test_a_state_with_too_few_searches_rests_on_its_polls_and_is_named():
    found = outlook(CAMPAIGN.having(trends=TRENDS.query("not (unit == 'OH' and term == 'msnbc')")))
    assert [part.weight[INDEX["OH"]] for part in found.parts] == [0, 1, 0]
    assert found.missing == ("search interest in OH: the search trends are left out there",)


def test_a_third_is_searches_and_two_thirds_polls_or_else_lean_and_the_nation():
    pollsters = [f"Pollster {number}" for number in range(100)]
    polls = poll_rows(pollster=pollsters, unit=["OH"] + ["US"] * 99, dem=53, rep=47)
    centre = outlook(CAMPAIGN.having(polls=polls)).centre
    searches = dict(zip(STATES, estimate(), strict=True))
    wyoming = partisan_lean(CAMPAIGN.snapshot())[INDEX["WY"]] + 6
    assert centre[INDEX["OH"]] == pytest.approx(searches["OH"] / 3 + 4)
    assert centre[INDEX["WY"]] == pytest.approx(searches["WY"] / 3 + 2 * wyoming / 3, abs=0.02)


def test_errors_come_from_three_families_beside_a_full_normal_block():
    factors = outlook(CAMPAIGN).factors
    normal = np.hstack([each.loadings for each in factors if each.family == "normal"])
    assert [each.family for each in factors if each.family != "normal"] == ["beta", "weibull", "logistic"]
    assert np.linalg.matrix_rank(normal) == 54


def test_the_fit_recovers_the_sizes_of_made_up_polling_errors():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([range(200), STATES], names=["year", "unit"]).to_frame(index=False)
    rows["margin"] = rng.normal(0, 5, 200)[rows["year"]] + rng.normal(0, 2, len(rows))
    fitted = fit_polling_error(SimpleNamespace(poll_errors=lambda: rows.assign(actual_margin=0.0)))
    assert fitted.shared_sd == pytest.approx(5, rel=0.15)
    assert fitted.own_sd == pytest.approx(2, rel=0.03)
    assert fit_polling_error(SimpleNamespace(poll_errors=lambda: rows[:0].assign(actual_margin=0.0))) == PRIOR


def test_the_fitted_shapes_follow_the_errors_skew():
    right_tailed = np.random.default_rng(0).weibull(2.5, 20_000)
    assert fit_weibull(right_tailed) == pytest.approx(2.5, abs=0.1)
    assert stats.beta(*fit_beta(right_tailed)).stats("s") > 0.05
    assert stats.beta(*fit_beta(-right_tailed)).stats("s") < -0.05
