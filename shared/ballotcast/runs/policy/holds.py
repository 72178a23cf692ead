"""Why a finished Run must wait for an editor.

Only a Run that leads, by being of the readers' latest day or a later one, can be checked against what they
have. A Run of an earlier day goes out only on inputs that a Run of its day or a later one has let out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from ballotcast.runs.policy import acts
from ballotcast.runs.policy.series import Series, are_twins, is_public, is_withdrawn, same_basis
from ballotcast.runs.products import Product
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE

_COMPARABLE_DAYS = 7
"""Recomputed days can lie months apart. Past this gap, a difference on the same inputs is no jump."""
_UNFINISHED = (pb.RUN_STATE_ESTIMATING, pb.RUN_STATE_SIMULATING)


@dataclass(frozen=True)
class Hold:
    cause: pb.HoldCause.ValueType
    reason: str
    polls: tuple[pb.NamedPoll, ...] = ()


@dataclass(frozen=True)
class SharedDoubt:
    """The rows of a Run that another product's checks stop."""

    product: Product
    rows: str
    polls: tuple[pb.NamedPoll, ...] = ()


@dataclass(frozen=True)
class Findings:
    """What a Run's own figures show, as sentences for the desk."""

    failed_checks: tuple[str, ...] = ()
    jumps: tuple[str, ...] = ()
    """Against the Run that `rival` names."""
    embargoed: bool = False
    """True if one of its rows came under embargo while it ran."""
    unsettled: str = ""
    """What it still has of whatever came in with the Run that `doubted` names."""
    unsettled_polls: tuple[pb.NamedPoll, ...] = ()
    shared: tuple[SharedDoubt, ...] = ()


def leads(series: Series, run: pb.Run) -> bool:
    """Say whether the Run is of a later day than the readers' Run, or of the same day and started later."""
    standing = series.standing
    return not standing or (run.as_of, series.place(run)) > (standing.as_of, series.place(standing))


def rival(series: Series, run: pb.Run) -> pb.Run | None:
    """Choose the published Run from which this one must not jump, if there is any."""
    if not leads(series, run):
        return None if _approved_since(series, run, run.as_of, 0) else series.of_day(run.as_of)
    standing = series.standing
    if standing and RUN_KIND_LIVE not in (run.kind, standing.kind) and same_basis(run, standing):
        gap = date.fromisoformat(run.as_of) - date.fromisoformat(standing.as_of)
        return standing if gap.days <= _COMPARABLE_DAYS else None
    return standing


def doubted(series: Series, run: pb.Run) -> pb.Run | None:
    """Find the last Run that was stopped for its figures, if readers have had nothing later.

    What came in with it stays in doubt until it is corrected or approved, even once it no longer makes a jump.
    """
    if not (series.standing and leads(series, run)):
        return None
    earlier = (each for each in reversed(stopped_runs(series)) if series.place(each) < series.place(run))
    return next(earlier, None)


def stopped_runs(series: Series) -> tuple[pb.Run, ...]:
    """List the Runs that were stopped for their figures, and after which readers have had nothing."""
    return tuple(
        run
        for run in series.runs
        if {pb.HOLD_CAUSE_JUMP, pb.HOLD_CAUSE_CHECK} & set(run.hold_causes)
        and leads(series, run)
        and not (is_public(run) or _was_pulled(run))
    )


def holds(series: Series, run: pb.Run, findings: Findings, approve_every_run: bool) -> list[Hold]:
    """List every reason to hold the Run. With none, it is published."""
    return [
        *(Hold(pb.HOLD_CAUSE_CHECK, reason) for reason in findings.failed_checks),
        *[Hold(pb.HOLD_CAUSE_INPUTS, "it has a row that is now under embargo")] * findings.embargoed,
        *_gates(series, approve_every_run),
        *_withdrawal(series, run),
        *(Hold(pb.HOLD_CAUSE_JUMP, reason) for reason in findings.jumps),
        *([] if findings.jumps and leads(series, run) else _inputs(series, run, findings)),
        *map(_shared, findings.shared),
    ]


def next_holds(series: Series, approve_every_run: bool = False) -> list[Hold]:
    """List the reasons for which the next day's Run would be held, whatever its figures."""
    coming = pb.Run(as_of=str(date.max), kind=RUN_KIND_LIVE, snapshot="to come")
    return [*_gates(series, approve_every_run), *_withdrawal(series, coming)]


def day_to_vet(series: Series, run: pb.Run, approve_every_run: bool) -> str:
    """Give the readers' latest day, if a Run of that day should first test this earlier Run's inputs."""
    standing = series.standing
    if not standing or leads(series, run) or _let_out(series, run):
        return ""
    if any(_gates(series, approve_every_run)):
        return ""
    tried = any(
        same_basis(run, each) and each.as_of >= standing.as_of and each.state != pb.RUN_STATE_FAILED
        for each in series.runs
    )
    return "" if tried else standing.as_of


def awaits_vetting(series: Series, run: pb.Run) -> bool:
    """Say whether an unfinished Run, started before this one, must be judged first.

    It may be about to test an earlier day's inputs, or to be held for something that this later Run still has.
    """
    earlier = [
        each for each in series.runs[: series.place(run)] if each.state in _UNFINISHED and leads(series, each)
    ]
    if leads(series, run):
        return bool(series.standing) and any(each.stamp != run.stamp for each in earlier)
    return not _let_out(series, run) and any(same_basis(run, each) for each in earlier)


def _shared(doubt: SharedDoubt) -> Hold:
    reason = f"it has changes that did not pass the {doubt.product.title}'s checks: {doubt.rows}"
    return Hold(pb.HOLD_CAUSE_SHARED, reason, doubt.polls)


def _gates(series: Series, approve_every_run: bool) -> Iterator[Hold]:
    if approve_every_run:
        yield Hold(pb.HOLD_CAUSE_APPROVAL, "the desk approves every Run")
    if pause := acts.pause(series.acts):
        yield Hold(pb.HOLD_CAUSE_PAUSE, f"{pause.author} paused publishing")
    if not acts.switches(series.acts).get(series.product, True):
        yield Hold(pb.HOLD_CAUSE_OFF, f"the desk has turned the {series.product.title} off")
    if series.frozen_run_id:
        yield Hold(pb.HOLD_CAUSE_FREEZE, "the cycle is frozen for election night")


def _withdrawal(series: Series, run: pb.Run) -> Iterator[Hold]:
    """Find the latest withdrawal that this Run could undo, and that no editor's approval has answered."""
    standing, leading = series.standing, leads(series, run)
    for gone in sorted(filter(_was_pulled, series.runs), key=series.rank, reverse=True):
        review, of_its_day = gone.reviews[-1], series.of_day(gone.as_of)
        if review.corrected and of_its_day and series.rank(of_its_day) > series.rank(gone):
            continue
        since = review.review_time.ToMicroseconds()
        named = f"the {'withdrawn' if is_withdrawn(gone) else 'discarded'} Run {gone.id}"
        if leading and (
            not standing or series.rank(gone) > series.rank(standing) or _unanswered(series, gone)
        ):
            reason = f"it follows {named}"
        elif gone.as_of == run.as_of and not any(
            each.as_of == run.as_of and _approval_time(each) > since for each in series.approved
        ):
            reason = f"it would bring back the day of {named}"
        elif _shares_inputs(run, gone) and not _approved_since(series, run, gone.as_of, since):
            reason = f"it has the inputs of {named}"
        else:
            continue
        yield Hold(
            pb.HOLD_CAUSE_WITHDRAWAL, reason + (f", which rested on {review.input}" if review.input else "")
        )
        return


def _unanswered(series: Series, gone: pb.Run) -> bool:
    """Say whether the Run went with an input that may still be stored, since no editor has approved a later one."""
    review = gone.reviews[-1]
    return (
        bool(review.input)
        and not review.corrected
        and not any(
            _approval_time(each) > review.review_time.ToMicroseconds()
            and each.as_of >= gone.as_of
            and series.place(each) > series.place(gone)
            for each in series.approved
        )
    )


def _was_pulled(run: pb.Run) -> bool:
    """A Run that went with a withdrawn input counts as withdrawn, even if readers never had it."""
    return is_withdrawn(run) or bool(run.reviews and run.reviews[-1].input)


def _inputs(series: Series, run: pb.Run, findings: Findings) -> Iterator[Hold]:
    for other in reversed(series.runs):
        if other.id != run.id and _shares_inputs(run, other) and _casts_doubt(series, other, run):
            fate = "discarded" if other.publication == pb.PUBLICATION_DISCARDED else "held"
            yield Hold(pb.HOLD_CAUSE_INPUTS, f"it has the inputs of Run {other.id}, which was {fate}")
            return
    if findings.unsettled:
        yield Hold(pb.HOLD_CAUSE_INPUTS, findings.unsettled, findings.unsettled_polls)
    if not (leads(series, run) or _let_out(series, run)):
        yield Hold(pb.HOLD_CAUSE_INPUTS, "no Run of its day or a later one has let its inputs out")


def _casts_doubt(series: Series, other: pb.Run, run: pb.Run) -> bool:
    """Say whether another Run on the same inputs was stopped for its figures, and no editor has relented."""
    if is_public(other) or _was_pulled(other):
        return False
    latest = not series.standing or other.as_of >= series.standing.as_of
    discarded = other.publication == pb.PUBLICATION_DISCARDED
    if pb.HOLD_CAUSE_CHECK in other.hold_causes:  # an early day can fail for want of data
        doubted = latest
    else:
        doubted = (discarded or pb.HOLD_CAUSE_JUMP in other.hold_causes) and (
            latest or not leads(series, run)
        )
    since = (other.reviews[-1].review_time if discarded else other.finish_time).ToMicroseconds()
    return (
        doubted
        and not any(are_twins(other, each) for each in series.published)
        and not _approved_since(series, run, other.as_of, since)
    )


def _shares_inputs(run: pb.Run, other: pb.Run) -> bool:
    return same_basis(run, other) or are_twins(run, other)


def _let_out(series: Series, run: pb.Run) -> bool:
    """Say whether readers have a Run that was given everything that this one was."""
    return any(_shares_inputs(run, each) and each.as_of >= run.as_of for each in series.published)


def _approval_time(run: pb.Run) -> int:
    """Give the time, in microseconds, at which an editor approved the Run."""
    return run.reviews[-1].review_time.ToMicroseconds()


def _approved_since(series: Series, run: pb.Run, day: str, since: int) -> bool:
    """Say whether an editor has since approved the Run's inputs, as far as that day or the Run's own."""
    return any(
        _approval_time(each) > since and _shares_inputs(run, each) and each.as_of >= min(day, run.as_of)
        for each in series.approved
    )
