"""Naming the polls in records that have only their ids, as earlier releases wrote them."""

from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, datetime

import pandas as pd

from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLL_KINDS, POLLS, Kind, kind_named
from ballotcast.runs.acts.inputs.counted_polls import MOST_NAMED, cells_of
from ballotcast.runs.acts.inputs.state import Inputs
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.log_service_pb2 import LogEntry
from ballotcast.wire.descriptions import describe_terms, name_row, row_figures

MOST_LOGGED = 10
"""An import of up to so many rows is logged with their names and figures."""


def summary_of(correction: pb.Correction, holdings: Holdings) -> str:
    """Say what a stored correction is about."""
    if correction.summary:
        return correction.summary
    return "; ".join(filter(None, [describe_terms(correction), rows_corrected(correction, holdings)]))


def with_polls_named(entries: Iterable[LogEntry], inputs: Inputs) -> list[LogEntry]:
    """Add their rows' names to entries about imports and corrections, whose ids end in "import 3" or the like."""
    corrections, named = {each.id: each for each in inputs.corrections}, []
    for entry in map(deepcopy, entries):
        *_, thing, number = entry.id.split()
        if thing == "import":
            rows = rows_imported(int(number), inputs.holdings)
        else:
            rows = rows_corrected(corrections[int(number)], inputs.holdings)
        entry.summary += rows and f"; {rows}"
        named.append(entry)
    return named


def rows_corrected(correction: pb.Correction, holdings: Holdings) -> str:
    """Name a correction's rows, as their source had given them when it was made."""
    terms = getattr(correction, str(correction.WhichOneof("action")))
    if not hasattr(terms, "poll_id"):
        return ""
    kind = kind_named(terms.kind or POLLS.name)
    rows = _stored_by(kind, holdings, correction.create_time.ToDatetime(UTC))
    if kind in POLL_KINDS:
        rows = rows[rows["poll_id"] == terms.poll_id]
    if terms.row_id:
        rows = rows.loc[[each == terms.row_id for each in kind.row_ids(rows)]]
    rows = rows.drop_duplicates(list(kind.key), keep="last")
    return _described(kind, rows.iloc[-MOST_NAMED:], " as its source gave it")


def rows_imported(import_id: int, holdings: Holdings) -> str:
    """Name the rows that a small import stored, with their figures."""
    every = {kind: holdings.ledger.revisions[kind.name] for kind in POLL_KINDS}
    stored = {kind: rows[rows["import_id"] == import_id] for kind, rows in every.items()}
    if sum(map(len, stored.values())) > MOST_LOGGED:
        return ""
    return "; ".join(filter(None, (_described(kind, rows) for kind, rows in stored.items())))


def _stored_by(kind: Kind, holdings: Holdings, time: datetime) -> pd.DataFrame:
    rows = holdings.ledger.revisions[kind.name]
    return rows[~(rows["entered"] > pd.Timestamp(time.replace(tzinfo=None)))]


def _described(kind: Kind, rows: pd.DataFrame, remark: str = "") -> str:
    return "; ".join(f"{name_row(cells)}{remark}: {row_figures(cells)}" for cells in cells_of(kind, rows))
