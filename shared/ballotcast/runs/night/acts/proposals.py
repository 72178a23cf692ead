"""What the AP says of each winner: recording it, following it, and turning it down."""

from collections.abc import Iterable
from copy import deepcopy

from ballotcast.errors import Reason, StateError
from ballotcast.runs.acts.outcome import Outcome, effect
from ballotcast.runs.night.acts.acted import (
    Acted,
    Hand,
    acted,
    already,
    precedent,
    require_open,
    signed,
)
from ballotcast.runs.night.acts.calls import (
    add_calls,
    as_the_desk_has_it,
    call_entry,
    is_free_to_follow,
    remove_call,
)
from ballotcast.runs.night.clock import clock
from ballotcast.runs.night.intake import unit_named
from ballotcast.runs.night.queue import ap_says, open_proposals
from ballotcast.runs.night.views import best_estimate
from ballotcast.runs.night.winners import agree, call_of, call_text, place_name, winner_name, winner_of
from ballotcast.simulation.night.calls import doubts
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import NightState, Proposal
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.electorates import electorate_of

FOLLOWER = "following the AP"
"""The author of what is done without an editor."""


def propose(state: NightState, winners: Iterable[Call]) -> tuple[NightState, list[NightEntry]]:
    """Record what the AP now says of some units. A Call with no party says that it has no winner there.

    A report that is older than the one which made the proposal, as from a feed that lags, changes nothing.
    """
    state, entries = deepcopy(state), []
    for call in winners:
        before = state.proposals.get(call.unit, Proposal())
        outdated = 0 < call.call_time.ToMicroseconds() < before.call.call_time.ToMicroseconds()
        if not agree(call, before.call) and not outdated:
            proposal = state.proposals[call.unit]
            proposal.call.CopyFrom(call)
            proposal.dismissed = False
            state.signatures.pop(f"proposal {call.unit}", None)
            reason = "" if call.party else "The AP retracted its call"
            entries.append(NightEntry(action="proposal", unit=call.unit, party=call.party, reason=reason))
    return state, entries


def follow_proposals(state: NightState, hand: Hand) -> Acted:
    """If the desk follows the AP, make its calls, and retract those that were made so and that it has taken back.

    A call stays a proposal if it needs a second yes, or if its unit's feed is held. An editor's call is never touched.
    """
    proposals = open_proposals(state) if state.follow_calls and not state.HasField("final_time") else {}
    gone = [own for unit, each in proposals.items() if each.followed and (own := call_of(state.calls, unit))]
    new: list[Call] = []
    electorate = electorate_of(state.forecast)
    # The estimate must be rid of retracted calls before others are weighed against it.
    for proposal in () if gone else proposals.values():
        call = as_the_desk_has_it(state, proposal.call)
        if is_free_to_follow(state, call) and not doubts(
            best_estimate(state), [*new, call], electorate, clock(state, hand.now)
        ):
            new.append(call)
    action, calls = ("retract", gone) if gone else ("call", new)
    after, effects = signed(state, hand, *(f"call {call.unit}" for call in calls)), []
    for call in gone:
        effects.append(remove_call(after, call, hand))
        after.proposals[call.unit].withdrawn.CopyFrom(call)
    effects += add_calls(after, new, hand)
    for call in new:
        after.proposals[call.unit].followed = True
    entries = [call_entry(state, action, call) for call in calls]
    for entry in entries if gone else ():
        entry.reason = "The AP no longer makes this call"
    summary = "; ".join(call_text(call, state.forecast) for call in calls)
    return Acted(after, Outcome(action, summary, tuple(effects), changed=bool(calls)), entries)


def dismiss_proposal(state: NightState, unit: str, seen_winner: str, hand: Hand) -> Acted:
    """Turn down what the AP says of a unit, or put away the alarm of a retraction that was followed."""
    unit, action = unit_named(unit, electorate_of(state.forecast)), "dismiss proposal"
    if unit not in state.proposals:
        raise StateError(f"the AP has proposed nothing for {unit}")
    proposal, says, own = state.proposals[unit], ap_says(state, unit), call_of(state.calls, unit)
    if seen_winner.casefold() not in ("", winner_of(proposal.call).casefold(), proposal.call.party):
        raise StateError(
            f"that is not what the AP says now: {says}. Look at it again", reason=Reason.STALE_OUTCOME
        )
    summary, subject = f"{place_name(unit, state.forecast)}, where {says}", f"proposal {unit}"
    differs, followed = unit in open_proposals(state), proposal.HasField("withdrawn")
    if not differs and not followed:
        if not proposal.dismissed:
            raise StateError(f"there is nothing to turn down: {says}, and the desk agrees")
        first = precedent(state, subject) or precedent(state, f"call {unit}")
        return already(
            state, hand, action, summary, f"{says}, and that was already settled", first, unit=unit
        )
    require_open(state)
    after = signed(state, hand, subject)
    only_seen = followed and not (differs and own)
    after.proposals[unit].dismissed = not (only_seen and differs)  # the AP's new call then waits as any other
    after.proposals[unit].ClearField("withdrawn")
    stays = f"called for {winner_name(own, state.forecast)}" if own else "not called"
    effects = (
        effect("T{says}.", says=says[1:]),
        effect(
            "The alarm [will be|is] put away." if only_seen else "The desk [will turn|has turned] that down."
        ),
        effect(
            "For readers, {place} [will stay|stays] {stays}.",
            place=place_name(unit, state.forecast),
            stays=stays,
        ),
    )
    entry = NightEntry(unit=unit, party=proposal.call.party)
    return acted(after, hand, Outcome(action, summary, effects), [entry])
