import math
from itertools import pairwise

import pytest

from ballotcast.page.charts.histogram import histogram_bars
from ballotcast.page.charts.margins import margin_position
from ballotcast.page.charts.over_time import chance_chart
from ballotcast.page.charts.snake import Track, snake_chart
from ballotcast.page.charts.timeline import Timeline, instant, nominee_change
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.palette import DEM, NEUTRAL, REP
from ballotcast.page.story import Story
from ballotcast.v1.forecast_pb2 import UnitForecast
from ballotcast.v1.report_pb2 import HistoryPoint
from tests.made_up_report import campaign_run, forecast_of

WORDS = Newsroom().words


def test_the_histograms_colours_add_up_to_each_sides_chance():
    forecast = campaign_run().forecast
    bars = histogram_bars(Story(forecast, WORDS))
    totals = [sum(bar["chance"] for bar in bars if bar["fill"] == fill) for fill in (DEM, NEUTRAL, REP)]
    assert totals == pytest.approx(
        [forecast.dem_win_probability, forecast.tie_probability, forecast.rep_win_probability]
    )


def test_every_electoral_vote_is_equally_long_on_the_road_and_269_is_its_centre():
    track = Track(538, width=360, rows=9, pitch=70, band=26, text=9)
    points = [track.at(vote * track.pixels_per_vote) for vote in range(539)]
    steps = [math.dist(*pair) for pair in pairwise(points)]
    assert steps == pytest.approx([track.pixels_per_vote] * 538, rel=0.01)
    assert points[269] == pytest.approx((180, (points[0][1] + points[-1][1]) / 2))


@pytest.mark.parametrize(("dem_chance", "deciding"), [(0.7, "Ohio (R+1.0)"), (0.3, "Iowa (D+2.0)")])
def test_when_the_line_falls_between_two_states_the_favourite_needs_the_far_one(dem_chance, deciding):
    units = [
        UnitForecast(code="OH", electoral_votes=269, margin=-1),
        UnitForecast(code="IA", electoral_votes=269, margin=2),
    ]
    forecast = forecast_of(units, dem_win_probability=dem_chance, rep_win_probability=1 - dem_chance)
    assert deciding in snake_chart(Story(forecast, WORDS)).note


def test_lines_break_at_a_nomination_and_recomputed_days_are_marked():
    run = campaign_run()
    chart = chance_chart(
        Timeline(run.report.history, run.forecast.election_day, WORDS), Story(run.forecast, WORDS)
    )
    rows = chart.body["data"]["values"]
    assert [row["stretch"] for row in rows] == [0, 1, 1, 1, 1]
    assert [row["lone"] for row in rows] == [True, False, False, False, False]
    assert ["(recomputed)" in row["tip"] for row in rows] == [True, True, False, False, False]
    assert [swatch.label for swatch in chart.key] == ["Recomputed afterwards"]


def test_a_change_of_nominee_is_named():
    before = HistoryPoint(dem_nominee="Candidate A")
    after = HistoryPoint(dem_nominee="Candidate B", rep_nominee="Candidate C")
    assert nominee_change(before, after, WORDS) == "B replaces A and C named"


@pytest.mark.parametrize(("first", "end"), [("2028-01-01", "2028-11-07"), ("2028-06-01", "2028-07-01")])
def test_the_calendar_runs_to_election_day_only_when_there_is_room(first, end):
    points = [HistoryPoint(as_of=first), HistoryPoint(as_of="2028-07-01")]
    assert Timeline(points, "2028-11-07", WORDS).span == (instant(first), instant(end))


def test_no_margin_falls_off_the_state_tables_scale():
    positions = [margin_position(margin) for margin in range(100, -101, -1)]
    assert (positions[0], positions[100], positions[-1]) == pytest.approx((0, 50, 100))
    assert all(later - earlier > 0.1 for earlier, later in pairwise(positions))


def test_each_day_of_the_chance_goes_by_that_days_nominee():
    points = [
        HistoryPoint(as_of="2028-07-01", dem_nominee="Candidate A", dem_win_probability=0.16),
        HistoryPoint(
            as_of="2028-07-02", dem_nominee="Candidate B", dem_win_probability=0.11, nominee_changed=True
        ),
    ]
    chart = chance_chart(
        Timeline(points, "2028-11-07", WORDS), Story(forecast_of(dem_nominee="Candidate B"), WORDS)
    )
    assert [row["tip"].splitlines()[1] for row in chart.body["data"]["values"]] == ["A 16%", "B 11%"]
