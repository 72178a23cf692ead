"""A made-up Senate's pages. The Democrats hold 33 seats that are not up and need 51, the Republicans 32 and 50."""

import csv
import html
import io
import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from ballotcast.election.offices import Office
from ballotcast.errors import InputError
from ballotcast.page.catalogues import PLACEHOLDER, forms
from ballotcast.page.chamber_words import CHAMBER_MESSAGES
from ballotcast.page.charts.histogram import histogram_bars
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.page.palette import DEM, NEUTRAL, REP
from ballotcast.page.story import Story
from ballotcast.runs.night.reckoner import course_point
from ballotcast.simulation.night import night
from ballotcast.simulation.scenario import scenario
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.wire.times import timestamp
from ballotcast.wording import number, percent
from scripts.messages import messages, owners
from tests.made_up_night import LATE
from tests.made_up_report import senate_report
from tests.made_up_senate import CONTROL, MARGINS
from tests.unit.page.reading import words

RACES = list(MARGINS)
"""From the most Democratic to the most Republican."""
NO_TIE_BREAK = replace(CONTROL, tie_break=None)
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
def test_every_file_is_made_and_none_speaks_of_the_presidency(language):
    run, newsroom = senate_report(), Newsroom(language=language)
    supposed = scenario(run.outlook, run.forecast, ["GA-S3=dem", "winner=rep"])
    sites = [run.site(newsroom=newsroom), run.site(newsroom=newsroom, scenario=supposed)]
    sites += [NightSite(senate_night(*calls), newsroom) for calls in ((0, 0), (7, 12), (17, 18))]
    for site in sites:
        for path in site.paths():
            slow = path.startswith(("assets/", "data/")) or re.search(r"^charts/.*\.(png|svg)$", path)
            if slow or re.search(r"(?!GA)[A-Z]{2}-S\d", path):
                continue
            content = site.read(path)
            if path.endswith(".html"):
                assert not PRESIDENTIAL.search(told(content)), path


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
    assert (
        "35 of the 100 seats are up. Of the rest, the Democratic Party holds 33 and the Republican Party holds 32."
    ) in text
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


def test_the_exports_have_the_chambers_own_races():
    site = senate_report().site()
    assert {row["code"] for row in rows(site, "states")} == set(RACES)
    assert rows(site, "toplines")[0]["office"] == "senate"
    for row in rows(site, "draws")[:50]:
        assert float(row["dem_electoral_votes"]) == sum(float(row[code]) >= 0 for code in RACES)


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
