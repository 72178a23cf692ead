"""A made-up Senate's pages. The Democrats hold 33 seats that are not up and need 51, the Republicans 32 and 50."""

import csv
import html
import io
import json
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from ballotcast.election.contests import Contest, Control
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.errors import InputError
from ballotcast.page.catalogues import PLACEHOLDER, forms
from ballotcast.page.chamber_words import CHAMBER_MESSAGES
from ballotcast.page.charts.histogram import histogram_bars
from ballotcast.page.charts.maps import card_shapes, map_chart
from ballotcast.page.charts.snake import snake_chart
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.page.palette import DEM, NEUTRAL, REP, WASH
from ballotcast.page.story import Story
from ballotcast.runs.night.reckoner import course_point
from ballotcast.simulation import simulate
from ballotcast.simulation.night import night
from ballotcast.simulation.outlook import Factors, Outlook, Part
from ballotcast.simulation.scenario import scenario
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.report_pb2 import Change, Movement, Poll, WeightedPoll
from ballotcast.wire.times import timestamp
from ballotcast.wording import number, percent
from scripts.messages import messages, owners
from tests.made_up_night import LATE
from tests.made_up_report import senate_report
from tests.made_up_senate import CONTROL, MARGINS
from tests.unit.page.reading import picture_words, words

RACES = list(MARGINS)
"""From the most Democratic to the most Republican."""
NO_TIE_BREAK = replace(CONTROL, tie_break=None)
INDEPENDENTS = replace(CONTROL, rep_not_up=30, other_not_up=2)
PRESIDENTIAL = re.compile(
    r"electoral (vote|college)|presiden(tial|cial)|(the|al) presidente?\b|for the white house"
    r"|popular vote|nominee|maine(\u2019s)? and|\b(269|270|538)\b"
    r"|votos? electoral|colegio|casa blanca|voto popular|maine y|\{\w+\}",
    re.I,
)


def senate_night(dem=0, rep=0, control=CONTROL):
    """A night on which each party's safest races are called for it, and Georgia's special is half counted."""
    run = senate_report(control)
    calls = [Call(unit=code, party="dem") for code in RACES[:dem]]
    calls += [Call(unit=code, party="rep") for code in RACES[::-1][:rep]]
    shown = night(run.outlook, run.forecast, calls)
    shown.counts.add(unit="GA-S3", dem=900_000, rep=1_000_000, percent_in=50, count_time=timestamp(LATE))
    shown.estimate_on_air = True
    shown.course.extend(course_point(timestamp(LATE - timedelta(hours=ago)), run.forecast) for ago in (3, 0))
    return shown


def told(content):
    """All that a reader sees, hears or finds in a tip. Addresses and the seed are left out."""
    text = content.decode()
    spoken = re.findall(r'\b(?:aria-label|data-tip|content)="([^"]*)"', text)
    drawn = re.findall(r'"(?:tip|text|title|heading)":("(?:[^"\\]|\\.)*")', text)
    every = " ".join([words(content), *map(html.unescape, spoken), *map(json.loads, drawn)])
    return re.sub(r"(seed|semilla) 270", "", every)


def rows(site, name):
    return list(csv.DictReader(io.StringIO(site.read(f"exports/{name}.csv").decode())))


@pytest.mark.parametrize("language", ["en", "es"])
def test_no_page_frame_or_table_speaks_of_the_presidency(language):
    run, newsroom = senate_report(), Newsroom(language=language)
    supposed = scenario(run.outlook, run.forecast, ["GA-S3=dem", "winner=rep"])
    sites = [run.site(newsroom=newsroom), run.site(newsroom=newsroom, scenario=supposed)]
    sites += [NightSite(senate_night(*calls), newsroom) for calls in ((0, 0), (7, 12), (17, 18))]
    for site in sites:
        for path in site.paths():
            slow = re.search(r"^(assets|data)/|^charts/.*\.(png|svg)$|draws\.json", path)
            if slow or re.search(r"(?!GA-S3)[A-Z]{2}-S\d", path):
                continue
            content = site.read(path)
            if path.endswith(".html"):
                assert not PRESIDENTIAL.search(told(content)), path
            elif path.endswith(".csv"):
                assert not re.search(b"electoral|presiden|nominee", content), path


@pytest.mark.slow
def test_no_picture_speaks_of_the_presidency():
    for site in (senate_report().site(), NightSite(senate_night(7, 12), Newsroom())):
        for name in re.findall(r"charts/(\S*)\.svg", " ".join(site.paths())):
            assert not PRESIDENTIAL.search(" ".join(picture_words(site, name))), name


def test_the_page_counts_the_seats_not_up_and_says_what_each_party_needs():
    run = senate_report()
    forecast, text = run.forecast, words(run.site().index())
    assert "2030 forecast for the Senate" in text
    assert (
        f"Democratic Party Needs 51 seats {percent(forecast.dem_win_probability)} chance of control" in text
    )
    assert (
        f"Republican Party Needs 50 seats {percent(forecast.rep_win_probability)} chance of control" in text
    )
    ends = forecast.rep_electoral_vote_quantiles
    assert f"{number(32 + forecast.rep_electoral_votes)} seats on average {32 + ends.p05:.0f}\u2013" in text
    assert "35 of the 100 seats are up. Of the rest, Democrats hold 33 and Republicans 32." in text
    assert "How well would it have done?" not in text


@pytest.mark.parametrize(("control", "half"), [(CONTROL, REP), (NO_TIE_BREAK, NEUTRAL)])
def test_the_histogram_gives_an_even_split_to_the_party_with_the_tie_break(control, half):
    forecast = senate_report(control).forecast
    bars = {bar["start"] + 0.5: bar for bar in histogram_bars(Story(forecast, Newsroom().words))}
    assert sorted(bars) == list(range(33, 69))
    assert [bars[seats]["fill"] for seats in (49, 50, 51)] == [REP, half, DEM]
    totals = [
        sum(bar["chance"] for bar in bars.values() if bar["fill"] == fill) for fill in (DEM, NEUTRAL, REP)
    ]
    assert totals == pytest.approx(
        [forecast.dem_win_probability, forecast.tie_probability, forecast.rep_win_probability]
    )


def test_the_histogram_gives_nobody_control_where_independents_hold_the_balance():
    forecast = senate_report(INDEPENDENTS).forecast
    bars = histogram_bars(Story(forecast, Newsroom().words))
    assert [bar["start"] + 0.5 for bar in bars if bar["fill"] == NEUTRAL] == [50, 49]
    assert sum(bar["chance"] for bar in bars if bar["fill"] == REP) == pytest.approx(
        forecast.rep_win_probability
    )


@pytest.mark.parametrize(("control", "possible"), [(CONTROL, False), (NO_TIE_BREAK, True)])
def test_a_tie_is_spoken_of_only_if_nobody_would_break_it(control, possible):
    page, night = senate_report(control).site(), NightSite(senate_night(7, 12, control), Newsroom())
    assert ("Neither party has control" in words(page.index())) == possible
    assert ("A tie at 50 is still possible" in words(night.index())) == possible


@pytest.mark.parametrize("layout", ["body", "narrow"])
def test_the_labels_of_the_seats_not_up_are_clear_of_the_roads_bends(layout):
    spec = getattr(snake_chart(Story(senate_report().forecast, Newsroom().words)), layout)
    labels = [row for row in spec["layer"][2]["data"]["values"] if "not up" in row["text"]]
    assert [row["x"] for row in labels] == pytest.approx([spec["width"] / 2] * 2)


def test_a_race_that_was_added_later_is_charted_from_its_first_day():
    run = senate_report().copy()
    first = run.report.history[0].units
    first.remove(next(unit for unit in first if unit.code == "GA-S3"))
    special, other = (told(run.site().read(f"states/{code}.html")) for code in ("GA-S3", "GA-S2"))
    assert "September 1, 2030" in other
    assert "September 1, 2030" not in special
    assert "October 1, 2030\nDana GA-S3 " in special


def test_a_races_polls_and_what_they_moved_are_told_in_a_chambers_words():
    run = senate_report().copy()
    poll = Poll(pollster="Z", state="GA-S3", dem=47, rep=45, start_date="2030-10-20", end_date="2030-10-22")
    run.report.averages.add(code="GA-S3", margin=2, polls=[WeightedPoll(poll=poll, weight=1)])
    moved = Change(before=0.3, after=0.5, new_polls=0.1, other_inputs=0.1)
    run.report.movement.MergeFrom(
        Movement(from_as_of="2030-10-01", to_as_of="2030-11-05", dem_win_probability=moved)
    )
    run.report.movement.units.add(code="GA-S3", dem_win_probability=moved, dem_electoral_votes=0.2)
    run.report.movement.polls.add(poll=poll, margin=1)
    page, race = (told(run.site().read(path)) for path in ("index.html", "states/GA-S3.html"))
    assert "the Democratic Party\u2019s chance has risen from 30% to 50%" in page
    assert "Georgia (special) 30% 50%" in page
    assert "Polls of Georgia (special)" in race
    assert not PRESIDENTIAL.search(page + race)


def test_a_district_colours_its_state_only_if_it_is_the_whole_state():
    codes = ("PA-H1", "PA-H2", "WY-H1")
    contests = tuple(Contest(code, code[:2], code) for code in codes)
    electorate, ones = Electorate(Office.HOUSE, contests, np.ones(3), Control(2)), np.ones(3)
    outlook = Outlook(electorate, (Part("lean", ones, ones),), (Factors("race", np.eye(3)),))
    story = Story(simulate.forecast(outlook, "made-up", simulations=250), Newsroom().words)
    shapes = card_shapes(story, {"PA-H1": DEM, "PA-H2": DEM, "WY-H1": REP})
    assert {fill for _, fill in shapes} == {WASH, REP}
    assert re.findall(r'data-unit="([^"]*)"', map_chart(story, Newsroom()).body.svg) == list(codes)


def test_each_race_has_a_shape_of_its_own_on_every_map():
    for site in (senate_report().site(), NightSite(senate_night(), Newsroom())):
        shapes = re.findall(
            r'data-unit="([^"]*)"[^>]*>\s*<path d="([^"]+)"', site.read("charts/map.html").decode()
        )
        assert sorted(code for code, _ in shapes) == sorted(RACES * 2)
        assert len({path for _, path in shapes}) == 70


def test_a_race_goes_by_its_own_name_and_candidates():
    run = senate_report().copy()
    race = next(each for each in run.forecast.contests if each.code == "NC-S2")
    race.candidates[0].name, race.candidates[1].name, race.name = "Ann Ash", "Bo Birch", "North Carolina (2)"
    text = words(run.site().read("states/NC-S2.html"))
    assert "Birch\u2019s chance of winning this seat" in text
    assert "The Democratic Party\u2019s chance of control after losing here" in text
    assert "Carolina del Norte (2)" in words(
        run.site(newsroom=Newsroom(language="es")).read("states/NC-S2.html")
    )


def test_an_independent_is_named_and_counts_for_the_party_that_he_or_she_would_sit_with():
    site = senate_report(three_way=True).site()
    maine, nebraska, page = (site.read(f"{path}.html") for path in ("states/ME-S2", "states/NE-S2", "index"))
    assert "Linden\u2019s chance of winning this seat" in words(maine)
    assert "Vale\u2019s chance of winning this seat" in words(nebraska)
    assert "Neither party has control" in words(page)
    assert not PRESIDENTIAL.search(told(nebraska + page))
    night = words(NightSite(senate_night(18), Newsroom()).read("states/ME-S2.html"))
    assert "Called for Linden" in night
    assert "51 The Democratic Party" in night


def test_the_exports_have_the_chambers_own_races():
    site = senate_report().site()
    assert {row["code"] for row in rows(site, "states")} == set(RACES)
    assert rows(site, "toplines")[0]["office"] == "senate"
    assert {row["seats"] for row in rows(site, "states")} == {"1"}
    for row in rows(site, "draws")[:50]:
        assert float(row["dem_seats_won"]) == sum(float(row[code]) >= 0 for code in RACES)


@pytest.mark.parametrize(
    ("dem", "rep", "control", "headline"),
    [
        (7, 12, CONTROL, "The Republican Party has 44 seats, and the Democratic Party has 40"),
        (17, 17, CONTROL, "The Democratic Party has 50 seats, and the Republican Party has 49"),
        (18, 0, CONTROL, "The Democratic Party has won control of the Senate"),
        (17, 18, CONTROL, "The Republican Party has won control of the Senate"),
        (17, 18, NO_TIE_BREAK, "The seats are evenly split"),
    ],
)
def test_the_night_adds_the_calls_to_the_seats_not_up(dem, rep, control, headline):
    assert headline in words(NightSite(senate_night(dem, rep, control), Newsroom()).index())


def test_the_night_says_how_many_more_seats_each_party_needs():
    text = words(NightSite(senate_night(7, 12), Newsroom()).index())
    assert "The Democratic Party needs 11 more seats" in text
    assert "The Republican Party needs 6 more seats" in text
    assert "16 seats not called" in text
    assert "Democrat: 900,000 votes" in text


def test_the_night_gives_the_seats_that_independents_hold_to_no_one_candidate():
    text = words(NightSite(senate_night(7, 12, INDEPENDENTS), Newsroom()).index())
    assert "Others 2 \u00b7 16 seats not called" in text


def test_an_office_that_nobody_controls_has_no_such_page():
    with pytest.raises(InputError, match="the governorships"):
        senate_report(None, Office.GOVERNOR).site()


def test_each_of_a_chambers_messages_replaces_one_in_use_and_needs_no_other_values():
    used = {message[0]: " ".join(message) for owner in owners() for message in messages(owner)}
    for message, own in CHAMBER_MESSAGES.items():
        assert set(PLACEHOLDER.findall(" ".join(forms(own)))) <= {
            "chamber",
            *PLACEHOLDER.findall(used[message]),
        }
