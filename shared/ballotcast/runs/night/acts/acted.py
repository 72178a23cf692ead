"""What every act of the night is given and gives back."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime

from ballotcast.errors import Reason, StateError
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect, unchanged
from ballotcast.v1.night_pb2 import NightState, Signature
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.times import timestamp

_REHEARSAL = effect("This is a REHEARSAL, so no reader sees any of it.")


@dataclass(frozen=True)
class Hand:
    """Who acts, when and why."""

    author: str
    now: datetime
    reason: str = ""


@dataclass(frozen=True)
class Acted:
    state: NightState
    outcome: Outcome
    entries: Sequence[NightEntry]
    """For the night's log: one for each unit that the act concerns."""


def signed(state: NightState, hand: Hand, *subjects: str) -> NightState:
    """Copy the state, with the editor as the last to act on these subjects."""
    state = deepcopy(state)
    for subject in subjects:
        state.signatures[subject].CopyFrom(Signature(author=hand.author, sign_time=timestamp(hand.now)))
    return state


def precedent(state: NightState, subject: str) -> Precedent | None:
    signature = state.signatures.get(subject)
    return Precedent.of(signature.author, signature.sign_time) if signature else None


def by_whom(state: NightState, subject: str) -> str:
    """Give a clause such as ", by Editor A on Nov 7, 2028, at 9:05 PM ET", or nothing if that is not known."""
    first = precedent(state, subject)
    return f", by {first}" if first else ""


def acted(state: NightState, hand: Hand, outcome: Outcome, entries: Iterable[NightEntry] = ()) -> Acted:
    """Finish an act. An entry has the Outcome's action unless it names its own, and always the editor's reason."""
    entries = list(entries) or [NightEntry()]
    for entry in entries:
        entry.action = entry.action or outcome.action
        entry.reason = ". ".join(filter(None, (hand.reason, entry.reason)))
    effects: tuple[Effect, ...] = (_REHEARSAL,) * state.rehearsal + outcome.effects
    return Acted(state, replace(outcome, effects=effects), entries)


def already(
    state: NightState,
    hand: Hand,
    action: str,
    summary: str,
    why: str,
    first: Precedent | None,
    *,
    unit: str = "",
    note: str = "",
) -> Acted:
    """Finish an act that finds its work done."""
    entry = NightEntry(unit=unit, detail=f"no change: {why}")
    return acted(state, hand, unchanged(action, summary, why, first, note), [entry])


def require_open(state: NightState) -> None:
    if state.HasField("final_time"):
        raise StateError(
            f"the night was declared final{by_whom(state, 'final')}, so reopen it first",
            reason=Reason.FROZEN,
            hint="use `ballotcast night reopen`",
        )
