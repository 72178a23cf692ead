"""The time of night, which in a rehearsal is not the time of day."""

from datetime import UTC, date, datetime

from ballotcast.election.counts import first_closing, last_closing
from ballotcast.election.units import STATES
from ballotcast.v1.night_pb2 import NightState


def election_day(state: NightState) -> date:
    return date.fromisoformat(state.forecast.election_day)


def night_begins(day: date) -> datetime:
    return min(first_closing(code, day) for code in STATES)


def clock(state: NightState, now: datetime) -> datetime:
    """A rehearsal's clock stands at its newest count. Before the first, it is the nearest moment of its evening."""
    if not state.rehearsal:
        return now
    day = election_day(state)
    evening = min(max(now, night_begins(day)), max(last_closing(code, day) for code in STATES))
    return max((each.count.count_time.ToDatetime(UTC) for each in state.counts), default=evening)
