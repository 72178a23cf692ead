"""What starting a Run or a backfill does. Its figures are not known yet, so the checks may still hold it."""

from collections.abc import Iterator, Sequence
from datetime import date

from ballotcast.runs.acts.decision import coming_holds
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect
from ballotcast.runs.policy import acts
from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.states import DAILY, NEW_INPUTS, SERIES


def _fate(state: CycleRuns, tracker: str, seen: str) -> Iterator[Effect]:
    yield from list(coming_holds(state, tracker)) or [
        effect(f"Readers will see {seen}, unless a check holds it.")
    ]
    if state.cycle and tracker not in state.scheduled and tracker not in acts.switches(state.acts):
        yield effect(
            "This [will turn|turns] the {name} on{once}, so that it is kept up to date.",
            name=SERIES[tracker],
            once=" once it has been computed" if tracker else "",
        )


def _vetting(state: CycleRuns, tracker: str, day: str) -> Iterator[Effect]:
    standing = state.series[tracker].standing
    if standing and day and day < standing.as_of:
        yield effect(
            "If no Run has tested the stored inputs, one of readers' latest day will do so first,"
            " and may become their latest."
        )


def _last_by_hand(state: CycleRuns, tracker: str) -> Iterator[Effect]:
    runs = [run for run in state.series[tracker].runs if run.author not in (NEW_INPUTS, DAILY)]
    for run in runs[-1:]:
        yield effect(
            "The last one by hand was started by {who}.",
            who=Precedent.of(run.author, run.create_time),
        )


def start_outcome(state: CycleRuns, tracker: str, as_of: str, *, trial: bool) -> Outcome:
    name = SERIES[tracker] + (as_of and f" of {as_of}")
    if trial:
        effects = (
            effect("A trial of the {name} [will start|has started]. No reader will see it.", name=name),
        )
        return Outcome("trial", name, effects)
    started = effect("A Run of the {name} [will start|has started], from the stored inputs.", name=name)
    return Outcome(
        "start run",
        name,
        (
            started,
            *_last_by_hand(state, tracker),
            *_fate(state, tracker, "it"),
            *_vetting(state, tracker, as_of),
        ),
    )


def backfill_outcome(state: CycleRuns, days: Sequence[date]) -> Outcome:
    span = f"{min(days)} to {max(days)}"
    started = effect(
        "A backfill [will start|has started]. It forecasts each day from {span} from what had been released by then."
        " A day that has a live Run keeps it.",
        span=span,
    )
    return Outcome(
        "recompute",
        f"{SERIES['']} from {span}",
        (
            started,
            *_fate(state, "", "each day in the history, marked as recomputed"),
            *_vetting(state, "", str(min(days))),
        ),
    )
