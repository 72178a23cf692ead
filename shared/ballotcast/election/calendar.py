"""The campaign's days: how they are written, and when they begin and end."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from ballotcast.election.offices import Office
from ballotcast.errors import InputError

CAMPAIGN_ZONE = ZoneInfo("America/New_York")
"""Days begin and end on the east coast, wherever the machine is."""


def eastern_time(time: datetime) -> str:
    """Write a time for the desk, such as "Nov 7, 2028, at 9:05 PM ET"."""
    local = time.astimezone(CAMPAIGN_ZONE)
    twice = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()  # as the clocks go back
    zone = local.tzname() if twice else "ET"
    return f"{local:%b} {local.day}, {local.year}, at {local.hour % 12 or 12}:{local:%M %p} {zone}"


def parse_day(text: str, field: str = "") -> date:
    """Read a day. `field` names the part of a request that it came in."""
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"{text!r} is not a day: write it as YYYY-MM-DD", field=field) from None


def eastern_hour(day: date, hour: float) -> datetime:
    """Return the time at which an Eastern clock shows so many hours since the day began. Hour 25 is 1 a.m."""
    return datetime.combine(day, time(), CAMPAIGN_ZONE) + timedelta(hours=hour)


def campaign_day(instant: datetime) -> date:
    return instant.astimezone(CAMPAIGN_ZONE).date()


def coming_election_year(now: datetime, office: Office = Office.PRESIDENT) -> int:
    return office.election_from(campaign_day(now).year)


def cutoff_of(as_of: date, now: datetime | None = None) -> datetime:
    """The end of the day, or now if that is sooner."""
    end_of_day = datetime.combine(as_of, time.max, CAMPAIGN_ZONE)
    return min(end_of_day, now or end_of_day)


def embargo_instant(written: datetime, desk_zone: ZoneInfo = CAMPAIGN_ZONE) -> datetime:
    """Return the instant, in UTC, at which an embargo lifts.

    A time with no zone could be Eastern or the desk's own, and an hour comes twice when the clocks go back.
    The latest reading is taken, since only that one cannot break the embargo. For the same reason it is rounded
    up to the whole seconds in which embargoes are stored.
    """
    zones = (written.tzinfo,) if written.tzinfo else (CAMPAIGN_ZONE, desk_zone)
    latest = max(written.replace(tzinfo=zone, fold=fold).astimezone(UTC) for zone in zones for fold in (0, 1))
    return latest + timedelta(microseconds=-latest.microsecond % 1_000_000)


class _Scheduled(Protocol):
    @property
    def election_day(self) -> date: ...


def default_as_of(cycle: _Scheduled, now: datetime) -> date:
    """Return today, or election day for a past cycle."""
    return min(campaign_day(now), cycle.election_day)
