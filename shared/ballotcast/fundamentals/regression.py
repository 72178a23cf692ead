"""Linear regressions whose predictions know their own uncertainty.

    outcome = predictors @ coefficients + year effect + region-in-year effect + unit's own error

A slope has the prior that its caller states, or else Cauchy(0, 2.5) once outcome and predictor are scaled to
unit variance. Callers centre their predictors, so that the intercept is the typical outcome.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from ballotcast.election.arrays import Floats
from ballotcast.election.states import REGIONS, STATES
from ballotcast.election.units import REGION_OF
from ballotcast.fundamentals.error_sizes import ErrorSizes, shrunk_sd

INTERCEPT = "intercept"
CAUCHY_SCALE = 2.5
HALF_LIVES_ELECTIONS = (1, 2, 4, 8)
"""How fast an election may cease to say how large the next one's errors will be."""

_IN_REGION = np.array([[REGION_OF[code] == region for region in REGIONS] for code in STATES], float)


@dataclass(frozen=True)
class Belief:
    """A stated prior for a slope. It is a normal distribution, cut off so that the slope has its mean's sign."""

    mean: float
    sd: float


@dataclass(frozen=True, eq=False)
class Predictor:
    """One value for all units or one for each, with the doubt about it if it is a stand-in."""

    value: Floats | float
    shared_sd: Floats | float = 0.0
    """Of the part of its error that all units share."""
    own_sd: Floats | float = 0.0
    missing: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Prediction:
    terms: Mapping[str, Floats]
    """(units,) each term's contribution."""
    covariance: Floats
    """(units, units) from doubt about coefficients and predictors. The regression's errors come on top."""
    missing: tuple[str, ...]

    @property
    def mean(self) -> Floats:
        return np.asarray(np.sum(list(self.terms.values()), axis=0))


@dataclass(frozen=True)
class Regression:
    terms: tuple[str, ...]
    coefficients: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]

    def predict(self, predictors: Mapping[str, Predictor], units: int) -> Prediction:
        """Var(b x) = x' Var(b) x + E(b^2) Var(x), for independent coefficients b and predictors x."""
        inputs = [Predictor(1.0), *(predictors[term] for term in self.terms[1:])]
        design = _columns([each.value for each in inputs], units)
        covariance = np.array(self.covariance)
        slopes = np.sqrt(np.square(self.coefficients) + covariance.diagonal())
        shared = _columns([each.shared_sd for each in inputs], units) * slopes
        own = _columns([each.own_sd for each in inputs], units) * slopes
        return Prediction(
            dict(zip(self.terms, (design * self.coefficients).T, strict=True)),
            design @ covariance @ design.T + shared @ shared.T + np.diag(np.square(own).sum(axis=1)),
            tuple(dict.fromkeys(phrase for each in inputs for phrase in each.missing)),
        )


def fit_regression(
    outcome: Floats, predictors: Mapping[str, Floats], errors: Floats, beliefs: Mapping[str, Belief]
) -> Regression:
    """Return the coefficients' posterior, given the (n, n) covariance of the errors.

    A Cauchy is a normal whose variance is itself uncertain, so EM finds the mode by ridge regressions.
    """
    terms = (INTERCEPT, *predictors)
    design = _columns([1.0, *predictors.values()], len(outcome))
    whitened = np.linalg.solve(errors, design)
    precision, pull = design.T @ whitened, whitened.T @ outcome
    scales = CAUCHY_SCALE * outcome.std() / design[:, 1:].std(axis=0)
    stated = [terms.index(term) for term in beliefs]
    means, coefficients = np.zeros((2, len(terms)))
    means[stated] = [belief.mean for belief in beliefs.values()]
    for _ in range(50):
        penalty = np.append(0.0, 2 / (scales**2 + coefficients[1:] ** 2))
        penalty[stated] = [belief.sd**-2 for belief in beliefs.values()]
        covariance = np.linalg.inv(precision + np.diag(penalty))
        coefficients = covariance @ (pull + penalty * means)
    for term in stated:
        coefficients, covariance = _with_sign(coefficients, covariance, term, np.sign(means[term]))
    return Regression(terms, tuple(coefficients.tolist()), tuple(map(tuple, covariance.tolist())))


def _with_sign(mean: Floats, covariance: Floats, term: int, sign: float) -> tuple[Floats, Floats]:
    """Return the moments of a normal distribution once one of its terms is known to have this sign."""
    from scipy.stats import truncnorm

    sd = np.sqrt(covariance[term, term])
    shift, kept = truncnorm.stats(-sign * mean[term] / sd, np.inf)
    along = covariance[term] / sd
    return mean + sign * shift * along, covariance - (1 - kept) * np.outer(along, along)


def fit_mixed_regression(
    outcomes: Sequence[Floats],
    predictors: Sequence[Mapping[str, Floats | float]],
    usual_year_sd: float,
    beliefs: Mapping[str, Belief],
) -> tuple[Regression, ErrorSizes]:
    """Fit elections of 51 states each, oldest first.

    REML sizes the three errors. A handful of elections says little about the year effect, so its size is
    shrunk toward `usual_year_sd`. Each election's regional and state errors then get a scale of their own:
    a turbulent one counts less in the coefficients, and the recent ones set the scale of the next.
    """
    terms, elections = list(predictors[0]), len(outcomes)
    outcome = np.concatenate(outcomes)
    design = np.vstack([_columns([1.0, *(each[term] for term in terms)], len(STATES)) for each in predictors])
    coefficients, sizes = _reml(outcome, design, elections)
    year_sd = shrunk_sd([sizes.national**2] * (elections - 2), usual_year_sd)
    spreads = (outcome - design @ coefficients).reshape(elections, -1).var(axis=1)
    spreads /= spreads.mean()
    within_year = sizes.regional**2 * _IN_REGION @ _IN_REGION.T + sizes.state**2 * np.eye(len(STATES))
    errors = block_diag(*(year_sd**2 + spread * within_year for spread in spreads))
    scale = _next_variance(spreads) ** 0.5
    regression = fit_regression(outcome, dict(zip(terms, design.T[1:], strict=True)), errors, beliefs)
    return regression, ErrorSizes(year_sd, scale * sizes.regional, scale * sizes.state)


def _next_variance(variances: Floats) -> float:
    """Their mean with the half-life that would best have foreseen each, by normal likelihood."""
    counts = range(1, len(variances) + 1)
    foreseen = np.array(
        [
            [np.average(variances[:n], weights=2 ** (np.arange(n) / half_life)) for n in counts]
            for half_life in HALF_LIVES_ELECTIONS
        ]
    )
    misfit = (np.log(foreseen[:, :-1]) + variances[1:] / foreseen[:, :-1]).sum(axis=1)
    return float(foreseen[misfit.argmin(), -1])


def _reml(outcome: Floats, design: Floats, elections: int) -> tuple[Floats, ErrorSizes]:
    from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec
    from statsmodels.tools.sm_exceptions import ConvergenceWarning

    regions = VCSpec(["region"], [[list(REGIONS)] * elections], [[_IN_REGION] * elections])
    years = np.repeat(np.arange(elections), len(STATES))
    model = MixedLM(outcome, design, years, exog_re=np.ones((len(outcome), 1)), exog_vc=regions)
    with warnings.catch_warnings():
        # A variance may rightly be 0. That spoils only the standard errors, which are not used.
        warnings.filterwarnings("ignore", "The MLE may be on the boundary|The Hessian", ConvergenceWarning)
        fit = model.fit(method="powell", ftol=1e-9)
    sds = np.sqrt([fit.cov_re[0, 0], fit.vcomp[0], fit.scale])
    return fit.fe_params, ErrorSizes(*sds.tolist())


def _columns(values: Sequence[Floats | float], rows: int) -> Floats:
    return np.column_stack([np.broadcast_to(each, rows) for each in values]).astype(np.float64)
