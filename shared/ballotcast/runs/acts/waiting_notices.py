"""What the desk is told of rows that begin to wait. It leaves the desk, so it has no figures."""

from dataclasses import dataclass
from datetime import datetime

from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLL_KINDS, table_time
from ballotcast.inputs.listing import held_back
from ballotcast.runs.acts.inputs.counted_polls import cells_of, several
from ballotcast.sources.importing import ImportPlan
from ballotcast.wire.descriptions import name_row

_NAMED, _POLLSTERS_TOLD = 5, 300
_LOOKS = {"swapped": "looks swapped", "outlier": "looks wild"}
_SECRET = "under embargo"
"""Even how a poll looks is a hint of its figures."""


@dataclass(frozen=True)
class WaitingNotice:
    text: str
    rows: int
    pollsters: list[str]


def waiting_notice(plan: ImportPlan, source: str) -> WaitingNotice | None:
    """Name the rows that an import makes wait."""
    named, pollsters = [], []
    for part in plan.parts:
        if rows := part.intake.newly_waiting:
            pollsters += part.changes.incoming["pollster"].iloc[rows].tolist()
            first = rows[:_NAMED]
            for row, cells in zip(first, cells_of(part.kind, part.as_counted.iloc[first]), strict=True):
                looks = _SECRET if row in part.embargoed else _LOOKS[part.intake.doubts[row].about]
                named.append(f"{name_row(cells)} ({looks})")
    return _notice(named, pollsters, f"from {source}")


def renewed_notice(before: Holdings, after: Holdings, now: datetime) -> WaitingNotice | None:
    """Name the stored rows that a correction or an undoing makes wait."""
    named, pollsters = [], []
    for kind in POLL_KINDS:
        old, new = (held_back(kind, each, now) for each in (before, after))
        rows = new[(new["waiting"] != "") & ~new["serial"].isin(old["serial"][old["waiting"] != ""])]
        if rows.empty:
            continue
        pollsters += rows["pollster"].tolist()
        first, doubts = rows.head(_NAMED), after.verdicts(kind, now).waiting
        secret = first["embargo_until"] > table_time(now)
        for serial, hidden, cells in zip(first["serial"], secret, cells_of(kind, first), strict=True):
            named.append(f"{name_row(cells)} ({_SECRET if hidden else _LOOKS[doubts[serial].about]})")
    return _notice(named, pollsters, "now")


def _notice(named: list[str], pollsters: list[str], whence: str) -> WaitingNotice | None:
    if not (rows := len(pollsters)):
        return None
    more = f"; and {rows - len(named):,} more" * (rows > len(named))
    waits = "waits" if rows == 1 else "wait"
    text = f"{several(rows, 'row')} {whence} {waits} for an editor: {'; '.join(named)}{more}."
    return WaitingNotice(text, rows, list(dict.fromkeys(pollsters))[:_POLLSTERS_TOLD])
