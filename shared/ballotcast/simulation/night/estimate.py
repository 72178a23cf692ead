"""The estimate: a Run's Forecast given the counts, which leaves every call to the desk."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from ballotcast.election.electorate import Electorate
from ballotcast.errors import InputError
from ballotcast.simulation.bounds import Bounds
from ballotcast.simulation.conditional.sampler import within_bounds
from ballotcast.simulation.conditional.upsets import Sample, has_outcome, sample, winners_by_unit
from ballotcast.simulation.conditions import WINNER, Condition
from ballotcast.simulation.elections import Elections
from ballotcast.simulation.night.count_screen import Screening
from ballotcast.simulation.night.kalman_update import given_counts
from ballotcast.simulation.night.third_votes import thirds_given_counts
from ballotcast.simulation.night.turnout import turnout_given_counts
from ballotcast.simulation.outlook import Outlook
from ballotcast.simulation.scenario import scenario_with_draws
from ballotcast.simulation.simulate import elections
from ballotcast.simulation.thirds import mean_shares
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast

MOST_SURE = 0.999
"""The highest chance that the estimate gives to anything that is not called."""
_LEAST_KEPT = 0.2


def estimate(
    outlook: Outlook,
    forecast: Forecast,
    counts: Screening,
    given: Sequence[str] = (),
    expected: Mapping[str, float] | None = None,
) -> tuple[Forecast, Elections]:
    """Return the Forecast given the good counts and any conditions, and the elections that it sums up.

    `expected` is as `night` describes it. Raises `InputError` as a scenario does.
    """
    for code, shift in (expected := expected or {}).items():
        if code not in outlook.electorate.units or not abs(shift) <= 100:
            noun = outlook.electorate.office.contest_noun
            raise InputError(f"cannot expect {shift} of {code}: name a {noun}, and from -100 to 100 points")
    updated = given_counts(turnout_given_counts(outlook, counts.latest), counts.good, expected)
    updated = thirds_given_counts(updated, counts.latest)
    result, drawn = scenario_with_draws(
        updated, forecast, given, draw=partial(_steady_sample, forecast.model)
    )
    _leave_doubt(result, outlook.electorate)
    return result, drawn


def _steady_sample(
    model: str, outlook: Outlook, conditions: Sequence[Condition], bounds: Bounds, seed: int, count: int
) -> Sample:
    """Keep those of the Run's own draws that meet the conditions, and sample afresh only if too few do.

    Every update then rests on the same random numbers, so the estimate moves only as far as the counts move it.
    """
    if any(each.is_for_third for each in conditions):
        return sample(outlook, conditions, bounds, seed, count)
    drawn, electorate = elections(outlook, model, seed, count), outlook.electorate
    kept = within_bounds(outlook, bounds, drawn.margins) & has_outcome(drawn, electorate, conditions)
    kept &= ~drawn.third[:, list(winners_by_unit(conditions, electorate))].any(axis=1)
    if kept.mean() < _LEAST_KEPT:
        return sample(outlook, conditions, bounds, seed, count)
    drawn = drawn[kept]
    wins = drawn.won_by("dem", electorate).mean()
    return Sample(drawn, mean_shares(outlook), len(drawn), math.sqrt(wins * (1 - wins) / len(drawn)))


def _leave_doubt(forecast: Forecast, electorate: Electorate) -> None:
    """Hold every chance that calls have not settled to `MOST_SURE`, and give the rest to the runner-up."""
    for unit in forecast.units:
        if not unit.decided:
            _hold_back(unit, {"dem": "rep", "rep": "dem", "other": "dem" if unit.margin > 0 else "rep"})
    open_votes = sum(unit.electoral_votes for unit in forecast.units if not unit.decided)
    lacking = {
        party: electorate.to_win(party)
        - sum(
            u.electoral_votes for u in forecast.units if u.decided and getattr(u, f"{party}_win_probability")
        )
        for party in ("dem", "rep")
    }
    if open_votes and min(lacking.values()) > 0 and not any(WINNER in text for text in forecast.given):
        rivals = {"dem": "rep", "rep": "dem"}
        _hold_back(
            forecast,
            {party: rival if lacking[rival] <= open_votes else "" for party, rival in rivals.items()},
        )
        if forecast.HasField("dem_presidency_probability"):
            deadlocks = forecast.tie_dem_chance * forecast.no_majority_probability
            forecast.dem_presidency_probability = forecast.dem_win_probability + deadlocks


def _hold_back(area: Forecast | UnitForecast, runners_up: Mapping[str, str]) -> None:
    """Move any party's chance beyond `MOST_SURE` to its runner-up, for which "" means that nobody wins."""
    for party, runner_up in runners_up.items():
        if (excess := getattr(area, f"{party}_win_probability") - MOST_SURE) > 0:
            gains = f"{runner_up}_win_probability" if runner_up else "no_majority_probability"
            setattr(area, f"{party}_win_probability", MOST_SURE)
            setattr(area, gains, getattr(area, gains) + excess)
    for each in area.shares:
        each.win_probability = min(
            getattr(area, f"{each.party}_win_probability"),
            each.win_probability if each.party == "other" else 1,
        )
