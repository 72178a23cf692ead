"""The map as a value, and the years of each office's elections."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from ballotcast.election.contests import Contest, in_array_order
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import ElectionId, Office
from tests.made_up_senate import senate_electorate


def test_a_contest_is_a_part_of_another_only_if_that_one_says_so():
    contests = [Contest(code, "PA", code) for code in ("PA-H7", "PA", "PA-H1")]
    flat = Electorate(Office.HOUSE, in_array_order(contests), np.ones(3), None)
    assert (flat.drawn, flat.whole_of) == (("PA", "PA-H1", "PA-H7"), {})

    contests[1] = replace(contests[1], parts=("PA-H1", "PA-H7"))
    nested = Electorate(Office.HOUSE, in_array_order(contests), np.array([1.0, 3.0]), None)
    assert nested.areas == ("PA-H1", "PA-H7", "PA", "US")
    assert (nested.averaging @ [8, 4]).tolist() == [8, 4, 5, 5]


@pytest.mark.parametrize(
    ("text", "code"),
    [("Mich.", "MI-S2"), ("me", "ME-S2"), ("ga s3", "GA-S3"), ("GA", None), ("FL", None), ("national", "US")],
)
def test_a_state_names_its_race_if_it_has_exactly_one(text, code):
    assert senate_electorate().find(text) == code


def test_congress_is_elected_at_midterms_too():
    assert list(Office.SENATE.years(2027, 2032)) == [2028, 2030, 2032]
    assert list(Office.PRESIDENT.years(2027, 2032)) == [2028, 2032]
    assert ElectionId(2032, Office.HOUSE).first_day == date(2030, 12, 1)
    assert ElectionId(2032).first_day == date(2028, 12, 1)
