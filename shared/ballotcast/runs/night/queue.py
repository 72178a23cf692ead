"""What waits for an editor on election night. Where the AP has turned from a call that readers got, it is an alarm."""

from collections.abc import Iterator, Sequence

from ballotcast.runs.mappings.feeds import waiting_text
from ballotcast.runs.night.counts import count_text
from ballotcast.runs.night.winners import agree, call_of, call_text, place_name, winner_name, winner_of
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import NightDecision, NightFeed, NightState, Proposal


def open_proposals(state: NightState) -> dict[str, Proposal]:
    """Give the AP's calls and retractions that differ from the desk's, and that no editor has turned down."""
    return {
        unit: proposal
        for unit, proposal in sorted(state.proposals.items())
        if not proposal.dismissed and not agree(proposal.call, call_of(state.calls, unit) or Call())
    }


def ap_says(state: NightState, unit: str) -> str:
    """Give a clause such as "the AP has called Ohio for Candidate A (D)"."""
    call = state.proposals[unit].call
    if call.party:
        return f"the AP has called {call_text(call, state.forecast)}"
    return f"the AP has retracted its call of {place_name(unit, state.forecast)}"


def _of_the_ap(state: NightState) -> Iterator[NightDecision]:
    differing = open_proposals(state)
    for unit, proposal in sorted(state.proposals.items()):
        says, own = "T" + ap_says(state, unit)[1:], call_of(state.calls, unit)
        if unit in differing and own:
            kind = "reversal" if proposal.call.party else "retraction"
            text = f"{says}. Readers still see it called for {winner_name(own, state.forecast)}."
        elif proposal.HasField("withdrawn"):
            now = f" Readers now see it called for {winner_name(own, state.forecast)}." if own else ""
            gone = winner_name(proposal.withdrawn, state.forecast)
            kind, text = (
                "followed",
                f"{says}. The desk follows the AP, so its call for {gone} was retracted.{now}",
            )
        elif unit in differing:
            kind, text = "proposal", f"{says}."
        else:
            continue
        yield NightDecision(
            kind=kind, unit=unit, alarm=kind != "proposal", text=text, winner=winner_of(proposal.call)
        )


def decisions(state: NightState, feeds: Sequence[NightFeed] = ()) -> list[NightDecision]:
    """List the AP's alarms, then the feeds that wait, then the AP's other calls, then the counts that are set aside."""
    if state.HasField("final_time"):
        return []
    set_aside = (
        NightDecision(
            kind="set_aside",
            unit=each.count.unit,
            count_id=each.id,
            text=f"A count of {count_text(each.count, state.forecast)} is set aside: {each.reason}.",
        )
        for each in state.set_aside
    )
    waiting = (
        NightDecision(kind="feed", feed=each.name, alarm=True, text=waiting_text(each.name, each.waiting))
        for each in feeds
        if each.waiting
    )
    return [*sorted((*_of_the_ap(state), *waiting), key=lambda each: not each.alarm), *set_aside]


def alarms(state: NightState) -> list[NightDecision]:
    return [each for each in decisions(state) if each.alarm]
