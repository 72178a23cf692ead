"""Dates and instants as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from ballotcast.election.calendar import CAMPAIGN_ZONE, embargo_instant

YEARS = range(1900, 2100)
LAST_SHORT_YEAR = 2046
"""A two-digit year falls in the century that ends here. The economic series start in 1947."""

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
_UNIX = re.compile(r"(1\d{9})(?:(\d{3})|\.(\d+))?")
"""Seconds or milliseconds since 1970, for the years 2001 to 2033."""
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_TO = r"(?: ?[-\u2013\u2014] ?| to | through )"
_DAY, _MONTH, _YEAR = r"(\d\d?)(?:st|nd|rd|th)?", r"([a-z]{3,9})\.?", r",? (\d{4})"
_ISO = r"\d{4}-\d\d-\d\d"
_SPANS = (
    (rf"{_MONTH} {_DAY}{_TO}{_DAY}{_YEAR}", r"\1 \2 \4", r"\1 \3 \4"),
    (rf"{_MONTH} {_DAY}{_TO}{_MONTH} {_DAY}{_YEAR}", r"\1 \2 \5", r"\3 \4 \5"),
    (rf"{_MONTH} {_DAY}{_YEAR}{_TO}{_MONTH} {_DAY}{_YEAR}", r"\1 \2 \3", r"\4 \5 \6"),
    (rf"(\d\d?)/{_DAY}{_TO}{_DAY}(?:/|, )(\d{{4}})", r"\1/\2/\4", r"\1/\3/\4"),
    (rf"({_ISO}) ?[-/] ?({_ISO})", r"\1", r"\2"),
    (rf"{_DAY}{_TO}{_DAY} {_MONTH}{_YEAR}", r"\3 \1 \4", r"\3 \2 \4"),
    (rf"{_DAY} {_MONTH}{_TO}{_DAY} {_MONTH}{_YEAR}", r"\2 \1 \5", r"\4 \3 \5"),
    (rf"(\d\d?/\d\d?){_TO}(\d\d?/\d\d?)(?:/|,? (?=\d{{4}}))(\d+)", r"\1/\3", r"\2/\3"),
    (r"(.{6,30}?)(?: - | ?[\u2013\u2014] ?| to | through )(.{6,30})", r"\1", r"\2"),
    (r"([^-]{6,30})-([^-]{6,30})", r"\1", r"\2"),
    (r"(.+)", r"\1", r"\1"),
)
"""Each way to write a span of days, and how to make its first and last day from it."""
_CLOCK = re.compile(
    r"(?:,? (?:at )?|(?<=\d)T)(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)? ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>.*)",
    re.I,
)
_DAYS = re.compile(rf"(?:[^\d-]*|.*[a-z.] ){_DAY} ?- ?{_DAY}[^\d-]*", re.I)
"""This is a range without a year, so Oct 10-12 is no day in 2012."""
_REGIONS = (
    ("eastern", "e", "America/New_York", -5), ("central", "c", "America/Chicago", -6),
    ("mountain", "m", "America/Denver", -7), ("pacific", "p", "America/Los_Angeles", -8),
    ("alaska", "ak", "America/Anchorage", -9), ("hawaii", "h", "Pacific/Honolulu", -10),
    ("aleutian", "ha", "America/Adak", -10),
)  # fmt: skip
_ZONES = {
    spelling: key
    for name, mark, key, _ in _REGIONS
    for spelling in (name, f"{mark}t", f"{mark}st", f"{mark}dt")
} | {"z": "UTC", "utc": "UTC", "gmt": "UTC", "hdt": "America/Adak"}
_STANDARD_HOURS = {f"{mark}st": hours for _, mark, _, hours in _REGIONS}
"""In summer "MST" may be meant as written, as in Arizona, which is an hour later than Denver's clock."""


def read_date(text: str, day_first: bool) -> date | None:
    """The calendar day as written, ignoring any time after it. None if there is no such day."""
    return _read_day(_split(text)[0], day_first)


def read_span(text: str) -> tuple[str, str] | None:
    """The first and last day of "Oct 1-3, 2020", each as text that `read_date` reads. One day is both."""
    for pattern, first, last in _SPANS:
        if parts := re.fullmatch(pattern, " ".join(text.split()), re.I):
            days = parts.expand(first), parts.expand(last)
            if all(read_date(day, False) or read_date(day, True) for day in days):
                return over_new_year(*days) if first[-1] == last[-1] else days
    return None


def over_new_year(first: str, last: str) -> tuple[str, str]:
    """Move the first day back a year in a span such as "Dec 28 - Jan 3, 2026"."""
    for day_first in (False, True):
        start, end = read_date(first, day_first), read_date(last, day_first)
        is_plain = read_date(first, not day_first) in (start, None)
        if start and end and is_plain and (start.month, end.month) == (12, 1):
            return start.replace(year=start.year - 1).isoformat(), end.isoformat()
    return first, last


def depends_on_order(text: str) -> bool:
    return bool(_YEAR_LAST.match(text)) and read_date(text, True) != read_date(text, False)


def read_instant(text: str, day_first: bool, desk_zone: ZoneInfo = CAMPAIGN_ZONE) -> datetime | None:
    """Return an instant in UTC, without a zone attached. A date with no time is the start of that day.

    Whatever could be read in several ways is read by the rule for embargoes, `calendar.embargo_instant`.
    """
    day_text, clock = _split(text)
    day = _read_day(day_text, day_first)
    named_zone = clock["zone"] if clock else ""
    zones = _zones(named_zone, desk_zone) if named_zone else [None]
    moment = _time_of_day(clock) if clock else time()
    if day is None or moment is None or not zones:
        return None
    written = datetime.combine(day, moment)
    if clock and float(clock["fraction"] or 0):
        written += timedelta(seconds=1)
    if _SERIAL.fullmatch(day_text):  # a spreadsheet's times are exact to the millisecond
        written += timedelta(milliseconds=round(float(day_text) % 1 * 86_400_000))
    latest = max(embargo_instant(written.replace(tzinfo=each), desk_zone) for each in zones)
    return latest.replace(tzinfo=None)


def names_zone(text: str) -> bool:
    return bool((clock := _split(text)[1]) and clock["zone"])


def is_zone(text: str) -> bool:
    return text[:1].isalpha() and bool(_zones(text, CAMPAIGN_ZONE))


def has_clock(text: str) -> bool:
    return _split(text)[1] is not None


@lru_cache(maxsize=8192)
def _split(text: str) -> tuple[str, re.Match[str] | None]:
    text = " ".join(text.split())
    if unix := _UNIX.fullmatch(text):
        text = datetime.fromtimestamp(float(f"{unix[1]}.{unix[2] or unix[3] or 0}"), UTC).isoformat()
    clock = _CLOCK.search(text)
    return (text[: clock.start()] if clock else text), clock


@lru_cache(maxsize=8192)
def _read_day(text: str, day_first: bool) -> date | None:
    with suppress(ValueError, OverflowError):
        if parts := _YEAR_FIRST.fullmatch(text):
            day = date(*(int(part) for part in parts.groups() if part))
        elif parts := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, parts.group(1, 3, 4))
            year = _full_year(year) if len(parts[4]) == 2 else year
            day = date(year, second, first) if day_first else date(year, first, second)
        elif _SERIAL.fullmatch(text):
            day = (_SPREADSHEET_EPOCH + timedelta(days=float(text))).date()
        else:
            day = _read_named_month(text)
        return day if day.year in YEARS else None
    return None


def _full_year(short: int) -> int:
    return LAST_SHORT_YEAR - (LAST_SHORT_YEAR - short) % 100


def _read_named_month(text: str) -> date:
    """The text must have a month's name and two numbers, which the parser must take for the day and the year."""
    numbers = sorted(re.findall(r"\d+", text), key=len)
    has_month = any(map(parser.parserinfo().month, re.findall(r"[^\W\d]+", text)))
    has_year = len(numbers) == 2 and len(numbers[1]) in (2, 4) and not _DAYS.fullmatch(text[:40])
    if len(text) > 40 or not has_month or not has_year:
        raise ValueError(text)
    day = parser.parse(text, default=datetime.max, ignoretz=True).date()  # noqa: DTZ901
    year = day.year if len(numbers[1]) == 4 else day.year % 100
    if day.year == date.max.year or sorted(map(int, numbers)) != sorted((day.day, year)):
        raise ValueError(text)
    return day if len(numbers[1]) == 4 else day.replace(year=_full_year(year))


def _time_of_day(clock: re.Match[str]) -> time | None:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def _zones(text: str, desk_zone: ZoneInfo) -> list[tzinfo | None]:
    """List every zone that a name could mean."""
    name = text.lower().strip("()").removesuffix(" time")
    if name in _STANDARD_HOURS:
        return [ZoneInfo(_ZONES[name]), timezone(timedelta(hours=_STANDARD_HOURS[name]))]
    if name in ("mt", "mountain") and desk_zone.key == "America/Phoenix":
        return [ZoneInfo(_ZONES[name]), desk_zone]
    if name in _ZONES:
        return [ZoneInfo(_ZONES[name])]
    with suppress(ValueError):
        if offset := re.fullmatch(r"(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?", name):
            return [time.fromisoformat(f"00:00{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}").tzinfo]
    return [ZoneInfo(_iana_keys()[name])] if name in _iana_keys() else []


@cache
def _iana_keys() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones() if "/" in key}
