"""The night's switches: the estimate, following the AP, the desk's expectations, and the night's end."""

import math

from ballotcast.election.offices import parse_office
from ballotcast.errors import InputError
from ballotcast.runs.acts.outcome import Outcome, effect
from ballotcast.runs.night.acts.acted import Acted, Hand, acted, already, precedent, require_open, signed
from ballotcast.runs.night.clock import clock
from ballotcast.runs.night.intake import unit_named
from ballotcast.runs.night.queue import alarms
from ballotcast.runs.night.winners import call_of, place_name
from ballotcast.v1.night_pb2 import Expectation, NightState
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.electorates import electorate_of

_WIDEST_SHIFT = 100
_UNITS_NAMED = 6


def switch_estimate(state: NightState, on_air: bool, hand: Hand) -> Acted:
    """This is the one act that a final night allows, so that a wrong estimate can always come down at once."""
    switch = "on" if on_air else "off"
    action, summary = f"estimate {switch}", "the estimate"
    if state.estimate_on_air == on_air:
        why = f"the estimate is already {switch} the air"
        return already(state, hand, action, summary, why, precedent(state, "estimate"))
    after = signed(state, hand, "estimate")
    after.estimate_on_air = on_air
    if not on_air:
        words = "The estimate [will go|is] off the air. Readers [will keep|keep] the counts and the calls."
    elif state.estimate_failure:
        words = "The estimate cannot be made just now, so readers do not see it. It will go on the air once it can."
    else:
        words = "The estimate [will go|is] on the air: readers [will see|see] chances that follow the count."
    return acted(after, hand, Outcome(action, summary, (effect(words),)))


def switch_following(state: NightState, follow: bool, hand: Hand) -> Acted:
    action, summary = "follow on" if follow else "follow off", "the AP's calls"
    if state.follow_calls == follow:
        why = f"the AP's calls are already {'followed' if follow else 'left to an editor'}"
        return already(state, hand, action, summary, why, precedent(state, "follow"))
    require_open(state)
    after = signed(state, hand, "follow")
    after.follow_calls = follow
    words = (
        "The AP's calls [will be|are] followed, with those that wait now: readers [will see|see] each at once,"
        " unless it needs a second yes or its state's feed is held."
        if follow
        else "The AP's calls and retractions [will wait|wait] for an editor. The calls that are made stay."
    )
    return acted(after, hand, Outcome(action, summary, (effect(words),)))


def _expected(shift: float | None) -> str:
    if shift is None:
        return "no direction of the uncounted votes"
    side = "Democratic" if shift >= 0 else "Republican"
    return f"the uncounted votes to be {abs(shift):g} points more {side} than the counted"


def expect(state: NightState, expectation: Expectation, hand: Hand) -> Acted:
    """State, or take back, by how much a unit's uncounted votes will differ from its counted ones."""
    unit, shift = (
        unit_named(expectation.unit, electorate_of(state.forecast)),
        expectation.shift if expectation.HasField("shift") else None,
    )
    if shift is not None and not (math.isfinite(shift) and abs(shift) <= _WIDEST_SHIFT):
        raise InputError(
            f"a shift is in points of margin, from -{_WIDEST_SHIFT} to {_WIDEST_SHIFT}", field="expect.shift"
        )
    place, subject, before = (
        place_name(unit, state.forecast),
        f"expect {unit}",
        state.expected_shifts.get(unit),
    )
    detail = "no shift" if shift is None else f"{shift:+g} points"
    if shift == before:
        why = f"in {place} the estimate already expects {_expected(shift)}"
        return already(state, hand, "expect", f"{place}, {detail}", why, precedent(state, subject), unit=unit)
    require_open(state)
    after = signed(state, hand, subject)
    if shift is None:
        del after.expected_shifts[unit]
    else:
        after.expected_shifts[unit] = shift
    effects = [
        effect("In {place}, the estimate [will expect|expects] {it}.", place=place, it=_expected(shift))
    ]
    if before is not None:
        effects.append(effect("That [will replace|replaces] a shift of {shift:+g} points.", shift=before))
    outcome = Outcome("expect", f"{place}, {detail}", tuple(effects))
    return acted(after, hand, outcome, [NightEntry(unit=unit, detail=detail)])


def switch_final(state: NightState, final: bool, hand: Hand) -> Acted:
    """Declare the night final, or take that back. Every count and call stays."""
    action, summary = "final" if final else "reopen", "the night"
    if state.HasField("final_time") == final:
        why = "the night is already final" if final else "the night is already open"
        return already(state, hand, action, summary, why, precedent(state, "final"))
    after = signed(state, hand, "final")
    if not final:
        after.ClearField("final_time")
        words = (
            "Readers [will no longer be|are no longer] told that the night is final."
            " Feeds [will be|are] asked again."
        )
        return acted(after, hand, Outcome(action, summary, (effect(words),)))
    after.final_time.FromDatetime(clock(state, hand.now))
    after.ClearField("stale_since")
    effects = [
        effect("Readers [will be|are] told that the night is final. They keep every count and call."),
        effect("Feeds [will stop|have stopped], and no count or call is taken unless the night is reopened."),
    ]
    if uncalled := [each.code for each in state.forecast.units if not call_of(state.calls, each.code)]:
        named = f"{len(uncalled)} {parse_office(state.forecast.office).contests_noun}"
        if len(uncalled) <= _UNITS_NAMED:
            named = ", ".join(place_name(code, state.forecast) for code in uncalled)
        effects.append(effect("{named} [will stay|stayed] without a call.", named=named))
    effects += [
        effect("This alarm [will go|went] unanswered: {text}", text=each.text) for each in alarms(state)
    ]
    return acted(after, hand, Outcome(action, summary, tuple(effects)))
