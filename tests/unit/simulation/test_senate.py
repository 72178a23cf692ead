"""Control and scenarios in the made-up Senate, against plain draws that are counted and filtered by hand."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from ballotcast.election.contests import Candidate, Control
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.errors import InputError
from ballotcast.simulation import simulate
from ballotcast.simulation.bounds import settle
from ballotcast.simulation.conditions import parse_conditions
from ballotcast.simulation.scenario import scenario
from tests import made_up_senate as senate
from tests.made_up_senate import CONTROL, MARGINS, senate_electorate, senate_outlook, senate_run

CODES = sorted(MARGINS)
DRAWS = 100_000
NO_TIE_BREAK = replace(CONTROL, tie_break=None)


class ByHand:
    """Elections drawn with none of the library's code."""

    def __init__(self, control, three_way):
        rng = np.random.default_rng(0)
        errors = rng.normal(0, senate.SHARED_SD, (DRAWS, 1)) + rng.normal(
            0, senate.OWN_SD, (DRAWS, len(CODES))
        )
        self.margins = [MARGINS[code] for code in CODES] + errors
        odds = senate.UNALIGNED_ODDS * rng.lognormal(0, senate.UNALIGNED_SD, (DRAWS, 1))
        other = three_way & (np.array(CODES) == "NE-S2") & (odds > 0.5 + np.abs(self.margins) / 200)
        self.won = {"dem": (self.margins > 0) & ~other, "rep": (self.margins < 0) & ~other, "other": other}
        seats = {
            "dem": control.dem_not_up + self.won["dem"].sum(axis=1),
            "rep": control.rep_not_up + self.won["rep"].sum(axis=1),
        }
        self.outcomes = {party: own + (party == control.tie_break) > 50 for party, own in seats.items()}
        self.outcomes["none"] = ~self.outcomes["dem"] & ~self.outcomes["rep"]
        self.outcomes["tie"] = self.outcomes["none"] & (seats["dem"] == 50) & (seats["rep"] == 50)

    def meeting(self, condition):
        place, value = condition.split("=")
        if place == "winner":
            return self.outcomes[value]
        if ".." not in value:
            return self.won[value][:, CODES.index(place)]
        low, high = map(float, value.split(".."))
        return (low <= self.margins[:, CODES.index(place)]) & (self.margins[:, CODES.index(place)] < high)


by_hand = cache(ByHand)


def assert_agrees(result, hand, kept, worth):
    """Every chance must be within four standard errors of the largest that the two samples can have."""
    close = {"abs": 2 * np.sqrt(1 / worth + 1 / kept.sum())}
    chances = {
        "dem": result.dem_win_probability,
        "rep": result.rep_win_probability,
        "none": result.no_majority_probability,
        "tie": result.tie_probability,
    }
    assert chances == pytest.approx(
        {name: each[kept].mean() for name, each in hand.outcomes.items()}, **close
    )
    for party, won in hand.won.items():
        own = [getattr(unit, f"{party}_win_probability") for unit in result.units]
        assert own == pytest.approx(won[kept].mean(axis=0), **close)
    totals = np.bincount(hand.won["dem"][kept].sum(axis=1), minlength=len(CODES) + 1) / kept.sum()
    assert np.cumsum(result.electoral_vote_histogram) == pytest.approx(totals.cumsum(), **close)


@pytest.mark.parametrize(
    ("control", "three_way"),
    [
        (CONTROL, False),
        (CONTROL, True),
        (NO_TIE_BREAK, False),
        (NO_TIE_BREAK, True),
        (replace(CONTROL, tie_break="dem"), False),
        (replace(CONTROL, rep_not_up=31, other_not_up=1), False),
        (replace(CONTROL, dem_not_up=55, rep_not_up=10), False),
    ],
)
def test_control_counts_the_seats_not_up_and_the_tie_break(control, three_way):
    _, forecast = senate_run(control, three_way=three_way)
    assert_agrees(forecast, by_hand(control, three_way), np.ones(DRAWS, bool), forecast.simulations)


def test_the_tipping_point_is_the_eighteenth_race_of_the_winner():
    hand, (_, forecast) = by_hand(CONTROL, False), senate_run()
    eighteenth = np.argsort(hand.margins, axis=1)[:, 17]  # of 35, so the same from either end
    assert [unit.tipping_point_probability for unit in forecast.units] == pytest.approx(
        np.bincount(eighteenth, minlength=len(CODES)) / DRAWS, abs=0.02
    )


@pytest.mark.parametrize(
    ("given", "control", "three_way"),
    [
        ("GA-S2=dem GA-S3=rep", CONTROL, False),
        ("winner=dem GA-S2=rep", CONTROL, False),
        ("winner=rep NC-S2=1..4", CONTROL, False),
        ("winner=tie", NO_TIE_BREAK, False),
        ("winner=none", replace(CONTROL, rep_not_up=31, other_not_up=1), False),
        ("NE-S2=other", CONTROL, True),
        ("NE-S2=other winner=rep", CONTROL, True),
        ("winner=none", CONTROL, True),
        ("winner=tie", NO_TIE_BREAK, True),
    ],
)
def test_a_scenario_agrees_with_the_draws_that_meet_it(given, control, three_way):
    result, hand = (
        scenario(*senate_run(control, three_way=three_way), given.split()),
        by_hand(control, three_way),
    )
    kept = np.all([hand.meeting(each) for each in given.split()], axis=0)
    assert_agrees(result, hand, kept, result.effective_simulations)


@pytest.mark.parametrize("tie_break", [None, "dem", "rep"])
@pytest.mark.parametrize("not_up", [(2, 2, 0), (1, 2, 1), (4, 0, 0), (0, 5, 1), (1, 2, 0)])
def test_what_conditions_settle_is_what_every_way_of_voting_shows(not_up, tie_break):
    races = tuple(senate_electorate().contest(code) for code in ("GA-S2", "GA-S3", "ME-S2", "NC-S2"))
    size = sum(not_up) + len(races)
    small = Electorate(Office.SENATE, races, np.ones(4), Control(size // 2 + 1, *not_up, tie_break))

    def outcomes(way):
        twice = {
            party: 2 * (held + way.count(party)) for party, held in zip(("dem", "rep"), not_up, strict=False)
        }
        winners = {party for party, own in twice.items() if own + (party == tie_break) > size}
        return winners or {"none", "tie" if set(twice.values()) == {size} else ""}

    for winner, *stated in product(("dem", "rep", "tie", "none"), *[("", "dem", "rep")] * 3):
        given = [f"winner={winner}", *(f"{r.code}={p}" for r, p in zip(races, stated, strict=False) if p)]
        ways = product(*([party] if party else ["dem", "rep"] for party in (*stated, "")))
        if ways := [way for way in ways if winner in outcomes(way)]:
            decided = [len(set(parties)) == 1 for parties in zip(*ways, strict=True)]
            assert settle(parse_conditions(given, small), small).decided.tolist() == decided, given
        else:
            with pytest.raises(InputError, match=r"contradict|cannot hold"):
                settle(parse_conditions(given, small), small)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["winner=tie"], "the tie-break gives an even split to the Republicans"),
        (["winner=dem", *(f"{code}=rep" for code in CODES[:18])], "Republicans would have at least 50 seats"),
        (["Georgia=dem"], "has 2 races: use a code such as GA-S2 or GA-S3"),
        (["ME-2=dem"], "unknown race"),
        (["US=1..", *(f"{code}=rep" for code in CODES)], "the nation is the average of its races"),
    ],
)
def test_a_scenario_that_cannot_hold_is_refused_in_the_chambers_words(given, cause):
    with pytest.raises(InputError, match=cause):
        scenario(*senate_run(), given)


def test_no_race_tips_a_chamber_that_the_seats_not_up_have_settled():
    outlook, forecast = senate_run(replace(CONTROL, dem_not_up=55, rep_not_up=10), three_way=False)
    assert not forecast.recount_probability + sum(unit.tipping_point_probability for unit in forecast.units)
    for winner in ("rep", "none"):
        with pytest.raises(InputError, match="the seats that are not up give control to the Democrats"):
            scenario(outlook, forecast, [f"winner={winner}"])


def test_governors_have_scenarios_but_no_control():
    run = senate_run(None, Office.GOVERNOR)
    result = scenario(*run, ["GA-S2=dem"])
    assert (result.dem_win_probability, result.rep_win_probability, result.no_majority_probability) == (
        0,
        0,
        0,
    )
    assert result.dem_electoral_votes > run[1].dem_electoral_votes + 0.5
    with pytest.raises(InputError, match="nobody wins the governorships"):
        scenario(*run, ["winner=dem"])


def test_an_independent_who_sits_with_a_party_is_shown_on_its_side():
    maine = senate_run()[1].units[CODES.index("ME-S2")]
    assert [(each.candidate, each.party) for each in maine.shares] == [
        ("Ash Linden", "dem"),
        ("Robin ME-S2", "rep"),
    ]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Maine=Linden", "ME-S2=dem"),
        ("ME-S2=independent", "ME-S2=dem"),
        ("ME-S2=other", "ME-S2=other"),
        ("NE-S2=robin", "NE-S2=rep"),
        ("NE-S2=independent", "NE-S2=other"),
        ("NE-S2=Vale", "NE-S2=Quinn Vale"),
    ],
)
def test_a_condition_may_name_any_of_a_races_candidates(typed, read):
    [condition] = parse_conditions([typed], senate_electorate(), ["Quinn Vale"])
    assert condition.text == read


def test_a_third_candidate_can_win_only_their_own_race_and_is_other_if_the_forecast_lacks_them():
    assert parse_conditions(["NE-S2=Vale"], senate_electorate(), [])[0].text == "NE-S2=other"
    with pytest.raises(InputError, match="put dem, rep, other, or a range"):
        parse_conditions(["GA-S2=Vale"], senate_electorate(), ["Quinn Vale"])


def test_a_third_candidate_whose_seat_would_count_for_a_party_is_refused():
    outlook = senate_outlook(three_way=True)
    contests = tuple(
        replace(each, candidates=(*each.candidates[:2], Candidate("Quinn Vale", "other", caucus="rep")))
        for each in outlook.electorate.contests
    )
    with pytest.raises(InputError, match="Quinn Vale in Nebraska"):
        simulate.forecast(replace(outlook, electorate=replace(outlook.electorate, contests=contests)), "test")
