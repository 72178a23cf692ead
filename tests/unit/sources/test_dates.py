"""Dates, spans and instants, alone and with the year that a mapping gives."""

from datetime import date, datetime

import pytest

from ballotcast.sources.dates import read_date, read_instant, read_span
from ballotcast.sources.joined import with_year


@pytest.mark.parametrize(
    "text", ["3 Oct 2020", "Sat, October 3rd, 2020", "03-Oct-20", "2020 Oct 3", "Oct 3 '20"]
)
def test_a_named_month_is_read_with_its_own_year(text):
    assert read_date(text, False) == date(2020, 10, 3)


@pytest.mark.parametrize(
    "text",
    ["Oct 3", "Oct 2020", "Oct 2020 1h", "Oct 1-3", "Oct 10-12", "10-12 Oct", "Oct 10th-12th", "Feb 30 2020"],
)
def test_nothing_is_filled_in_for_a_missing_day_or_year(text):
    assert read_date(text, False) is None


@pytest.mark.parametrize(
    ("text", "day_first", "days"),
    [
        ("10/1 - 10/3", False, "2026-10-01 2026-10-03"),
        ("1/10-3/10", True, "2026-10-01 2026-10-03"),
        ("Oct 1-3", False, "2026-10-01 2026-10-03"),
        ("10\u201312 Oct", False, "2026-10-10 2026-10-12"),
        ("10-12 Oct", False, "2026-10-10 2026-10-12"),
        ("10/13-20", False, "2026-10-13 2026-10-20"),
        ("Dec 28 - Jan 3", False, "2025-12-28 2026-01-03"),
        ("12/28 - 1/3", False, "2025-12-28 2026-01-03"),
        ("28/12 - 3/1", True, "2025-12-28 2026-01-03"),
        ("3 Oct", False, "2026-10-03 2026-10-03"),
        ("Oct 1-3, 2020", False, "2020-10-01 2020-10-03"),
        ("10/1 - 10/3/20", False, "2020-10-01 2020-10-03"),
        ("Dec 28, 2020 - Jan 3, 2020", False, "2020-12-28 2020-01-03"),
    ],
)
def test_a_given_year_completes_a_span_and_never_overrides_one(text, day_first, days):
    span = read_span(with_year(text, "2026"))
    assert " ".join(str(read_date(day, day_first)) for day in span) == days


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2020-07-03 20:30 America/Phoenix", "2020-07-04 03:30"),
        ("2020-11-03 8:30 pm america/indiana/knox", "2020-11-04 02:30"),
        ("2020-11-03 20:30 AKST", "2020-11-04 05:30"),
        ("2020-07-03 20:30 AKDT", "2020-07-04 04:30"),
        ("2020-07-03 20:30 HST", "2020-07-04 06:30"),
        ("1604453400", "2020-11-04 01:30"),
        ("1604453400000", "2020-11-04 01:30"),
        ("2020-11-03 20:30 Mars/Olympus", None),
        ("2020-11-03 20:30 ../UTC", None),
    ],
)
def test_a_time_may_name_any_zone(text, utc):
    assert read_instant(text, False) == (utc and datetime.fromisoformat(utc))
