"""Undoing an import."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from ballotcast.inputs.doubts import DOUBTS
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, Kind
from ballotcast.inputs.ledger import Repeats
from ballotcast.inputs.undone_imports import check_undoing
from ballotcast.runs.acts.inputs.counted_polls import cells_of, counting_effects, named
from ballotcast.runs.acts.inputs.names import names_waiting_again
from ballotcast.runs.acts.inputs.row_corrections import RUNS_STAY
from ballotcast.runs.acts.inputs.state import Change, Inputs
from ballotcast.runs.acts.outcome import (
    A_RUN_FOLLOWS,
    Effect,
    Outcome,
    Precedent,
    effect,
    required_reason,
    unchanged,
)
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.descriptions import name_row, row_figures
from ballotcast.wording import several

_MOST_LOGGED = 10


@dataclass(frozen=True, eq=False)
class StoredImport:
    report: pb.Import
    stored_rows: bool
    repeats: Mapping[int, Repeats]
    """By its id, what each other import that stands held unchanged."""
    feed_is_on: bool | None = None
    """None if a person made the import."""


def undo_import(
    inputs: Inputs, made: StoredImport, request: pb.UndoImportRequest, author: str, now: datetime
) -> tuple[Change, pb.Import]:
    """Return the change, and the import's report as it then stands."""
    reason = required_reason(request.reason, validate_only=request.validate_only)
    report, before = deepcopy(made.report), inputs.holdings
    what = f"{report.kind} from {report.source}: {report.new:,} new, {report.changed:,} changed"
    summary = "; ".join([f"import {report.id}: {what}", *_polls_stored(report.id, before)])
    if not made.stored_rows:
        why = f"import {report.id} changed nothing, so there is nothing to undo"
        return Change(inputs, unchanged("undo", summary, why)), report
    if report.HasField("undo_time"):
        first = Precedent.of(report.undo_author, report.undo_time)
        return Change(
            inputs, unchanged("undo", summary, f"import {report.id} was already undone", first)
        ), report

    ledger = before.ledger.with_undone({*before.ledger.undone, report.id}, made.repeats.values())
    after = inputs.with_ledger(ledger)
    check_undoing(before, after.holdings, report.id, now)
    staying = list(_rows_staying(made, after.holdings))
    cautions = [*staying, *_feed_returning(made)]
    summary = ". ".join([summary, *(each.after.removesuffix(".") for each in staying)])
    effects = (
        effect("Import {id} [will be|is] undone: {what}.", id=report.id, what=what),
        *_rows_going(before, after.holdings, now),
        *cautions,
        *names_waiting_again(before, after.holdings),
        *counting_effects(before, after.holdings, now),
        RUNS_STAY,
        A_RUN_FOLLOWS,
    )
    report.undo_notes.extend(each.after for each in cautions)
    report.undo_author, report.undo_reason = author, reason
    report.undo_time.FromDatetime(now)
    return Change(after, Outcome("undo", summary, effects)), report


def _polls_stored(import_id: int, holdings: Holdings) -> list[str]:
    """Name the polls that an import stored, with their figures, unless they are too many for the log."""
    every = {kind: holdings.ledger.revisions[kind.name] for kind in POLL_KINDS}
    stored = {kind: rows[rows["import_id"] == import_id] for kind, rows in every.items()}
    if sum(map(len, stored.values())) > _MOST_LOGGED:
        return []
    polls = (cells for kind, rows in stored.items() for cells in cells_of(kind, rows))
    return [f"{name_row(cells)}: {row_figures(cells)}" for cells in polls]


def _rows_going(before: Holdings, after: Holdings, now: datetime) -> Iterator[Effect]:
    """A row can be in force twice: as the desk has it, and as readers do while that revision is held back."""
    gone = restored = accepted = 0
    for kind in KINDS.values():
        old, new = (
            {serial for cutoff in (None, now) for serial in each.in_force(kind, cutoff)["serial"].tolist()}
            for each in (before, after)
        )
        every = before.ledger.revisions[kind.name]
        same = _only_accepted(kind, *(every[every["serial"].isin(each)] for each in (old - new, new - old)))
        gone, restored, accepted = (
            gone + len(old - new) - same,
            restored + len(new - old) - same,
            accepted + same,
        )
    if gone or not accepted:
        yield effect("This [will take|took] out {rows}.", rows=several(gone, "row") if gone else "no row")
    if accepted:
        yield effect("This [will take|took] back its acceptance of {rows}.", rows=several(accepted, "row"))
    if restored:
        yield effect(
            "It [will bring|brought] back {rows} that it had replaced.", rows=several(restored, "row")
        )


def _only_accepted(kind: Kind, gone: pd.DataFrame, restored: pd.DataFrame) -> int:
    """Count the rows that an import stored again just as they were, but for an editor's acceptance."""
    pairs = gone.merge(restored, on=list(kind.columns))
    return int((pairs[f"{DOUBTS}_x"] != pairs[f"{DOUBTS}_y"]).sum())


def _rows_staying(made: StoredImport, after: Holdings) -> Iterator[Effect]:
    number = made.report.id
    for kind in KINDS.values():
        rows, every = after.in_force(kind), after.ledger.revisions[kind.name]
        if len(kept := rows[rows["import_id"] == number]):
            holders = [
                str(later)
                for later, held in sorted(made.repeats.items())
                if (held["serial"].isin(kept["serial"]) & (held["kind"] == kind.name)).any()
            ]
            yield effect(
                "{count:,} of its rows [will stay|stay{s}], because a later import ({later}) held {them} too: {names}.",
                count=len(kept),
                later=", ".join(holders[-3:]),
                names=named(kind, kept),
                **({"s": "s", "them": "it"} if len(kept) == 1 else {"s": "", "them": "them"}),
            )
        keys = every.loc[every["import_id"] == number, list(kind.key)].drop_duplicates()
        if len(keys) and len(revised := rows[rows["import_id"] > number].merge(keys)):
            template = "A later import stored {count:,} of its rows anew, and those figures [will stay|stay]: {names}."
            yield effect(template, count=len(revised), names=named(kind, revised))


def _feed_returning(made: StoredImport) -> Iterator[Effect]:
    if made.feed_is_on is not None:
        template = (
            "The feed {name} will bring its rows again: retract them, or turn it off, to keep them out."
            if made.feed_is_on
            else "The feed {name} will bring its rows again if it is turned on: retract them to keep them out."
        )
        yield effect(template, name=made.report.source)
