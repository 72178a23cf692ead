"""Dates, spans and instants, alone and with the year or the zone that a mapping gives."""

from datetime import date, datetime

import pytest

from ballotcast.sources.dates import read_date, read_instant, read_span


@pytest.mark.parametrize(
    "text", ["3 Oct 2020", "Sat, October 3rd, 2020", "03-Oct-20", "2020 Oct 3", "Oct 3 '20"]
)
def test_a_named_month_is_read_with_its_own_year(text):
    assert read_date(text, False) == read_date(text, True, 2026) == date(2020, 10, 3)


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
        ("3.10", True, "2026-10-03 2026-10-03"),
        ("10/3 6:00 pm", False, "2026-10-03 2026-10-03"),
        ("Oct 1-3, 2020", False, "2020-10-01 2020-10-03"),
        ("10/1 - 10/3/20", False, "2020-10-01 2020-10-03"),
        ("Dec 28, 2020 - Jan 3, 2020", False, "2020-12-28 2020-01-03"),
    ],
)
def test_a_given_year_completes_a_span_and_never_overrides_one(text, day_first, days):
    assert " ".join(str(read_date(day, day_first)) for day in read_span(text, 2026)) == days


@pytest.mark.parametrize(
    "text", ["Oct 2020", "Oct '20", "Oct", "3", "Feb 29", "Oct 1, 2025 - Oct 3", "week 3", ""]
)
def test_a_given_year_makes_no_day_of_what_is_none(text):
    assert read_span(text, 2026) is read_date(text, False, 2026) is None


@pytest.mark.parametrize(
    ("text", "zone", "utc"),
    [
        ("2020-11-03 20:30", "MST", "2020-11-04 03:30"),
        ("2020-11-03 20:30 ET", "MST", "2020-11-04 01:30"),
        ("2020-07-03 20:30 America/Phoenix", "", "2020-07-04 03:30"),
        ("2020-11-03 8:30 pm america/indiana/knox", "", "2020-11-04 02:30"),
        ("2020-11-03 20:30", " Pacific/Guam ", "2020-11-03 10:30"),
        ("2020-11-03 20:30 AKST", "", "2020-11-04 05:30"),
        ("2020-07-03 20:30 AKDT", "", "2020-07-04 04:30"),
        ("1604453400", "MST", "2020-11-04 01:30"),
        ("1604453400000", "", "2020-11-04 01:30"),
        ("2020-11-03", "HST", "2020-11-03 10:00"),
        ("2020-11-03 20:30", "Mars/Olympus", None),
        ("2020-11-03", "../UTC", None),
    ],
)
def test_a_time_is_in_its_own_zone_or_else_in_the_given_one(text, zone, utc):
    assert read_instant(text, False, zone=zone) == (utc and datetime.fromisoformat(utc))
