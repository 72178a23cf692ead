"""Which cycle a static folder has, when nobody has chosen one."""

from datetime import date

import pytest

from ballotcast_services.cli.static.readers_view import leading_cycle


@pytest.mark.parametrize(
    ("forecast", "trackers", "today", "expected"),
    [
        (2028, 2032, date(2028, 11, 8), 2028),
        (2028, 2032, date(2029, 1, 19), 2028),
        (2028, 2032, date(2029, 1, 20), 2032),
        (2016, 2028, date(2027, 1, 2), 2028),
        (2032, 2028, date(2028, 11, 8), 2032),
        (2028, 0, date(2030, 1, 1), 2028),
        (0, 2028, date(2027, 1, 2), 2028),
        (0, 0, date(2027, 1, 2), 0),
    ],
)
def test_the_next_elections_trackers_wait_until_this_one_is_over(forecast, trackers, today, expected):
    assert leading_cycle(forecast, trackers, today) == expected
