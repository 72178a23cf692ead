from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ballotcast.election.units import DRAWN, INDEX, REGION_OF
from ballotcast.fundamentals.contests import past_contests
from ballotcast.fundamentals.lean import Lean, partisan_lean
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.configuration import Configuration
from ballotcast.models.four_index.constants import FourIndexConfig
from ballotcast.models.four_index.economic_index import INDICATORS, fit_index_scale, readings
from ballotcast.models.four_index.experts import AUTHORS_MARGINS, fit_rating_margins
from ballotcast.models.four_index.indexes import similarity_index
from ballotcast.models.four_index.outlook import blend
from ballotcast.sources.archive.files import Archive
from tests.made_up import made_up_campaign, poll_rows
from tests.unit.models.campaigns import without_conventions

CAMPAIGN = without_conventions(made_up_campaign())
OH, WY = INDEX["OH"], INDEX["WY"]


def outlook(campaign, days_left=0, **constants):
    configuration = Configuration.of({"four-index": constants})
    return build_outlooks(campaign.snapshot(days_left), configuration, ["four-index"])["four-index"]


def rated(*ratings):
    rows = pd.DataFrame(ratings, columns=["rater", "unit", "released", "rating"])
    return outlook(CAMPAIGN.having(experts=rows), rating_margins=AUTHORS_MARGINS).parts[2]


def past_of(year, **tables):
    return SimpleNamespace(
        year=year, cycles=tuple(range(2000, year, 4)), table=lambda kind: tables[kind.name]
    )


def test_each_index_weighs_its_share_of_the_points():
    parts = blend(
        {
            name: (np.ones(1), np.array([points]))
            for name, points in {"a": 100, "b": 80, "c": 60, "d": 40}.items()
        }
    )
    assert [part.weight.item() for part in parts] == pytest.approx(np.array([100, 80, 60, 40]) / 280)


@pytest.mark.archive
def test_the_blend_reproduces_the_authors_march_2020_margins():
    content = Archive.from_environment().read("ben2vec/jhkforecasts/presidential-forecast/data.csv")
    rows = pd.read_csv(BytesIO(content)).query("state != 'US'").set_index(["party", "forecast_date", "state"])
    rows = rows.filter(regex="_avg|_weight|proj_vote").astype(float)
    dem, rep = rows.loc["dem"], rows.loc["gop"]
    parts = blend(
        {
            name: ((dem[f"{name}_avg"] - rep[f"{name}_avg"]).to_numpy(), dem[f"{name}_weight"].to_numpy())
            for name in ("fund", "poll", "experts", "ss")
        }
    )
    assert len(dem) == 29 * 56
    # The author's shares have three decimals.
    expected = (dem["proj_vote"] - rep["proj_vote"]).to_numpy()
    assert sum(part.contribution for part in parts) == pytest.approx(expected, abs=0.003)


def test_fundamentals_have_75_points_and_experts_40():
    fundamentals, polling, experts, similar = outlook(CAMPAIGN.without("polls")).parts
    assert (fundamentals.weight, experts.weight) == (pytest.approx(75 / 115), pytest.approx(40 / 115))
    assert not polling.weight.any() and not similar.weight.any()


def test_before_the_nomination_each_matchup_counts_by_its_candidates_chance():
    matchups = poll_rows(
        poll_id="one survey", unit="OH", end_date="2020-01-10", dem_candidate=["Candidate A", "Candidate B"],
        dem=[55, 45], rep=[45, 55],
    )  # fmt: skip
    polling = outlook(CAMPAIGN.having(polls=matchups), days_left=290).parts[1]
    assert polling.margin[OH] == pytest.approx(0.6 * 10 + 0.4 * -10)


def test_raters_weigh_equally_by_their_latest_rating():
    experts = rated(
        ("Rater A", "OH", "2020-08-01", 4),
        ("Rater A", "OH", "2020-10-01", -2),
        ("Rater B", "OH", "2020-09-01", -3),
    )
    assert experts.margin[OH] == pytest.approx(-(5 + 12.5) / 2)
    assert np.flatnonzero(experts.weight).tolist() == [OH]


def test_a_district_takes_its_states_rating_only_if_it_has_none():
    experts = rated(("Rater A", "ME", "2020-10-01", 3), ("Rater A", "ME-2", "2020-10-01", 0))
    lean = partisan_lean(CAMPAIGN.snapshot())
    first = 12.5 + lean[INDEX["ME-1"]] - lean[INDEX["ME"]]
    assert experts.margin[[INDEX["ME-1"], INDEX["ME-2"]]] == pytest.approx([first, 0])


def test_a_rater_who_fell_silent_is_left_out():
    assert rated(("Rater A", "OH", "2020-10-01", 1), ("Rater B", "OH", "2020-01-14", -3)).margin[OH] == 3


def test_a_solid_state_takes_its_lean_only_beyond_20_and_on_the_same_side():
    ratings = {"WY": -4, "OH": -4, "CA": -4, "OK": -3}
    experts = rated(*(("Rater A", unit, "2020-10-01", rating) for unit, rating in ratings.items()))
    expected = [partisan_lean(CAMPAIGN.snapshot())[WY], -19, -19, -12.5]
    assert experts.margin[[INDEX[unit] for unit in ratings]] == pytest.approx(expected)


def test_a_ratings_margin_is_the_median_of_its_races_and_of_the_prior():
    units = list(DRAWN[:21])
    ratings = pd.DataFrame(
        {"rater": "Rater A", "unit": units, "released": pd.Timestamp("2004-11-02"), "rating": -2}
    )
    halves = np.arange(6, 27) / 2
    results = pd.DataFrame(
        {"year": 2004, "unit": units, "dem": 50 - halves, "rep": 50 + halves, "votes": 1.0}
    )
    # Ten races at 5 and one each from 6 to 26: the 16th of 31 is 11.
    assert fit_rating_margins(past_of(2008, experts=ratings, results=results)).points == pytest.approx(
        (3, 11, 12.5, 19)
    )


def test_similar_states_lend_their_departures_from_lean():
    lean = Lean(np.linspace(-20, 20, 57), 0.0, ())
    scores = np.tile(np.arange(54.0), (54, 1))
    polling, points = np.full(54, np.nan), np.zeros(54)
    # The ten most like unit 0 are 44 to 53. Unit 43 is the eleventh.
    for unit, departure in {53: 6, 44: 2, 43: 50}.items():
        polling[unit], points[unit] = lean.margin[unit] + departure, 90
    margins, earned = similarity_index(FourIndexConfig(), scores, polling, points, lean)
    assert margins[0] == pytest.approx(-20 + (53 * 6 + 44 * 2) / 97)
    assert earned[0] == pytest.approx(25 * 0.9 * 97 / sum(range(44, 54)))


def test_polls_take_points_from_similarity_and_lower_the_variance():
    more = CAMPAIGN.plus(polls=poll_rows(unit="WY", pollster=[f"Pollster {letter}" for letter in "ABCDEFGH"]))
    before, after = outlook(CAMPAIGN), outlook(more)
    points = [75 * each.parts[3].weight / each.parts[0].weight for each in (before, after)]
    assert 0 < points[1][WY] < points[0][WY] <= points[0].max() <= 25
    assert after.covariance[WY, WY] < 0.8 * before.covariance[WY, WY]


def booming(campaign):
    economy = campaign.tables["economy"]
    boom = economy["series"].isin(["payrolls", "income", "production", "stocks"])
    years = (economy["period"] - economy["period"].min()).dt.days / 365
    return campaign.having(economy=economy.assign(value=economy["value"] * np.exp(0.05 * years * boom)))


def gain_from_boom(campaign, days_left):
    with_boom, without = (
        outlook(each, days_left).parts[0].margin[OH] for each in (booming(campaign), campaign)
    )
    return with_boom - without


def test_a_boom_helps_the_incumbent_party_until_polls_take_over():
    assert gain_from_boom(made_up_campaign(2016), 190) > 0.5
    assert gain_from_boom(CAMPAIGN, 190) < -0.5
    assert abs(gain_from_boom(CAMPAIGN, 110)) < 0.2
    assert gain_from_boom(CAMPAIGN.without("polls"), 110) < -2


def test_readings_are_yearly_changes_signed_so_that_higher_is_better():
    periods = pd.to_datetime(["2019-03-01", "2020-02-01", "2020-03-01"])
    rows = pd.concat(
        pd.DataFrame(
            {"series": series, "unit": "US", "period": periods, "released": periods, "value": [4, 9, 5]}
        )
        for series in INDICATORS
    )
    latest = {series: each.iloc[-1] for series, each in readings(rows).items()}
    assert [latest[name] for name in ("payrolls", "prices", "unemployment", "sentiment")] == [25, -25, -1, 5]


def test_the_fit_recovers_what_an_index_point_is_worth():
    """Only sentiment has an index here, and the incumbent party wins by 12 points for each unit of it."""
    rng = np.random.default_rng(0)
    months = pd.date_range("1940-01-01", "2016-11-01", freq="MS")
    sentiment = pd.Series(rng.normal(90, 10, len(months)), months)
    economy = pd.concat(
        pd.DataFrame(
            {"series": series, "unit": "US", "period": months, "released": months, "value": sentiment}
        )[: None if series == "sentiment" else 60]
        for series in INDICATORS
    )
    years = range(1972, 2017, 4)
    halves = np.array(
        [past_contests()[y].incumbent_sign * 0.6 * (sentiment[f"{y}-06-01"] - 90) for y in years]
    )
    results = pd.DataFrame(
        {"year": years, "unit": "US", "dem": 50 + halves, "rep": 50 - halves, "votes": 1.0}
    )
    scale = fit_index_scale(past_of(2020, economy=economy, results=results))
    assert (scale.norms[-1].usual, scale.norms[-1].spread) == pytest.approx((90, 10), abs=1)
    assert 10 < scale.points_per_index < 12.5


def test_draws_are_national_regional_and_the_units_own():
    found = outlook(CAMPAIGN, nation={"prior_sd": 0, "states_sd": 0})
    sd = np.sqrt(np.diag(found.covariance))
    regions = np.array([REGION_OF[code] for code in DRAWN])
    expected = 0.6 + 0.15 * (regions[:, None] == regions) + 0.25 * np.eye(len(DRAWN))
    assert found.covariance / np.outer(sd, sd) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("year", "chance"), [(2008, 0.8), (2020, 0.2)])
def test_a_tie_goes_four_times_in_five_to_the_party_with_most_delegations(year, chance):
    assert outlook(made_up_campaign(year)).tie_dem_chance == pytest.approx(chance)


def test_it_names_the_indexes_that_it_lacks():
    assert outlook(CAMPAIGN).missing == ()
    missing = " ".join(outlook(CAMPAIGN.without("polls", "economy", "experts")).missing)
    assert all(words in missing for words in ("economic index", "similar-states", "experts' index"))
