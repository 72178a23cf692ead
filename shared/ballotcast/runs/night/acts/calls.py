"""Making calls, and taking them back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ballotcast.election.offices import parse_office
from ballotcast.errors import InputError, Reason, StateError, in_field
from ballotcast.runs.acts.outcome import Effect, Outcome, checked_text, effect
from ballotcast.runs.night.acts.acted import (
    Acted,
    Hand,
    acted,
    already,
    by_whom,
    precedent,
    require_open,
    signed,
)
from ballotcast.runs.night.clock import clock
from ballotcast.runs.night.intake import unit_named
from ballotcast.runs.night.queue import ap_says, open_proposals
from ballotcast.runs.night.views import best_estimate
from ballotcast.runs.night.winners import (
    agree,
    call_of,
    call_text,
    is_same_person,
    place_name,
    stands,
    winner_name,
)
from ballotcast.simulation.night.calls import DECIDING, UNLIKELY, Doubt, doubts, read_call
from ballotcast.v1 import act_pb2
from ballotcast.v1.forecast_service_pb2 import Call, RetractedCall
from ballotcast.v1.night_pb2 import CallUnitsRequest, NightState, Proposal
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.electorates import electorate_of
from ballotcast.wire.times import timestamp
from ballotcast.wording import in_a_list


@dataclass(frozen=True)
class Called(Acted):
    doubts: Sequence[Doubt] = ()
    """If there is any, the calls have not had the second yes that they need, and must not be stored."""


def as_the_desk_has_it(state: NightState, proposed: Call) -> Call:
    """Give the AP's call, with a third candidate under the forecast's name for them if it has one."""
    names = (each.candidate for each in state.forecast.shares if each.party == "other" and proposed.candidate)
    known = next((name for name in names if is_same_person(name, proposed.candidate)), proposed.candidate)
    return Call(unit=proposed.unit, party=proposed.party, candidate=known)


def _read(state: NightState, asked: Iterable[Call]) -> list[Call]:
    calls: dict[str, Call] = {}
    electorate = electorate_of(state.forecast)
    for place, each in enumerate(asked):
        with in_field(f"calls[{place}].unit"):
            unit, winner = unit_named(each.unit, electorate), each.candidate or each.party
        proposed = state.proposals.get(unit, Proposal()).call
        if winner and winner == proposed.candidate:
            call = as_the_desk_has_it(state, proposed)
        else:
            with in_field(f"calls[{place}].{'candidate' if each.candidate else 'party'}"):
                call = read_call(unit, winner, state.forecast, electorate)
        if not agree(calls.setdefault(unit, call), call):
            raise InputError(
                f"{place_name(unit, state.forecast)} is given two winners: keep one", field="calls"
            )
    if not calls:
        raise InputError(f"name at least one {electorate.office.contest_noun} to call", field="calls")
    return list(calls.values())


def call_entry(state: NightState, action: str, call: Call) -> NightEntry:
    return NightEntry(
        action=action,
        unit=call.unit,
        party=call.party if action == "call" else "",
        detail=call.candidate,
        outcome=act_pb2.Outcome(action=action, summary=call_text(call, state.forecast)),
    )


def add_calls(state: NightState, calls: Iterable[Call], hand: Hand) -> list[Effect]:
    """Put calls in an act's own copy of the state. Each winner gets one sentence."""
    places: dict[str, list[str]] = {}
    for call in calls:
        state.calls.append(call)
        state.calls[-1].call_time.FromDatetime(clock(state, hand.now))
        places.setdefault(winner_name(call, state.forecast), []).append(place_name(call.unit, state.forecast))
    return [
        effect("Readers [will see|see] {places} called for {name}.", places=in_a_list(won), name=name)
        for name, won in places.items()
    ]


def remove_call(state: NightState, call: Call, hand: Hand, note: str = "") -> Effect:
    """Take a call out of an act's own copy of the state.

    If the AP still makes it, it is not followed again. Nor is a call of the AP's that was turned down.
    """
    if proposal := state.proposals.get(call.unit):
        proposal.dismissed, proposal.followed = proposal.dismissed or agree(proposal.call, call), False
        proposal.ClearField("withdrawn")
    state.retractions.append(
        RetractedCall(call=call, retract_time=timestamp(clock(state, hand.now)), note=note)
    )
    state.calls.remove(call)
    return effect(
        "Readers [will be|are] told that the call of {call} is retracted.",
        call=call_text(call, state.forecast),
    )


def followed_next(state: NightState, unit: str) -> list[Effect]:
    """Say so if an act leaves a unit free for a call of the AP's that the desk follows."""
    proposal = open_proposals(state).get(unit, Proposal())
    if not (state.follow_calls and is_free_to_follow(state, proposal.call)):
        return []
    words = "The desk follows the AP, so its call of {call} [will go|goes] out next, unless it needs a second yes."
    return [effect(words, call=call_text(as_the_desk_has_it(state, proposal.call), state.forecast))]


def is_free_to_follow(state: NightState, proposed: Call) -> bool:
    return (
        bool(proposed.party)
        and not call_of(state.calls, proposed.unit)
        and proposed.unit not in state.held_after
    )


def _doubts(state: NightState, new: Sequence[Call], changed: Sequence[Call], hand: Hand) -> list[Doubt]:
    """The estimate still takes a changed call for granted, so it has nothing to say of the new winner's chance."""
    own = [
        Doubt(
            f"{UNLIKELY} {call.unit}",
            f"this overturns the call of {call_text(call, state.forecast)}",
            call.unit,
        )
        for call in changed
    ]
    found = doubts(best_estimate(state), new, electorate_of(state.forecast), clock(state, hand.now))
    return [*own, *(each for each in found if all(each.id != other.id for other in own))]


def _against_the_ap(after: NightState, new: Sequence[Call]) -> Iterator[Effect]:
    """Being effects, these also refuse a call that was confirmed before the AP turned from it."""
    alarming = open_proposals(after)
    for call in new:
        if call.unit in after.proposals and not agree(after.proposals[call.unit].call, call):
            alarm = ", so this [will raise|raises] an alarm" if call.unit in alarming else ""
            yield effect(f"But {{says}}{alarm}.", says=ap_says(after, call.unit))


def make_calls(state: NightState, request: CallUnitsRequest, hand: Hand) -> Called:
    """Make all the calls or none. A call for any other candidate than the desk's is a changed call."""
    asked = _read(state, request.calls)
    standing = {call.unit: own for call in asked if (own := call_of(state.calls, call.unit))}
    new = [call for call in asked if not stands(call, standing.get(call.unit))]
    summary = "; ".join(call_text(call, state.forecast) for call in new or asked)
    made = {
        unit: f"{place_name(unit, state.forecast)} is already called for {winner_name(own, state.forecast)}"
        for unit, own in standing.items()
    }
    if not new:
        *others, last = made
        why = "; ".join([*(made[unit] + by_whom(state, f"call {unit}") for unit in others), made[last]])
        first = precedent(state, f"call {last}")
        return Called(**vars(already(state, hand, "call", summary, why, first, unit="" if others else last)))
    require_open(state)
    changed = [standing[call.unit] for call in new if call.unit in standing]
    if changed and not request.change:
        unit = changed[0].unit
        raise StateError(
            f"{made[unit]}{by_whom(state, f'call {unit}')}, so this would be a changed call."
            " Ask for a change, with a reason, or retract that one first",
            reason=Reason.CONFIRMATION_NEEDED,
            field="change",
            hint="add --change and --reason",
        )
    after = signed(state, hand, *(f"call {call.unit}" for call in new))
    retracted = [remove_call(after, call, hand) for call in changed]
    found = _doubts(after, new, changed, hand)
    effects = [*retracted, *add_calls(after, new, hand), *_against_the_ap(after, new)]
    for proposal in filter(None, (after.proposals.get(call.unit) for call in new)):
        proposal.followed = False
        proposal.ClearField("withdrawn")
    if any(each.id.startswith(DECIDING) for each in found):
        prize = parse_office(state.forecast.office).prize
        effects.insert(0, effect("This [will decide|decides] {prize}.", prize=prize))
    effects += [
        effect("{made}{by}.", made=text, by=by_whom(state, f"call {unit}"))
        for unit, text in made.items()
        if not call_of(new, unit)
    ]
    entries = [
        *(call_entry(state, "retract", call) for call in changed),
        *(call_entry(state, "call", c) for c in new),
    ]
    for entry in entries[len(changed) :]:
        if own_doubts := [each.text for each in found if each.unit in ("", entry.unit)]:
            entry.reason = f"Confirmed, though {'; '.join(own_doubts)}"
    seen = not request.doubt_ids or {each.id for each in found} <= set(request.doubt_ids)
    done = acted(after, hand, Outcome("call", summary, tuple(effects)), entries)
    return Called(**vars(done), doubts=() if request.confirmed and seen else found)


def retract_call(state: NightState, unit: str, note: str, hand: Hand) -> Acted:
    unit, note = unit_named(unit, electorate_of(state.forecast)), checked_text(note, "note")
    place, call = place_name(unit, state.forecast), call_of(state.calls, unit)
    if call is None:
        if not (first := precedent(state, f"call {unit}")):
            raise StateError(f"{unit} is not called")
        why = f"the call of {place} was already retracted"
        return already(state, hand, "retract", place, why, first, unit=unit, note=note)
    require_open(state)
    after = signed(state, hand, f"call {unit}")
    retracted = remove_call(after, call, hand, note)
    then = followed_next(after, unit) or [
        effect("{place} [will no longer be|is no longer] called.", place=place)
    ]
    basis = call.call_time.ToJsonString()
    outcome = Outcome("retract", call_text(call, state.forecast), (retracted, *then), note, basis)
    return acted(after, hand, outcome, [call_entry(state, "retract", call)])
