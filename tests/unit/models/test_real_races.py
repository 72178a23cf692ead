"""How the ensemble behaves on days of real campaigns. The one poll that is added is made up."""

from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from ballotcast.backtest.replay import Replay
from ballotcast.election.cycles import built_in_cycle
from ballotcast.models.assembly import build_outlooks
from ballotcast.simulation.scenario import scenario
from ballotcast.simulation.simulate import forecast
from ballotcast.sources.archive.files import Archive
from tests.made_up import poll_rows

pytestmark = [pytest.mark.archive, pytest.mark.slow]


@pytest.fixture(scope="module")
def on():
    replay = Replay(Archive.from_environment())
    return lambda *day: replay.snapshot(day[0], (built_in_cycle(day[0]).election_day - date(*day)).days)


def headline(snapshot, **tables):
    return forecast(
        build_outlooks(replace(snapshot, tables={**snapshot.tables, **tables}))["ensemble"], "ensemble"
    )


@pytest.mark.parametrize(("unit", "dem"), [("US", 65), ("US", 35), ("PA", 65), ("WI", 35)])
def test_a_junk_poll_in_october_2024_hardly_moves_the_chance(on, unit, dem):
    snapshot = on(2024, 10, 20)
    junk = poll_rows(unit=unit, end_date="2024-10-18", dem=dem, rep=100 - dem, sample_size=2000)
    after = headline(snapshot, polls=pd.concat([snapshot.tables["polls"], junk], ignore_index=True))
    assert after.dem_win_probability == pytest.approx(headline(snapshot).dem_win_probability, abs=0.015)


@pytest.mark.parametrize("year", [2008, 2016, 2020, 2024])
def test_the_release_of_the_second_quarters_gdp_is_little_news(on, year):
    snapshot = on(year, 8, 15)
    economy = snapshot.tables["economy"]
    before = headline(snapshot, economy=economy[economy["released"] < f"{year}-08-15"])
    assert 0 < abs(headline(snapshot).popular_margin - before.popular_margin) <= 0.5


def test_the_range_widens_when_biden_withdraws_and_narrows_as_harris_is_polled(on):
    ranges = (
        headline(on(2024, *day)).popular_margin_quantiles for day in ((7, 20), (7, 22), (8, 1), (8, 15))
    )
    before, *after = (each.p90 - each.p10 for each in ranges)
    assert after[0] > 1.15 * before
    assert after == sorted(after, reverse=True)


@pytest.mark.parametrize("day", [(11, 3), (9, 1)])
def test_biden_seldom_wins_2020_without_a_safe_state(on, day):
    outlook = build_outlooks(on(2020, *day))["ensemble"]
    plain = forecast(outlook, "ensemble")
    for unit in ("NJ", "OR", "WA", "IL", "CT"):
        assert scenario(outlook, plain, [f"{unit}=rep"]).dem_win_probability <= 0.1
