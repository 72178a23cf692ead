"""What the desk is told of rows that begin to wait. It leaves the desk, so it has no figures."""

from dataclasses import dataclass, field
from datetime import datetime

from ballotcast.inputs.casts import NAMING_KINDS
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLL_KINDS, table_time
from ballotcast.inputs.name_waits import NameWait
from ballotcast.inputs.row_lists import held_back, held_for_names
from ballotcast.runs.acts.inputs.counted_polls import cells_of
from ballotcast.runs.acts.inputs.names import quoted
from ballotcast.sources.import_plan import ImportPlan
from ballotcast.wire.descriptions import name_row
from ballotcast.wording import several

_NAMED, _MOST_TOLD = 5, 300
_LOOKS = {"swapped": "looks swapped", "outlier": "looks wild"}
_SECRET = "under embargo"
"""Even how a poll looks is a hint of its figures."""


@dataclass(frozen=True)
class WaitingNotice:
    text: str
    rows: int
    pollsters: list[str]
    names: list[str]
    """The candidates' names for which rows wait."""


@dataclass(frozen=True)
class _Begun:
    """The rows that begin to wait, each by its kind and a number."""

    suspect: dict[tuple[str, int], str] = field(default_factory=dict)
    """Their pollsters."""
    described: list[str] = field(default_factory=list)
    """The first few of them."""
    named: dict[tuple[str, int], str] = field(default_factory=dict)
    names: dict[str, None] = field(default_factory=dict)

    def add_named(self, row: tuple[str, int], pollster: str, wait: NameWait, *, secret: bool) -> None:
        self.named[row] = pollster
        self.names.update(dict.fromkeys(each.name for each in wait.names if not secret))

    def notice(self, whence: str) -> WaitingNotice | None:
        if not (every := self.suspect | self.named):
            return None
        sentences, more = [], len(self.suspect) - len(self.described)
        if self.suspect:
            described = "; ".join(self.described) + f"; and {more:,} more" * (more > 0)
            sentences.append(f"{_rows_wait(len(self.suspect), whence)} for an editor: {described}.")
        if self.named:
            names, pollsters = quoted(self.names, _NAMED), list(dict.fromkeys(self.named.values()))
            by = "; ".join(pollsters[:_NAMED]) + f"; and {len(pollsters) - _NAMED:,} more" * bool(
                pollsters[_NAMED:]
            )
            sentences.append(
                f"{_rows_wait(len(self.named), whence)} for an editor to confirm {names or 'a name'}. Polled by {by}."
            )
        pollsters = list(dict.fromkeys(every.values()))[:_MOST_TOLD]
        return WaitingNotice(" ".join(sentences), len(every), pollsters, list(self.names)[:_MOST_TOLD])


def _rows_wait(rows: int, whence: str) -> str:
    return f"{several(rows, 'row')} {whence} {'waits' if rows == 1 else 'wait'}"


def waiting_notice(plan: ImportPlan, source: str) -> WaitingNotice | None:
    """Name the rows that an import makes wait. More rows for a name that waits already are no news."""
    begun = _Begun()
    for part in plan.parts:
        if not part.waiting:
            continue
        rows, pollsters = part.intake.newly_waiting, part.changes.incoming["pollster"].tolist()
        begun.suspect.update({(part.kind.name, row): pollsters[row] for row in rows})
        first = rows[:_NAMED]
        for row, cells in zip(first, cells_of(part.kind, part.as_counted.iloc[first]), strict=True):
            looks = _SECRET if row in part.embargoed else _LOOKS[part.intake.doubts[row].about]
            begun.described.append(f"{name_row(cells)} ({looks})")
        for row, wait in part.name_waits.items():
            if not plan.names.fresh.isdisjoint(wait.spellings):
                begun.add_named((part.kind.name, row), pollsters[row], wait, secret=row in part.embargoed)
    return begun.notice(f"from {source}")


def renewed_notice(before: Holdings, after: Holdings, now: datetime) -> WaitingNotice | None:
    """Name the stored rows that a correction or an undoing makes wait."""
    begun = _Begun()
    for kind in POLL_KINDS:
        old, new = (held_back(kind, each, now) for each in (before, after))
        rows = new[(new["waiting"] != "") & ~new["serial"].isin(old["serial"][old["waiting"] != ""])]
        if rows.empty:
            continue
        serials = ((kind.name, serial) for serial in rows["serial"].tolist())
        begun.suspect.update(zip(serials, rows["pollster"].tolist(), strict=True))
        first, doubts = rows.head(_NAMED), after.verdicts(kind, now).waiting
        secret = first["embargo_until"] > table_time(now)
        for serial, hidden, cells in zip(first["serial"], secret, cells_of(kind, first), strict=True):
            begun.described.append(
                f"{name_row(cells)} ({_SECRET if hidden else _LOOKS[doubts[serial].about]})"
            )
    for kind in NAMING_KINDS if after.waiting_names else ():
        was, held = (held_for_names(kind, each) for each in (before, after))
        held = held[(held["left_out"] == "") & ~held["serial"].isin(was["serial"][was["left_out"] == ""])]
        secret, waits = held["embargo_until"] > table_time(now), after.name_waits(kind)
        for serial, pollster, hidden in zip(held["serial"].tolist(), held["pollster"], secret, strict=True):
            begun.add_named((kind.name, serial), pollster, waits[serial], secret=hidden)
    return begun.notice("now")
