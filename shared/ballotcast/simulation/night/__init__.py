"""Election night: the frozen Run's forecast given the calls and the counts, and what each party still needs."""

from collections.abc import Mapping, Sequence

from ballotcast.election.parties import PARTIES
from ballotcast.simulation.night.calls import as_conditions
from ballotcast.simulation.night.count_screen import Screening
from ballotcast.simulation.night.estimate import estimate
from ballotcast.simulation.night.paths import paths_to_majority
from ballotcast.simulation.outlook import Outlook
from ballotcast.simulation.scenario import MAX_SCENARIO_SIMULATIONS, scenario, scenario_with_draws
from ballotcast.simulation.simulate import elections
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call, Night


def night(
    outlook: Outlook,
    forecast: Forecast,
    calls: Sequence[Call],
    counts: Screening | None = None,
    expected: Mapping[str, float] | None = None,
) -> Night:
    """Return the forecast given the calls and, unless `counts` is None, the estimate from the count.

    `expected` holds, by unit, the points by which the desk expects the uncounted votes to be more Democratic
    than the counted. Raises `InputError` if a call is not of a unit for a candidate, or the calls conflict.
    """
    conditions = as_conditions(calls, outlook.electorate, outlook.third_names)
    given = [each.text for each in conditions]
    if counts is not None:
        standing, drawn = estimate(outlook, forecast, counts, given, expected)
    elif given:
        standing, drawn = scenario_with_draws(outlook, forecast, given)
    else:
        standing = scenario(outlook, forecast, given)
        drawn = elections(
            outlook, forecast.model, forecast.seed, min(forecast.simulations, MAX_SCENARIO_SIMULATIONS)
        )
    result = Night(forecast=standing, calls=calls)
    for party in PARTIES:
        won = [each.subject for each in conditions if each.winner == party]
        # Districts can decide a statewide vote before it is called, and the other way round.
        lost = [
            unit.code
            for unit in standing.units
            if unit.decided and not getattr(unit, f"{party}_win_probability")
        ]
        result.paths.append(paths_to_majority(drawn, outlook.electorate, party, won, lost))
    return result
