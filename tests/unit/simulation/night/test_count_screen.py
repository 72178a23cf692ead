"""Ragged feeds. Every count is made up."""

from dataclasses import replace

import pytest

from tests.unit.simulation.night.made_up_nights import at, count, screened

GOOD, NEXT = count("PA", 22, 60, 6), count("PA", 22.1, 62, 5.5)


def swapped(each):
    return replace(each, dem=each.rep, rep=each.dem)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (replace(NEXT, dem=NEXT.dem * 10), "digit"),
        (replace(NEXT, rep=NEXT.rep // 10), "wildly unlikely"),
        (swapped(NEXT), "swapped"),
        (count("PA", 22.1, 40, 6), "votes fell"),
        (replace(NEXT, dem=0, rep=0, percent_in=0), "votes fell"),
        (replace(NEXT, percent_in=6.2), "far too many"),
        (replace(NEXT, percent_in=28), "expected total jumped"),
        (replace(NEXT, percent_in=620), "not a percent"),
        (replace(NEXT, percent_in=float("nan")), "not a percent"),
        (replace(NEXT, rep=-1), "negative"),
    ],
)
def test_a_bad_count_is_set_aside_once_and_the_last_good_one_stands(bad, reason):
    found = screened([GOOD, bad, replace(bad, time=at(22.15))][: 2 + (bad.percent_in <= 1000)])
    assert found.latest == {"PA": GOOD}
    assert [(each.count, reason in each.reason) for each in found.set_aside] == [(bad, True)]
    assert found.waiting == list(found.set_aside)
    later = screened([mended := replace(NEXT, time=at(22.2))], before=found)
    assert (later.latest, later.waiting) == ({"PA": mended}, [])


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (count("PA", 19.5, 1, 10), "before the first polls close, on 2020-11-03 at 20:00"),
        (count("CA", 23.5, 70, -31), "swapped"),
        (count("PA", 21, 9, 3, turnout=10), "digit"),
        (count("PA", 21, 90, 3, turnout=0.1), "far too few"),
        (count("US", 21, 9, 3), "not a state"),
    ],
)
def test_a_first_count_is_held_to_what_was_known_before(first, reason):
    found = screened([first])
    assert not found.good
    assert reason in found.set_aside[0].reason


@pytest.mark.parametrize(
    "counts",
    [
        [count("PA", 20.1, 1, 70), count("PA", 21, 15, 30), count("PA", 23, 45, -15)],
        [count("WI", 26, 90, -4), count("WI", 28, 95, 0.3)],
        [GOOD, replace(GOOD, time=at(22.1), dem=GOOD.dem - 5000)],
        [count("OH", 26, 100, 12, turnout=1.5)],
        [replace(GOOD, percent_in=0), NEXT],
    ],
    ids=["mirage", "a city reports", "small correction", "upset", "no percent yet"],
)
def test_what_real_nights_show_is_never_held_back(counts):
    assert list(screened(counts).good.values()) == [tuple(counts)]


def test_repeats_and_empty_counts_are_dropped_in_silence_and_order_does_not_matter():
    found = screened([NEXT, replace(GOOD, time=at(22.05)), GOOD, count("PA", 12, 0, 0), GOOD])
    assert (found.good, found.set_aside) == ({"PA": (GOOD, NEXT)}, ())


def test_early_votes_stand_once_the_polls_have_closed():
    early = count("PA", 19.9, 10, 20)
    assert screened([early, again := replace(early, time=at(20.1))]).latest == {"PA": again}


def test_a_correction_stands_once_the_source_goes_on_from_it_but_a_swap_never_does():
    lower = [count("PA", 22.1 + step / 10, 50 + step, 2) for step in range(3)]
    assert screened([GOOD, *lower[:2]]).latest == {"PA": GOOD}
    assert screened([GOOD, *lower]).latest == {"PA": lower[-1]}
    assert screened(lower[2:], before=screened([GOOD, *lower[:2]])) == screened([GOOD, *lower])
    mirrored = [count("PA", 22.1 + step / 10, 61 + step, -6) for step in range(5)]
    assert screened([GOOD, *mirrored]).latest == {"PA": GOOD}


def test_an_editor_can_vouch_for_an_unlikely_count_but_not_an_impossible_one():
    vouched = replace(swapped(NEXT), confirmed=True)
    assert screened([GOOD, swapped(NEXT), vouched]).latest == {"PA": vouched}
    assert screened([GOOD, replace(vouched, percent_in=101)]).latest == {"PA": GOOD}


def test_a_row_that_is_edited_in_place_waits_for_an_editor_only_while_it_is_the_doubted_one():
    lower = replace(GOOD, dem=GOOD.dem * 9 // 10)
    assert [each.count for each in screened([GOOD, lower]).waiting] == [lower]
    mended = screened([replace(GOOD, dem=GOOD.dem * 10), GOOD])
    assert (mended.latest, mended.waiting) == ({"PA": GOOD}, [])
