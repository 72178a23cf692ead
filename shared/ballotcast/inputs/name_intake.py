"""The marks with which an import's names are stored, and which of them then wait."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ballotcast.inputs.casts import EVERY_NAME, Mentions, casts_of, unvouched_cell, with_unvouched
from ballotcast.inputs.corrected import with_corrections
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import Kind, KindRows, PollRows
from ballotcast.inputs.name_waits import NameWait, name_waits
from ballotcast.inputs.roster import NewName, Roster
from ballotcast.inputs.row_lists import WAITS


@dataclass(frozen=True, eq=False)
class NameIntake:
    rows: Mapping[Kind, KindRows] = field(default_factory=dict)
    """What to store, with the column `UNVOUCHED`."""
    spellings: Mapping[str, NewName] = field(default_factory=dict)
    """Every name of the cycle that then waits, by its spellings."""
    fresh: frozenset[str] = frozenset()
    """The spellings that did not wait before."""
    released: tuple[str, ...] = ()
    """The names that waited, and that an editor's own polls now have."""

    def waits_of(
        self, kind: Kind[PollRows], sent: KindRows, holdings: Holdings
    ) -> tuple[dict[int, NameWait], dict[int, str]]:
        """Give, by position, the rows that need an editor's word on a name, and why any is kept out of Snapshots."""
        if not (waits := name_waits(kind, sent, self.spellings) if kind in self.rows else {}):
            return {}, {}
        reasons = with_corrections(kind, sent.iloc[list(waits)], holdings.cycle, holdings.corrections).reasons
        judged = list(zip(waits.items(), reasons.tolist(), strict=True))
        return (
            {row: wait for (row, wait), why in judged if not why},
            {row: why or WAITS for (row, wait), why in judged if wait.whole},
        )


def take_names_in(stored: Mapping[Kind, KindRows], holdings: Holdings, *, from_feed: bool) -> NameIntake:
    """Mark the rows that are to be stored.

    A feed's rows vouch for no name. An editor's vouch for every name but a near miss and, in a poll that is
    already stored, one that waits. So accepting a feed's figures by importing them confirms nobody.
    """
    if not stored:
        return NameIntake()
    casts = {kind: casts_of(kind, rows) for kind, rows in stored.items()}
    rows = {kind: with_unvouched(each, EVERY_NAME) for kind, each in stored.items()}

    def mentions() -> Mentions:
        return sum((Mentions.of(kind, each, casts[kind]) for kind, each in rows.items()), holdings.mentions)

    before, after = holdings.waiting_names, holdings.roster_of(unvouched := mentions())
    if not from_feed:
        # A name that is known only by a correction must wait again if that is undone.
        by_rows = Roster(holdings.cycle, unvouched)
        doubted = {name for name, new in after.waiting.items() if new.likely}
        doubted |= {name for name in after.spellings if after.knows(name) and not by_rows.knows(name)}
        for kind, each in stored.items():
            again = each["poll_id"].isin(holdings.revisions(kind)["poll_id"].unique()).tolist()
            either = doubted.union(before)
            cells = [
                unvouched_cell((either if old else doubted).intersection(cast)) if either else ""
                for cast, old in zip(casts[kind], again, strict=True)
            ]
            rows[kind] = with_unvouched(each, cells)
        after = holdings.roster_of(mentions()) if doubted or before else Roster(holdings.cycle, Mentions())
    released = sorted({new.name for name, new in before.items() if name not in after.waiting})
    return NameIntake(rows, after.waiting, frozenset(after.waiting.keys() - before.keys()), tuple(released))
