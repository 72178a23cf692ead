"""The fitted regressions at work on a made-up campaign."""

from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ballotcast.election.cycles import Ticket
from ballotcast.election.states import STATES
from ballotcast.election.units import AREAS, INDEX
from ballotcast.fitted import YEARS
from ballotcast.fundamentals.contests import past_contests
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.bayesian.national_prior import TIME_FOR_CHANGE, national_prior
from ballotcast.models.bayesian.state_prior import STATE_DIFFERENCES, election_day_prior
from ballotcast.models.fundamentals.regression import STATE_REGRESSION, predict_margins
from ballotcast.models.hybrid.elasticity import ELASTICITIES
from tests.made_up import made_up_campaign


def booming(campaign):
    economy = campaign.tables["economy"]
    years = economy["period"].dt.year - 2000 + economy["period"].dt.month / 12
    boost = np.where(economy["series"] == "gdp", 1.02**years, 1)
    return campaign.having(economy=economy.assign(value=economy["value"] * boost))


@pytest.mark.parametrize(("year", "incumbent_sign"), [(2012, 1), (2020, -1)])
def test_growth_helps_whichever_party_holds_the_presidency(year, incumbent_sign):
    plain, boom = made_up_campaign(year).snapshot(), booming(made_up_campaign(year)).snapshot()
    assert incumbent_sign * (national_prior(boom).logit - national_prior(plain).logit) > 0.02
    assert (incumbent_sign * (predict_margins(boom).mean - predict_margins(plain).mean) > 1).all()


@pytest.mark.parametrize("kind", ["economy", "approval"])
def test_a_missing_input_widens_the_national_prior_and_is_named(kind):
    whole, lacking = (
        national_prior(each.snapshot()) for each in (made_up_campaign(), made_up_campaign().without(kind))
    )
    assert lacking.variance > whole.variance
    assert any("no figure" in phrase for phrase in lacking.missing)


@pytest.mark.parametrize("model", ["fundamentals", "bayesian"])
def test_errors_are_wider_while_figures_stand_in(model):
    campaign = made_up_campaign().without("polls")
    near, far = (build_outlooks(campaign.snapshot(days), models=[model])[model] for days in (0, 700))
    assert (far.covariance.diagonal() > near.covariance.diagonal()).all()


def test_the_last_presidents_approval_is_not_read():
    campaign = made_up_campaign()
    day = pd.Timestamp("2016-12-10")
    stale = campaign.tables["approval"][:1].assign(start_date=day, end_date=day, released=day, approve=90)
    lacking = campaign.without("approval")
    assert national_prior(lacking.having(approval=stale).snapshot()) == national_prior(lacking.snapshot())


def test_elasticities_find_the_state_that_swings_most():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([range(1976, 2020, 4), AREAS], names=["year", "unit"]).to_frame()
    nation = np.repeat(rng.normal(0, 8, 11), len(AREAS))
    margin = nation * np.where(rows["unit"] == "OH", 1.5, 1) + rng.normal(0, 0.3, len(rows))
    results = rows.assign(dem=100 + margin, rep=100 - margin, votes=200.0)
    past = SimpleNamespace(year=2020, cycles=(2016,), table=lambda kind: results)
    expected = [1.5 if code == "OH" else 1 for code in STATES]
    assert ELASTICITIES.compute(past).by_state == pytest.approx(expected, abs=0.06)


def test_a_nominee_gains_at_home_and_the_nation_is_unmoved():
    campaign = made_up_campaign()
    moved = campaign.cycle.with_ticket(
        Ticket("dem", date(2020, 9, 1), "Joe Biden", "MT", "Kamala Harris", "CA")
    )
    before, after = (
        election_day_prior(each.snapshot(), 0.5) for each in (campaign, replace(campaign, cycle=moved))
    )
    change = after.logits - before.logits
    assert (change.argmax(), change.argmin()) == (INDEX["MT"], INDEX["DE"])
    assert after.national_logit == before.national_logit


def test_a_district_with_no_result_is_in_more_doubt():
    campaign = made_up_campaign()
    results = campaign.tables["results"]
    whole, lacking = (
        campaign.snapshot(),
        campaign.having(results=results[results["unit"].str.len() == 2]).snapshot(),
    )
    omaha = INDEX["NE-2"], INDEX["NE-2"]
    assert predict_margins(lacking).covariance[omaha] > predict_margins(whole).covariance[omaha] + 100


def test_the_fundamentals_keep_dc_under_100_points():
    campaign = made_up_campaign()
    results = campaign.tables["results"]
    unanimous = results.assign(rep=results["rep"].where(results["unit"] != "DC", 1))
    economy = campaign.tables["economy"]
    slump = economy.assign(value=economy["value"].where(economy["series"] != "gdp", 1 / economy["value"]))
    outlook = build_outlooks(
        campaign.having(results=unanimous, economy=slump).snapshot(), models=["fundamentals"]
    )
    assert outlook["fundamentals"].centre.max() == pytest.approx(98)


def test_every_election_from_1972_has_its_facts():
    assert list(past_contests()) == list(range(1972, 2029, 4))


@pytest.mark.parametrize("year", YEARS)
def test_every_cycles_fitted_effects_have_sensible_signs_and_sizes(year):
    def slopes(fit):
        regression = fit.load(year).regression
        return dict(zip(regression.terms, regression.coefficients, strict=True))

    economy, homes = slopes(STATE_REGRESSION), slopes(STATE_DIFFERENCES)
    assert (
        -1 < economy["state unemployment"] < 0 < economy["house prices"] < 0.2 < economy["GDP growth"] < 2.5
    )
    assert -0.12 < homes["last nominee's home"] < 0 < homes["running mate's home"] < homes["home"] < 0.12
    assert min(list(slopes(TIME_FOR_CHANGE).values())[1:]) > 0


def test_a_home_is_worth_less_in_a_large_state():
    def gain(home):
        campaign = made_up_campaign(2028)
        cycle = campaign.cycle.with_ticket(Ticket("dem", date(2028, 6, 1), "Candidate A", home))
        prior = election_day_prior(replace(campaign, cycle=cycle).snapshot(), 0.5)
        return 50 * (prior.logits - prior.logits_without_homes)[INDEX[home]]

    assert 0 < gain("FL") < 2 < gain("NH") < 6
