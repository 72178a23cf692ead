"""Election night from the calls alone, and each party's paths."""

from itertools import combinations

import numpy as np
import pytest

from ballotcast.backtest.replay import Replay
from ballotcast.election.units import INDEX, UNITS
from ballotcast.errors import InputError
from ballotcast.simulation.night import night
from ballotcast.simulation.scenario import scenario_with_draws
from ballotcast.sources.archive.files import Archive
from ballotcast.v1.forecast_service_pb2 import Call
from benchmarks.night import replay_night
from tests.unit.simulation.outlooks import VOTES, made_up_run

DEM_243 = "CA NY IL NJ VA WA MA MD MN CO OR CT NM NV HI NH RI DE DC VT ME ME-1 WI NE-2"


def calls_leaving(*open_units, dem=DEM_243):
    parties = {code: "dem" if code in dem.split() else "rep" for code in UNITS if code not in open_units}
    return [Call(unit=code, party=party) for code, party in parties.items()]


def test_before_any_call_the_night_is_the_run():
    outlook, forecast = made_up_run()
    opening = night(outlook, forecast, [])
    assert opening.forecast.dem_win_probability == forecast.dem_win_probability
    for side in opening.paths:
        assert side.called_votes == 0
        assert {"dem": "CA", "rep": "WY"}[side.party] in side.assumed
        chances = [path.probability for path in side.paths]
        assert len(chances) == 10
        assert chances == sorted(chances, reverse=True)
        for path in side.paths:
            votes = VOTES[[INDEX[code] for code in path.units]]
            assert 0 <= VOTES[[INDEX[code] for code in side.assumed]].sum() + votes.sum() - 270 < votes.min()


def test_late_in_the_night_every_path_is_listed_with_its_chance():
    calls = calls_leaving("PA", "MI", "AZ")
    outlook, forecast = made_up_run()
    late = night(outlook, forecast, calls)
    margins = scenario_with_draws(outlook, forecast, late.forecast.given)[1].margins
    assert list(late.calls) == calls
    assert [side.called_votes for side in late.paths] == [243, 248]
    for side in late.paths:
        routes = {frozenset([*side.assumed, *path.units]): path.probability for path in side.paths}
        assert routes.keys() == {frozenset(pair.split()) for pair in ("PA MI", "PA AZ", "MI AZ")}
        for units, chance in routes.items():
            carried = (margins[:, [INDEX[code] for code in units]] >= 0) == (side.party == "dem")
            assert chance == carried.all(axis=1).mean()


def by_brute_force(side, open_units, margins):
    """Every set of open units that wins with none to spare, and the share of the elections that have it."""
    needed, found = 270 - side.called_votes, {}
    carried = (margins >= 0) == (side.party == "dem")
    for size in range(1, len(open_units) + 1):
        for units in combinations(open_units, size):
            columns = [INDEX[code] for code in units]
            if 0 <= VOTES[columns].sum() - needed < VOTES[columns].min():
                found[frozenset(units)] = carried[:, columns].all(axis=1).mean()
    return found


@pytest.mark.parametrize("seed", range(8))
def test_late_paths_are_the_likeliest_that_brute_force_finds(seed):
    states = [code for code in UNITS if code[:2] not in ("ME", "NE")]
    open_units = list(np.random.default_rng(seed).choice(states, 6 + seed, replace=False))
    outlook, forecast = made_up_run()
    late = night(outlook, forecast, calls_leaving(*open_units, dem=f"{DEM_243} PA"))
    margins = scenario_with_draws(outlook, forecast, late.forecast.given)[1].margins
    assert any(side.paths for side in late.paths)
    for side in (each for each in late.paths if each.called_votes < 270):
        every = by_brute_force(side, open_units, margins)
        listed = {frozenset([*side.assumed, *path.units]): path.probability for path in side.paths}
        assert listed.items() <= every.items()
        assert list(listed.values())[:10] == sorted(every.values(), reverse=True)[:10]
        assert {units for units in every if len(units) == 1} <= listed.keys()


@pytest.mark.parametrize("others", ["", "TX FL OH IA SC MO IN KS UT AL TN KY LA MS AR OK WV ID"])
def test_at_266_every_state_that_would_win_it_is_a_path_by_itself(others):
    winners = f"NV AZ GA NC MI {others}".split()
    calls = calls_leaving(*winners, "VT", "AK", dem=f"{DEM_243} PA WY MT SD ND")
    dem = night(*made_up_run(), calls).paths[0]
    assert (dem.called_votes, list(dem.assumed)) == (266, [])
    assert {path.units[0] for path in dem.paths if len(path.units) == 1} == set(winners)
    assert all(set(path.units) == {"VT", "AK"} for path in dem.paths if len(path.units) > 1)


def test_a_path_that_no_simulation_took_is_still_shown():
    dem, rep = night(*made_up_run(), calls_leaving("CA", dem=f"{DEM_243} PA MI")).paths
    assert [(list(path.units), path.probability) for path in dem.paths] == [(["CA"], 1)]
    assert [(list(path.units), path.probability) for path in rep.paths] == [(["CA"], 0)]


def test_no_path_runs_through_a_state_that_its_districts_have_decided():
    dem, rep = night(*made_up_run(), calls_leaving("ME", dem=f"{DEM_243} ME-2 PA KS")).paths
    assert (dem.called_votes, [list(path.units) for path in dem.paths]) == (268, [["ME"]])
    assert (rep.called_votes, len(rep.paths)) == (268, 0)


def test_no_paths_remain_once_a_party_has_270():
    over = night(*made_up_run(), calls_leaving("AZ", dem=f"{DEM_243} PA MI"))
    assert over.forecast.dem_win_probability == 1
    assert [(side.called_votes, len(side.paths)) for side in over.paths] == [(279, 0), (248, 0)]


@pytest.mark.parametrize("calls", ["US:dem", "winner:rep", "PA:1..2", "PA:dem PA:rep"])
def test_only_sound_calls_are_taken(calls):
    with pytest.raises(InputError):
        night(
            *made_up_run(),
            [Call(unit=each.split(":")[0], party=each.split(":")[1]) for each in calls.split()],
        )


@pytest.mark.archive
@pytest.mark.parametrize("cycle", [2016, 2020])
def test_the_real_calls_never_leave_fewer_than_a_thousand_effective_simulations(cycle):
    replays = list(replay_night(Replay(Archive.from_environment()), cycle, "ensemble", every=28))
    assert len(replays) == 5
    assert min(each.fewest_effective for each in replays) >= 1_000
