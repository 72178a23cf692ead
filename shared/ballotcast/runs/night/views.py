"""What readers see of election night, what the desk sees, and when the counts are stale."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ballotcast.runs.night.clock import election_day, night_begins
from ballotcast.runs.night.queue import decisions, open_proposals
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL
from ballotcast.v1.forecast_service_pb2 import Night
from ballotcast.v1.night_pb2 import DeskUnit, NightDesk, NightFeed, NightState
from ballotcast.wire.electorates import electorate_of
from ballotcast.wire.times import timestamp

_NEARLY_ALL_IN = 99


def is_on_air(state: NightState) -> bool:
    return state.estimate_on_air and not state.estimate_failure


def best_estimate(state: NightState) -> Night:
    """Give the forecast and paths from all that the desk knows, whether or not readers may see them."""
    source = state.estimate if state.HasField("estimate") else state
    return Night(forecast=source.forecast, calls=state.calls, paths=source.paths)


def readers_night(state: NightState, sequence: int) -> Night:
    """Give the calls and the good counts. The estimate and its course come only while they are on the air."""
    on_air = is_on_air(state)
    shown = best_estimate(state) if on_air else state
    times = [each.count.count_time for each in state.counts]
    night = Night(
        forecast=shown.forecast,
        calls=state.calls,
        paths=shown.paths,
        sequence=sequence,
        update_time=state.update_time if state.HasField("update_time") else None,
        rehearsal=state.rehearsal,
        estimate_on_air=on_air,
        counts=[each.count for each in state.counts],
        course=state.course if on_air else (),
        stale_since=state.stale_since if state.HasField("stale_since") else None,
        count_time=max(times, key=lambda time: time.ToMicroseconds(), default=None),
        retractions=state.retractions,
        final_time=state.final_time if state.HasField("final_time") else None,
    )
    if state.rehearsal:
        night.forecast.kind = RUN_KIND_TRIAL
    return night


def desk_night(state: NightState, sequence: int, feeds: Sequence[NightFeed]) -> NightDesk:
    counts, set_aside, held = (
        {each.count.unit: each for each in part} for part in (state.counts, state.set_aside, state.held)
    )
    calls, proposals, day = (
        {call.unit: call for call in state.calls},
        open_proposals(state),
        election_day(state),
    )
    closings = sorted((each.last_closing(day), each.code) for each in electorate_of(state.forecast).contests)
    units = (
        DeskUnit(
            unit=code,
            closing_time=timestamp(closing),
            count=counts.get(code),
            set_aside=set_aside.get(code),
            call=calls.get(code),
            proposal=proposals.get(code),
            expected_shift=state.expected_shifts.get(code),
            held=code in state.held_after,
            held_count=held.get(code),
            dismissed=[each for each in state.dismissed if each.count.unit == code],
        )
        for closing, code in closings
    )
    return NightDesk(
        night=readers_night(state, sequence),
        estimate=best_estimate(state).forecast,
        units=units,
        feeds=feeds,
        follow_calls=state.follow_calls,
        estimate_failure=state.estimate_failure,
        course=state.course,
        decisions=decisions(state, feeds),
        playing=state.playing,
    )


def stale_since(
    state: NightState, heard: datetime | None, now: datetime, patience: timedelta
) -> datetime | None:
    """Give the time since which the counts have been silent, if that is too long ago.

    `heard` is when the last count came, from whatever source. Silence is no fault before the first polls close,
    once every contest is called or counted, or once the night is final.
    """
    settled = {call.unit for call in state.calls} | {
        each.count.unit for each in state.counts if each.count.percent_in >= _NEARLY_ALL_IN
    }
    if heard is None or state.HasField("final_time"):
        return None
    if all(contest.code in settled for contest in electorate_of(state.forecast).wholes):
        return None
    if not state.rehearsal:
        heard = max(heard, night_begins(election_day(state)))
    return heard if now - heard > patience else None
