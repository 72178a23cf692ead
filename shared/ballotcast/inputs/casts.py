"""Whom each poll names, and for which of those names its row vouches."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Self

import msgspec
import pandas as pd

from ballotcast.inputs.kinds import POLLS, PRIMARIES, TEXT, Kind, KindRows, PollRows
from ballotcast.inputs.shares import read_shares

NAMING_KINDS: tuple[Kind[PollRows], ...] = (POLLS, PRIMARIES)
UNVOUCHED = "unvouched"
"""The column in which a stored poll lists the names that it does not make known. It is empty for most."""
EVERY_NAME = "*"
"""That cell in a feed's rows, which no editor has seen."""

Cast = tuple[str, ...]
"""The names in one row, as it spells them."""


def shares_column(kind: Kind) -> str:
    return "others" if kind is POLLS else "shares"


def casts_of(kind: Kind, rows: KindRows) -> list[Cast]:
    listed = list(map(cache(lambda cell: tuple(read_shares(cell))), rows[shares_column(kind)].tolist()))
    if kind is not POLLS:
        return listed
    sides = zip(rows["dem_candidate"].tolist(), rows["rep_candidate"].tolist(), listed, strict=True)
    return [(dem, rep, *others) for dem, rep, others in sides]


def unvouched_cell(names: Collection[str]) -> str:
    return msgspec.json.encode(sorted(names)).decode() if names else ""


def with_unvouched(rows: KindRows, cells: str | list[str]) -> KindRows:
    return rows.assign(**{UNVOUCHED: pd.Series(cells, rows.index, TEXT)})


@dataclass(frozen=True, eq=False)
class Mentions:
    """How many rows have each cast, beside each cell of `UNVOUCHED`."""

    rows: Counter[tuple[Cast, str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, kind: Kind, rows: KindRows, casts: list[Cast] | None = None) -> Self:
        marks = rows[UNVOUCHED].tolist() if UNVOUCHED in rows else [""] * len(rows)
        return cls(Counter(zip(casts_of(kind, rows) if casts is None else casts, marks, strict=True)))

    def __add__(self, other: "Mentions") -> "Mentions":
        return Mentions(self.rows + other.rows)

    def names(self) -> Iterator[tuple[str, int, bool]]:
        """Give each name with a number of rows that have it, and whether those vouch for it."""
        for (cast, mark), rows in self.rows.items():
            doubted = cast if mark == EVERY_NAME else msgspec.json.decode(mark) if mark else ()
            yield from ((name, rows, name not in doubted) for name in cast if name)
