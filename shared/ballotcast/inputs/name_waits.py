"""What a name that waits does to a row: a minor candidate's share is kept from readers, and any other's whole row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from ballotcast.inputs.casts import casts_of, shares_column
from ballotcast.inputs.kinds import POLLS, TEXT, Kind, KindRows
from ballotcast.inputs.roster import NewName
from ballotcast.inputs.shares import read_shares, write_shares

MINOR_PERCENT = 5
"""A poll still tells readers who leads if it is shown without a candidate who has less than this."""
_NAMED = 2

AnyRows = TypeVar("AnyRows", bound=KindRows)


@dataclass(frozen=True)
class NameWait:
    names: tuple[NewName, ...]
    spellings: tuple[str, ...]
    """As the row has them."""
    whole: bool
    """True if the row counts nowhere, and false if it counts without those names."""

    def beside(self, doubt: str = "") -> str:
        """Say why the row waits, after any doubt about its figures."""
        first = sorted(self.names, key=lambda each: not each.likely)[:_NAMED]
        more = len(self.names) - len(first)
        said = "; ".join(each.text for each in first) + f"; and {more:,} more names wait" * (more > 1)
        said += "; and one more name waits" * (more == 1)
        them = "that share is" if len(self.names) == 1 else "those shares are"
        if doubt:
            return f"{doubt}; also, {said}"
        return said if self.whole else f"{said}, so {them} left out, and the rest of the poll counts"


def name_waits(kind: Kind, rows: KindRows, waiting: Mapping[str, NewName]) -> dict[int, NameWait]:
    """Find, by their positions, the rows that have any of these spellings."""
    if not waiting:
        return {}
    waits, cells = {}, rows[shares_column(kind)].tolist()
    for row, cast in enumerate(casts_of(kind, rows)):
        if not waiting.keys().isdisjoint(cast):
            theirs, shares = tuple(name for name in cast if name in waiting), read_shares(cells[row])
            major = any(shares.get(name, MINOR_PERCENT) >= MINOR_PERCENT for name in theirs)
            whole = major or (kind is not POLLS and len(cast) - len(theirs) < 2)
            waits[row] = NameWait(tuple(dict.fromkeys(map(waiting.__getitem__, theirs))), theirs, whole)
    return waits


def without_names(cell: str, spellings: Collection[str]) -> str:
    return write_shares({name: share for name, share in read_shares(cell).items() if name not in spellings})


def without_minor_names(kind: Kind, rows: AnyRows, waits: Mapping[int, NameWait]) -> AnyRows:
    """Take the waiting names out of the rows at these positions. Each keeps its id, and its total for others."""
    if not waits:
        return rows
    cells = rows[shares_column(kind)].tolist()
    for row, wait in waits.items():
        cells[row] = without_names(cells[row], wait.spellings)
    return rows.assign(**{shares_column(kind): pd.Series(cells, rows.index, TEXT)})
