"""Election nights of the made-up campaign, for tests of the night's page. Every figure here is invented."""

from copy import deepcopy
from datetime import UTC, datetime, timedelta

from ballotcast.election.counts import Count
from ballotcast.election.states import STATES
from ballotcast.runs.night.reckoner import course_point
from ballotcast.simulation.night import night
from ballotcast.simulation.night.count_screen import Screening
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.wire.counts import encode_count
from ballotcast.wire.times import timestamp
from tests.made_up_report import campaign_run

LATE = datetime(2020, 11, 4, 7, tzinfo=UTC)
"""2 a.m. Eastern."""
_made = {}


def bluest(count):
    """Calls of the most Democratic units for the Democrat."""
    units = sorted(campaign_run().forecast.units, key=lambda unit: -unit.margin)
    return {unit.code: "dem" for unit in units[:count]}


def _counts(forecast, percent):
    for unit in forecast.units:
        if percent and unit.code in STATES and unit.code != "AK":
            votes = 1_500_000 * unit.voter_share * percent
            dem, rep = (round(votes * (100 + lead) / 200) for lead in (unit.margin, -unit.margin))
            yield Count(LATE, unit.code, dem, rep, percent)


def _night(run, calls, counted, on_air):
    counts = list(_counts(run.forecast, counted))
    made = [
        Call(unit=code, party=who) if who in ("dem", "rep") else Call(unit=code, party="other", candidate=who)
        for code, who in calls.items()
    ]
    seen = Screening({count.unit: (count,) for count in counts}) if counts and on_air else None
    shown = night(run.outlook, run.forecast, made, seen)
    shown.counts.extend(map(encode_count, counts))
    if seen:
        shown.estimate_on_air = True
        for hours, forecast in ((7, run.forecast), (3, run.forecast), (0, shown.forecast)):
            shown.course.append(course_point(timestamp(LATE - timedelta(hours=hours)), forecast))
    shown.update_time.FromDatetime(LATE)
    return shown


def retract(shown, unit, party, hours, note=""):
    """Record that a unit was called for a party, between these two numbers of hours before `LATE`."""
    start, end = (timestamp(LATE - timedelta(hours=each)) for each in hours)
    shown.retractions.add(call=Call(unit=unit, party=party, call_time=start), retract_time=end, note=note)
    return shown


def made_up_night(calls=(), *, counted=60, on_air=True, run=None, sequence=1):
    """`calls` gives a party or a name for some units. All states but Alaska have `counted` percent in, as forecast."""
    run, calls = run or campaign_run(), dict(calls)
    key = (id(run), *calls.items(), counted, on_air)
    if key not in _made:
        _made[key] = _night(run, calls, counted, on_air)
    shown = deepcopy(_made[key])
    shown.sequence = sequence
    return shown
