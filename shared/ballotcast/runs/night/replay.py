"""The night that readers would have had, made from a file of counts with no desk."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from ballotcast.election.counts import Count
from ballotcast.runs.night.reckoner import course_point
from ballotcast.simulation.conditions import SIDES, parse_conditions
from ballotcast.simulation.elections import OTHER
from ballotcast.simulation.night import night
from ballotcast.simulation.night.count_screen import Screening, screen
from ballotcast.simulation.night.estimate import estimate
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call, Night
from ballotcast.wire.counts import encode_count
from ballotcast.wire.times import timestamp

_FIRST_STEP, _GROWTH = timedelta(minutes=20), 1.12
"""The course has a point after each step, and steps lengthen, so that weeks of counting take only a few dozen."""


def calls_among(given: Sequence[str], outlook: Outlook) -> list[Call] | None:
    """Read conditions as calls. Give None if one of them does not name a unit's winner."""
    conditions = parse_conditions(given, outlook.electorate, outlook.third_names)
    if not all(each.subject in outlook.electorate.units and each.winner for each in conditions):
        return None
    return [
        Call(unit=each.subject, party=each.winner)
        if each.winner in (*SIDES, OTHER)
        else Call(unit=each.subject, party=OTHER, candidate=each.winner)
        for each in conditions
    ]


def _earlier_times(first: datetime, last: datetime) -> list[datetime]:
    times, step = [first], _FIRST_STEP
    while times[-1] < last:
        times.append(times[-1] + step)
        step *= _GROWTH
    return times[:-1]


def replayed_night(
    outlook: Outlook,
    forecast: Forecast,
    seen: Screening,
    calls: Sequence[Call],
    expected: Mapping[str, float],
) -> Night:
    """Give the night with the estimate on. Calls have no times here, so only the course's last point has them."""
    shown = night(outlook, forecast, calls, seen, expected)
    shown.estimate_on_air = True
    shown.counts.extend(encode_count(count) for _, count in sorted(seen.latest.items()))
    good: list[Count] = [count for counts in seen.good.values() for count in counts]
    times = [count.time for count in good if count.votes]
    if not times:
        return shown
    day, so_far = date.fromisoformat(forecast.election_day), Screening()
    for time in _earlier_times(min(times), max(times)):
        due, good = [each for each in good if each.time <= time], [each for each in good if each.time > time]
        so_far = screen(due, outlook, day, so_far)
        shown.course.append(
            course_point(timestamp(time), estimate(outlook, forecast, so_far, (), expected)[0])
        )
    shown.course.append(course_point(timestamp(max(times)), shown.forecast))
    shown.update_time.FromDatetime(max(times))
    shown.count_time.FromDatetime(max(times))
    return shown
