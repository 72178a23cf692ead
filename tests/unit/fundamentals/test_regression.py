"""The regressions against independent answers, on made-up data."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import cauchy

from ballotcast.election.states import REGIONS, STATES
from ballotcast.election.units import REGION_OF
from ballotcast.fundamentals.error_sizes import shrunk_sd, sizes_in_election
from ballotcast.fundamentals.regression import (
    Belief,
    Predictor,
    Regression,
    fit_mixed_regression,
    fit_regression,
)
from ballotcast.fundamentals.similarity import IN_REGION


def test_coefficients_are_the_mode_under_cauchy_priors():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 3, 6)
    y = 1 + 0.5 * x + rng.normal(0, 1, 6)
    noise = 8.0  # so wide that the prior matters

    def loss(b):
        return ((y - b[0] - b[1] * x) ** 2).sum() / (2 * noise**2) - cauchy.logpdf(
            b[1], 0, 2.5 * y.std() / x.std()
        )

    fitted = fit_regression(y, {"x": x}, noise**2 * np.eye(6), {}).coefficients
    assert fitted == pytest.approx(minimize(loss, [0, 0], tol=1e-10).x, abs=1e-4)
    assert abs(fitted[1]) < 0.9 * abs(np.polyfit(x, y, 1)[0])


@pytest.mark.parametrize("true_slope", [-0.4, 0.5])
def test_a_stated_prior_keeps_a_slope_on_its_side_as_a_grid_of_the_posterior_does(true_slope):
    rng = np.random.default_rng(0)
    x = rng.normal(1, 2, 12)
    y = true_slope * x + rng.normal(0, 1, 12)
    a, b = np.meshgrid(np.linspace(-4, 4, 401), np.linspace(-1.5, 0, 1500, endpoint=False) + 0.0005)
    squares = np.square(y - a[..., None] - b[..., None] * x).sum(axis=-1) + ((b + 0.3) / 0.15) ** 2
    weights = np.exp((squares.min() - squares) / 2).ravel()
    fitted = fit_regression(y, {"x": x}, np.eye(12), {"x": Belief(-0.3, 0.15)})
    grid = np.array([a.ravel(), b.ravel()])
    assert fitted.coefficients == pytest.approx(np.average(grid, 1, weights), abs=1e-3)
    assert fitted.covariance == pytest.approx(np.cov(grid, aweights=weights, ddof=0), abs=1e-3)


def test_a_predictions_covariance_is_that_of_simulated_coefficients_and_predictors():
    rng, draws = np.random.default_rng(1), 200_000
    regression = Regression(("intercept", "x"), (1.0, 2.0), ((0.5, 0.1), (0.1, 0.3)))
    x = Predictor(np.array([1.0, -2.0]), shared_sd=0.7, own_sd=np.array([0.0, 1.5]))
    b = rng.multivariate_normal(regression.coefficients, regression.covariance, draws)
    values = x.value + x.shared_sd * rng.normal(size=(draws, 1)) + x.own_sd * rng.normal(size=(draws, 2))
    outcomes = b[:, :1] + b[:, 1:] * values
    prediction = regression.predict({"x": x}, units=2)
    assert prediction.mean == pytest.approx(outcomes.mean(axis=0), abs=0.03)
    assert prediction.covariance == pytest.approx(np.cov(outcomes.T), rel=0.03)


def elections(rng, state_sds):
    regions = [REGIONS.index(REGION_OF[code]) for code in STATES]
    leans = rng.normal(0, 15, (len(state_sds), 51))
    outcomes = [
        0.9 * lean + rng.normal(0, 6) + rng.normal(0, sd / 2, 4)[regions] + rng.normal(0, sd, 51)
        for lean, sd in zip(leans, state_sds, strict=True)
    ]
    return outcomes, [{"lean": lean} for lean in leans]


def test_a_mixed_regression_recovers_its_slope_and_three_errors():
    regression, errors = fit_mixed_regression(
        *elections(np.random.default_rng(2), [4.0] * 20), usual_year_sd=6, beliefs={}
    )
    assert regression.coefficients[1] == pytest.approx(0.9, abs=0.03)
    assert (errors.national, errors.regional, errors.state) == pytest.approx((6, 2, 4), rel=0.3)


def test_recent_elections_set_the_size_of_the_next_errors():
    _, errors = fit_mixed_regression(
        *elections(np.random.default_rng(3), np.geomspace(12, 3, 12)), usual_year_sd=6, beliefs={}
    )
    assert 3 < errors.state < 4.5


def test_elections_errors_split_into_their_three_sources_without_the_noise():
    rng = np.random.default_rng(4)
    found = []
    for _ in range(1500):
        errors = 3 + IN_REGION @ rng.normal(0, 3, 4) + rng.normal(0, 4, 54) + rng.normal(0, 2, 54)
        sizes = sizes_in_election(np.where(rng.random(54) < 0.2, np.nan, errors), noise_variance=4)
        found.append([sizes.regional**2, sizes.state**2])
    assert np.sqrt(np.mean(found, axis=0)) == pytest.approx([3, 4], rel=0.04)


def test_with_no_record_an_error_has_its_priors_size():
    assert shrunk_sd([], 2.0) == 2
    assert shrunk_sd([16.0], 2.0) == pytest.approx(7**0.5)
