"""What the webhook is told of a night. It is read from the change itself, so no act can forget to tell."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ballotcast.runs.mappings.feeds import waiting_text
from ballotcast.runs.night.counts import count_text, repeats
from ballotcast.runs.night.queue import alarms
from ballotcast.runs.night.views import is_on_air
from ballotcast.runs.night.winners import call_text
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import NightState


@dataclass(frozen=True)
class Event:
    name: str
    text: str
    facts: Mapping[str, str] = field(default_factory=dict)


FROZEN = Event("night.frozen", "the forecast is frozen, and readers have the night's page.")
THAWED = Event("night.thawed", "the freeze has ended, and readers have the forecast's page again.")


def feed_waits(name: str, why: str) -> Event:
    return Event("night.feed_waiting", f"ALARM. {waiting_text(name, why)}", {"feed": name})


def _facts(call: Call) -> dict[str, str]:
    return {"unit": call.unit, "party": call.party, "candidate": call.candidate}


def events(before: NightState, after: NightState) -> Iterator[Event]:
    """Give an event for each change to what readers may see, other than a new count, and for each new alarm."""
    for each in after.retractions[len(before.retractions) :]:
        text = f"RETRACTED: the call of {call_text(each.call, after.forecast)}. {each.note}".strip()
        yield Event("night.retracted", text, _facts(each.call) | {"note": each.note})
    for call in after.calls:
        if call not in before.calls:
            yield Event("night.called", f"called {call_text(call, after.forecast)}.", _facts(call))
    dismissed = [each for each in after.dismissed if each.id not in before.dismissed_counts]
    for stored in before.counts:
        if any(repeats(stored, each) for each in dismissed):
            text = f"the count of {count_text(stored.count, after.forecast)} was taken back."
            yield Event("night.count_dismissed", text, {"unit": stored.count.unit})
    if is_on_air(before) != is_on_air(after):
        switch = "on" if is_on_air(after) else "off"
        why = ", since it cannot be made" if after.estimate_on_air and after.estimate_failure else ""
        yield Event(f"night.estimate_{switch}", f"the estimate is {switch} the air{why}.")
    if after.HasField("final_time") and not before.HasField("final_time"):
        yield Event("night.final", "the desk has declared the night final.")
    if before.HasField("final_time") and not after.HasField("final_time"):
        yield Event("night.reopened", "the night is no longer final.")
    known = {(each.unit, each.winner) for each in alarms(before)}
    for alarm in alarms(after):
        if (alarm.unit, alarm.winner) not in known:
            yield Event("night.alarm", f"ALARM. {alarm.text}", {"unit": alarm.unit, "winner": alarm.winner})
