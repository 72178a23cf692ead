"""Rows that stop one product's Run hold every other that reads them.

The forecast shares rows with the approval tracker and with the general-election tracker. Their Runs may finish in any
order, so the forecast's Run makes the trackers' checks itself, and a tracker's Run waits for the forecast's.
Nothing waits the other way. A product that is off, or that readers do not have, holds no other.
"""

from dataclasses import dataclass

from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.policy.holds import Findings, holds, leads, rival, stopped_runs
from ballotcast.runs.policy.series import Series, same_basis
from ballotcast.runs.states import has_ended
from ballotcast.trackers.names import KINDS_READ
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL

_SHARING = ("approval", "general")
"""The trackers whose every input the forecast reads too."""


@dataclass(frozen=True)
class Sharer:
    """Another product that reads some of a Run's rows."""

    tracker: str
    """Empty for the forecast."""
    kinds: tuple[str, ...]
    """The kinds of input that both read."""
    readers: pb.Run
    stopped: tuple[pb.Run, ...]
    """Its Runs that were stopped for their figures since readers got theirs, oldest first."""
    rival: pb.Run | None
    """The tracker's Run against which a Run of the forecast tests its own rows."""
    first_held: pb.Run | None
    """The first Run of the forecast that this tracker has held since readers got theirs."""
    alongside: tuple[str, ...]
    """The ids of its Runs that are of the same day and the same stored inputs."""


def shared_kinds(one: str, other: str) -> tuple[str, ...]:
    """Give the kinds of input that two products share. One of them must be the forecast."""
    return KINDS_READ[one or other] if not (one and other) and (one or other) in _SHARING else ()


def sharers(state: CycleRuns, run: pb.Run) -> list[Sharer]:
    """List the products whose doubts can hold the Run. An earlier day needs none, since a later Run vets its inputs."""
    if run.sample or run.kind == RUN_KIND_TRIAL or not leads(state.series[run.tracker], run):
        return []
    found, own = [], state.series[run.tracker]
    for tracker in state.scheduled:
        series, kinds = state.series[tracker], shared_kinds(run.tracker, tracker)
        if kinds and series.standing:
            tested = rival(series, run) if tracker and leads(series, run) else None
            held = (each for each in own.runs if tracker and tracker in each.held_with and leads(own, each))
            alongside = tuple(
                each.id for each in series.runs if each.as_of == run.as_of and same_basis(each, run)
            )
            found.append(
                Sharer(
                    tracker, kinds, series.standing, stopped_runs(series), tested, next(held, None), alongside
                )
            )
    return found


def awaits_forecast(state: CycleRuns, run: pb.Run) -> bool:
    """Say whether a Run of the forecast that started before this tracker's has yet to be judged."""
    earlier = state.runs[: Series(state.runs).place(run)]
    return any(not each.tracker for each in sharers(state, run)) and any(
        not (each.tracker or has_ended(each)) and leads(state.series[""], each) for each in earlier
    )


def forecast_must_start(state: CycleRuns, run: pb.Run) -> bool:
    """Say whether this tracker's Run, which is not stored yet, has inputs that no Run of the forecast was given."""
    return any(not each.tracker for each in sharers(state, run)) and all(
        each.stamp != run.stamp for each in state.series[""].runs
    )


def held_together(state: CycleRuns, run: pb.Run) -> list[pb.Run]:
    """List the other products' held Runs whose rows this Run's product doubts, or the other way round."""
    return [
        each
        for each in state.runs
        if each.publication == pb.PUBLICATION_HELD
        and (run.tracker in each.held_with or each.tracker in run.held_with)
        and leads(state.series[each.tracker], each)
    ]


def followers(state: CycleRuns, run: pb.Run) -> list[pb.Run]:
    """List the Runs that this Run's product holds, and that their own checks passed."""
    return [
        each
        for each in held_together(state, run)
        if run.tracker in each.held_with and set(each.hold_causes) == {pb.HOLD_CAUSE_SHARED}
    ]


def is_free(state: CycleRuns, run: pb.Run) -> bool:
    """Say whether nothing has come to hold a follower since it finished, such as a pause or another Run for readers."""
    series = state.series[run.tracker]
    published = series.standing.publish_time.ToMicroseconds() if series.standing else 0
    return published <= run.finish_time.ToMicroseconds() and not holds(
        series, run, Findings(), state.approve_every_run
    )
