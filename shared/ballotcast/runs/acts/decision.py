"""What an act about publishing gives, and the sentences that several of them share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect
from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.policy.holds import next_holds
from ballotcast.runs.states import SERIES
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.wording import in_a_list


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    act: pb.Act
    """For the desk's record. It has an effect of its own only if the outcome is a change."""
    runs: tuple[pb.Run, ...] = ()
    """Changed copies of the Runs that it affects."""


def precedent_of(act: pb.Act | None) -> Precedent | None:
    return Precedent.of(act.author, act.act_time) if act else None


def names_of(trackers: Iterable[str]) -> str:
    """Write "the forecast and the approval tracker"."""
    return in_a_list(f"the {SERIES[tracker]}" for tracker in trackers)


def coming_holds(state: CycleRuns, tracker: str) -> Iterator[Effect]:
    """Say so if the next Run will be held whatever its figures."""
    if holds := next_holds(state.series[tracker], tracker, state.approve_every_run):
        why = "; ".join(hold.reason for hold in holds)
        yield effect("The {name}'s next Run will be held for approval: {why}.", name=SERIES[tracker], why=why)
