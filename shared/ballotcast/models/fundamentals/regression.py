"""The regression of each state's margin on its lean, its economy and its people, from 1980 on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Floats
from ballotcast.election.offices import election_before
from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import AT_STATES, DRAWN, INDEX
from ballotcast.fitted import Fit
from ballotcast.fitted.past import Past
from ballotcast.fundamentals.contests import past_contests, training_years
from ballotcast.fundamentals.error_sizes import ErrorSizes
from ballotcast.fundamentals.growth import GDP_GROWTH, growth_predictor, past_growth
from ballotcast.fundamentals.indicators import HOUSE_PRICES, UNEMPLOYMENT, Record
from ballotcast.fundamentals.lean import LEAN_WEIGHTS, lean_gaps, partisan_lean, past_margins, unknown_lean_sd
from ballotcast.fundamentals.regression import Belief, Prediction, Predictor, Regression, fit_mixed_regression
from ballotcast.fundamentals.similarity import IN_STATE
from ballotcast.inputs.kinds import DEMOGRAPHY, ECONOMY, RESULTS
from ballotcast.snapshot import Snapshot

FIRST_YEAR = 1980
LEAN, WHITE = "partisan lean", "white share"
ECONOMIC_TERMS = (UNEMPLOYMENT, HOUSE_PRICES)
GROWTH_QUARTERS = 4
BELIEFS = {
    GDP_GROWTH: Belief(1.5, 0.5),
    UNEMPLOYMENT.label: Belief(-0.3, 0.15),
    HOUSE_PRICES.label: Belief(0.05, 0.05),
}
"""Points of the incumbent party's margin for each percent. A dozen elections cannot settle even the signs."""
USUAL_NATIONAL_ERROR = 9.0
"""Points. The stated prior for the year effect: about the spread of postwar national margins."""


@dataclass(frozen=True)
class StateRegression:
    regression: Regression
    errors: ErrorSizes
    """In points of margin."""
    economy: tuple[Record, ...]
    """In the order of `ECONOMIC_TERMS`."""
    white_mean: float
    white_sd: float


def predict_margins(snapshot: Snapshot) -> Prediction:
    """The drawn units' margins. A district has its own lean, and its state's economy and white share."""
    fit, cycle = STATE_REGRESSION.load(snapshot.cycle.year), snapshot.cycle
    lean = partisan_lean(snapshot)[: len(DRAWN)]
    predictors = {
        LEAN: Predictor(lean, own_sd=unknown_lean_sd(snapshot), missing=lean_gaps(snapshot)),
        WHITE: _white_predictor(snapshot, fit),
        GDP_GROWTH: growth_predictor(snapshot[ECONOMY], cycle.year, GROWTH_QUARTERS, cycle.incumbent_sign),
    }
    for indicator, record in zip(ECONOMIC_TERMS, fit.economy, strict=True):
        signed = indicator.predictor(snapshot[ECONOMY], cycle.year, record, cycle.incumbent_sign)
        predictors[indicator.label] = signed
    return fit.regression.predict(predictors, len(DRAWN))


def _white_predictor(snapshot: Snapshot, fit: StateRegression) -> Predictor:
    white = IN_STATE @ np.nan_to_num(shares := _census_white(snapshot[DEMOGRAPHY], snapshot.cycle.year))
    unknown = IN_STATE @ np.isnan(shares)
    missing = (f"{WHITE}: no census figure, so it is left out and the error widened",) * bool(unknown.any())
    return Predictor((1 - unknown) * (white - fit.white_mean), own_sd=unknown * fit.white_sd, missing=missing)


def _census_white(demography: pd.DataFrame, year: int) -> Floats:
    """(states,) at the last census published by that year or, as for 1980, at the first on record."""
    rows = demography[demography["measure"] == "census_white"].sort_values("released")
    published = rows[rows["released"].dt.year <= year]
    shares = rows.groupby("unit").first() if published.empty else published.groupby("unit").last()
    return shares["value"].reindex(STATES).to_numpy(float)


def _fit(past: Past) -> StateRegression:
    years = training_years(past, FIRST_YEAR)
    results, economy, demography = past.table(RESULTS), past.table(ECONOMY), past.table(DEMOGRAPHY)
    known = training_years(past, election_before(FIRST_YEAR, 2))
    margins = {year: past_margins(results, year) for year in known}
    leans = {year: each[AT_STATES] - each[INDEX[NATION]] for year, each in margins.items()}
    records = [indicator.record(economy, years) for indicator in ECONOMIC_TERMS]
    white = np.array([_census_white(demography, year) for year in years])
    growth = past_growth(past, years, GROWTH_QUARTERS)
    predictors = [
        {LEAN: np.dot(LEAN_WEIGHTS, [leans[election_before(year)], leans[election_before(year, 2)]])}
        | {
            indicator.label: past_contests()[year].incumbent_sign * (figures[row] - record.typical)
            for indicator, (record, figures) in zip(ECONOMIC_TERMS, records, strict=True)
        }
        | {GDP_GROWTH: past_contests()[year].incumbent_sign * growth[row]}
        | {WHITE: white[row] - white.mean()}
        for row, year in enumerate(years)
    ]
    outcomes = [margins[year][AT_STATES] for year in years]
    regression, errors = fit_mixed_regression(outcomes, predictors, USUAL_NATIONAL_ERROR, BELIEFS)
    return StateRegression(
        regression, errors, tuple(record for record, _ in records), float(white.mean()), float(white.std())
    )


STATE_REGRESSION = Fit("state-regression", StateRegression, _fit)
