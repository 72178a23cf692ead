"""The one rule of rounding."""

from decimal import ROUND_HALF_UP, Decimal

import pytest

from ballotcast import wording
from ballotcast.page.newsroom import Newsroom


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_rounding_is_that_of_decimal_arithmetic_with_halves_away_from_zero(digits):
    for thousandths in range(-100_000, 100_001, 25):
        exact = Decimal(thousandths) / 1000
        expected = exact.quantize(Decimal(10) ** -digits, ROUND_HALF_UP)
        assert wording.number(float(exact), digits) == f"{expected:z}"


def test_a_figure_just_under_a_half_is_not_rounded_twice():
    assert (wording.number(42.46), wording.lead(8.6499), wording.percent(0.62499)) == ("42", "D+8.6", "62%")


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("lead", 8.65, "D+8.7"),
        ("lead", -8.65, "R+8.7"),
        ("lead", -0.04, "Even"),
        ("signed", 0.25, "+0.3"),
        ("percent", 0.625, "63%"),
        ("percent", 0.285, "29%"),
        ("percent_counted", 83.6, "84%"),
        ("percent_counted", 82.5, "83%"),
        ("percent_counted", 0.4, "<1%"),
        ("percent_counted", 99.6, ">99%"),
        ("percent_counted", 100, ">99%"),
    ],
)
def test_the_page_writes_what_the_command_writes(name, value, text):
    assert getattr(wording, name)(value) == getattr(Newsroom().words, name)(value) == text
