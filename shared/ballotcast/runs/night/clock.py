"""The time of night, which in a rehearsal is not the time of day."""

from datetime import UTC, date, datetime, timedelta

from ballotcast.election.calendar import eastern_hour
from ballotcast.election.states import CLOSING_HOURS
from ballotcast.v1.night_pb2 import NightState

LONGEST_COUNT = timedelta(days=45)


def election_day(state: NightState) -> date:
    return date.fromisoformat(state.forecast.election_day)


def night_begins(day: date) -> datetime:
    return eastern_hour(day, min(first for first, _ in CLOSING_HOURS.values()))


def last_polls_close(day: date) -> datetime:
    return eastern_hour(day, max(last for _, last in CLOSING_HOURS.values()))


def time_of_night(day: date, now: datetime) -> datetime:
    """Give the present while an election's votes are being counted, and otherwise when its last polls close."""
    return now if night_begins(day) <= now <= night_begins(day) + LONGEST_COUNT else last_polls_close(day)


def arrival_time(state: NightState, now: datetime) -> datetime:
    """Give the time of a file's counts that have none. In a rehearsal they come after all that stand."""
    if not state.rehearsal:
        return now
    return clock(state, now) + timedelta(seconds=1) if state.counts else last_polls_close(election_day(state))


def clock(state: NightState, now: datetime) -> datetime:
    """A rehearsal's clock stands at its newest count. Before the first, it is the nearest moment of its evening."""
    if not state.rehearsal:
        return now
    day = election_day(state)
    evening = min(max(now, night_begins(day)), last_polls_close(day))
    return max((each.count.count_time.ToDatetime(UTC) for each in state.counts), default=evening)
