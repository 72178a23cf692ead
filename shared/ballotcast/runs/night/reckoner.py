"""A night's reckoning: which counts stand, and the forecasts that follow from them and the calls.

It depends only on the stored counts, the calls, and the desk's decisions and expectations, so a night can be
replayed exactly.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import date

from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.runs.night.counts import Rulings, ScreenedCounts
from ballotcast.simulation.night import night
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import CoursePoint, Night
from ballotcast.v1.night_pb2 import NightState, StoredCount

_MOST_POINTS = 360


def premises(state: NightState) -> tuple[object, ...]:
    """Give all that a reckoning depends on, other than the counts."""
    calls = [(call.unit, call.party, call.candidate) for call in state.calls]
    return calls, dict(state.expected_shifts), Rulings.of(state)


@dataclass(frozen=True)
class Reckoning:
    given_calls: Night
    given_counts: Night | None
    failure: str
    """Why there is no `given_counts`, though there are counts."""
    counted_through: int
    counts: list[StoredCount]
    set_aside: list[StoredCount]
    held: list[StoredCount]
    dismissed: list[StoredCount]

    def apply(self, state: NightState) -> None:
        """Put the reckoning in the state, and add its point to the estimate's course."""
        for field in ("forecast", "paths", "estimate", "counts", "set_aside", "held", "dismissed"):
            state.ClearField(field)
        if self.counted_through > state.counted_through:
            state.ClearField("stale_since")
        state.MergeFrom(
            NightState(
                forecast=self.given_calls.forecast,
                paths=self.given_calls.paths,
                estimate=self.given_counts,
                counts=self.counts,
                set_aside=self.set_aside,
                held=self.held,
                dismissed=self.dismissed,
            )
        )
        state.estimate_failure, state.counted_through = self.failure, self.counted_through
        if self.given_counts:
            _extend_course(state, self.given_counts.forecast)


def course_point(time: Timestamp, forecast: Forecast) -> CoursePoint:
    """Sum up the estimate of one time."""
    return CoursePoint(
        point_time=time,
        dem_win_probability=forecast.dem_win_probability,
        rep_win_probability=forecast.rep_win_probability,
        dem_electoral_votes=forecast.dem_electoral_votes,
        dem_electoral_votes_p10=forecast.electoral_vote_quantiles.p10,
        dem_electoral_votes_p90=forecast.electoral_vote_quantiles.p90,
        popular_margin=forecast.popular_margin,
    )


def _extend_course(state: NightState, forecast: Forecast) -> None:
    """Add the estimate to the course, which keeps the last point of each minute and has a bounded length."""
    course, times = state.course, [each.count.count_time for each in state.counts]
    time = deepcopy(
        max([*times, *(each.point_time for each in course[-1:])], key=lambda each: each.ToMicroseconds())
    )
    if course and course[-1].point_time.seconds // 60 == time.seconds // 60:
        del course[-1]
    course.append(course_point(time, forecast))
    if len(course) > _MOST_POINTS:  # the point that is closest in time to its neighbours is missed least
        seconds = [each.point_time.seconds for each in course]
        del course[min(range(1, len(course) - 1), key=lambda place: seconds[place + 1] - seconds[place - 1])]


class Reckoner:
    """Reckons one night again and again, remembering what it can."""

    def __init__(self, outlook: Outlook, forecast: Forecast) -> None:
        self._outlook, self._forecast = outlook, forecast
        self.counts = ScreenedCounts(outlook, date.fromisoformat(forecast.election_day))
        self._given_calls: tuple[object, Night] | None = None

    def reckon(self, state: NightState, new: Sequence[StoredCount]) -> Reckoning:
        """Take in the counts that were stored since the last time. Calls that contradict raise `InputError`."""
        counts, calls = self.counts, list(state.calls)
        counts.take(new, Rulings.of(state))
        if not self._given_calls or self._given_calls[0] != premises(state)[0]:
            self._given_calls = premises(state)[0], night(self._outlook, self._forecast, calls)
        estimate, failure, expected = None, "", dict(state.expected_shifts)
        if any(count.votes for count in counts.screening.latest.values()):
            try:
                estimate = night(self._outlook, self._forecast, calls, counts.screening, expected)
            except Exception as error:  # whatever ails the estimate, the counts and the calls must go out
                failure = str(error) or type(error).__name__
        return Reckoning(
            self._given_calls[1],
            estimate,
            failure,
            counts.through,
            counts.standing(),
            counts.waiting(),
            counts.held(),
            counts.dismissed(),
        )
