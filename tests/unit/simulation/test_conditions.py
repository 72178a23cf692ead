import pytest

from ballotcast.election.units import INDEX, UNITS
from ballotcast.errors import InputError, LimitError
from ballotcast.simulation.bounds import settle
from ballotcast.simulation.conditions import MAX_CONDITIONS, parse_conditions
from tests.unit.simulation.outlooks import ELECTORATE, VOTES

DEM_270 = "CA TX FL NY IL PA OH GA MI NC NJ"
"""Exactly 270 votes in 2020."""


def settled(given):
    return settle(parse_conditions(given, ELECTORATE), ELECTORATE)


def all_but(*open_units, dem):
    dem = dem.split()
    return [f"{code}={'dem' if code in dem else 'rep'}" for code in UNITS if code not in open_units]


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("pa=DEM", "PA=dem"),
        (" Florida = Republican ", "FL=rep"),
        ("me-2=r", "ME-2=rep"),
        ("Maine CD-2=D", "ME-2=dem"),
        ("national=dem", "US=dem"),
        ("US=+2.0 .. 5.50", "US=2..5.5"),
        ("tx=..\u22123", "TX=..-3"),
        ("GA=1..", "GA=1.."),
        ("GA=-0..0.126", "GA=0..0.13"),
        ("Winner=TIE", "winner=tie"),
    ],
)
def test_conditions_get_one_spelling(typed, canonical):
    assert [each.text for each in parse_conditions([typed, canonical], ELECTORATE)] == [canonical]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("PA", "cannot read"),
        ("=dem", "cannot read"),
        ("PA=dem,FL=rep", "one at a time"),
        ("PA=green", "dem, rep, other, or a range"),
        ("US=other", "dem, rep, or a range"),
        ("PA=tie", "dem, rep, or a range"),
        ("US=3", "range of margins"),
        ("US=..", "range of margins"),
        ("US=2...5", "range of margins"),
        ("US=nan..inf", "range of margins"),
        ("Narnia=dem", "unknown state 'Narnia'"),
        ("winner=2..5", "dem, rep, other, tie or none"),
        ("US=5..2", "empty range"),
        ("US=2..2", "empty range"),
        ("US=100..", "empty range"),
        ("US=0..101", "between -100 and 100"),
    ],
)
def test_an_unreadable_condition_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_conditions([typed], ELECTORATE, ())


@pytest.mark.parametrize("given", [["PA=dem"] * (MAX_CONDITIONS + 1), ["PA=" + "1" * 1000]])
def test_there_are_limits(given):
    with pytest.raises(LimitError):
        parse_conditions(given, ELECTORATE)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("PA=dem FL=rep PA=rep", "^PA=dem and PA=rep contradict each other: no margin in Pennsylvania"),
        ("US=2..5 US=5..", r"^US=2\.\.5 and US=5\.\. contradict"),
        ("OH=rep ME=dem ME-1=rep ME-2=rep", "^ME=dem, ME-1=rep and ME-2=rep .* average of its districts"),
        ("NE=10.. NE-1=..5 NE-2=..5 NE-3=..20", "average of its districts"),
        ("US=90.. CA=rep TX=dem", r"^US=90\.\. and CA=rep .* average of its states"),
        ("winner=dem winner=tie", "one outcome"),
        (
            "winner=rep " + DEM_270.replace(" ", "=dem ") + "=dem",
            "^winner=rep, CA=dem.* at least 270 electoral",
        ),
        ("winner=tie " + DEM_270.replace(" ", "=rep ") + "=rep", "Republican would have at least 270"),
    ],
)
def test_a_contradiction_names_only_the_conditions_at_fault(given, message):
    with pytest.raises(InputError, match=message):
        settled(given.split())


def test_a_tie_that_the_open_states_cannot_make_is_refused():
    with pytest.raises(InputError, match="269 each"):
        settled([*all_but("NJ", dem=DEM_270), "winner=tie"])


@pytest.mark.parametrize(
    ("given", "dem", "rep"),
    [
        ("PA=1..4 TX=..-3 OH=-2..2 US=dem", "PA", "TX"),
        ("ME-1=dem ME-2=dem", "ME-1 ME-2 ME", ""),
        ("ME=dem ME-2=rep", "ME ME-1", "ME-2"),
        ("NE=dem NE-3=rep", "NE", "NE-3"),
        ("ME-1=20..30 ME-2=-10..", "ME-1 ME", ""),
    ],
)
def test_conditions_decide_what_follows_from_them(given, dem, rep):
    bounds = settled(given.split())
    assert {code for code in UNITS if bounds.low[INDEX[code]] >= 0} == set(dem.split())
    assert {code for code in UNITS if bounds.high[INDEX[code]] <= 0} == set(rep.split())


def test_a_winner_decides_the_units_that_it_cannot_do_without():
    assert VOTES[[INDEX[code] for code in DEM_270.split()]].sum() == 270
    bounds = settled([*all_but("FL", "NJ", "WA", "WI", dem=DEM_270), "winner=dem"])
    assert bounds.low[INDEX["FL"]] == 0
    assert {code for code in UNITS if not bounds.decided[INDEX[code]]} == {"NJ", "WA", "WI"}


def test_a_tie_that_any_one_district_can_make_stays_a_condition():
    with_268 = DEM_270.replace("NJ", "WA")
    bounds = settled([*all_but("NE-1", "NE-2", dem=with_268), "winner=tie"])
    assert bounds.dem_votes == range(269, 270)
    assert not bounds.decided[[INDEX["NE-1"], INDEX["NE-2"]]].any()
