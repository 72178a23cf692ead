"""Which lines of a table have been rejected so far, and why."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ballotcast.inputs.kinds import TEXT
from ballotcast.sources.reading import Rejection
from ballotcast.sources.table import Table


class Faults:
    """Keeps each line's first fault, whether that is routine, and the column that it is about."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.lines = table.cells.index
        self.faults = np.full(len(self.lines), "", dtype=object)
        self.routine = np.zeros(len(self.lines), dtype=bool)
        self._columns = self.faults.copy()

    @property
    def sound(self) -> "pd.Series[bool]":
        """The rows with no fault so far."""
        return pd.Series(self.faults == "", self.lines)

    def reject(
        self,
        rows: "pd.Series[bool]",
        reason: "str | pd.Series[str]",
        column: str = "",
        routine: bool = False,
        *,
        about: str = "",
    ) -> None:
        """Give these rows a fault. With a column, the reason follows its heading and the row's cell.

        `about` names the column at fault for a reason that is a whole sentence already.
        """
        new = np.flatnonzero(rows.to_numpy(bool) & (self.faults == ""))
        if not len(new):
            return
        reasons = [reason] * len(new) if isinstance(reason, str) else reason.iloc[new].tolist()
        if column:
            cells = self._cells(column).iloc[new]
            heading = self._heading(column)
            reasons = [f"{heading} {cell[:60]!r} {text}" for cell, text in zip(cells, reasons, strict=True)]
        self.faults[new], self.routine[new], self._columns[new] = reasons, routine, column or about

    def reject_lines(
        self, lines: Iterable[int], reason: "str | pd.Series[str]", routine: bool = False, *, about: str = ""
    ) -> None:
        """Reject these lines, for one reason or for each line's own."""
        reasons = (
            reason if isinstance(reason, str) else reason[~reason.index.duplicated()].reindex(self.lines)
        )
        self.reject(pd.Series(self.lines.isin(list(lines))), reasons, routine=routine, about=about)

    def share_faults(self, first_lines: "pd.Series[int]") -> None:
        """Give each line that has no fault of its own that of its row's first line."""
        lines, firsts = (self.lines.get_indexer(each) for each in (first_lines.index, pd.Index(first_lines)))
        new = (self.faults[lines] == "") & (self.faults[firsts] != "")
        for kept in (self.faults, self.routine, self._columns):
            kept[lines[new]] = kept[firsts[new]]

    def sound_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep those of some rows, which are indexed by line, that have no fault so far."""
        return rows[self.sound.loc[rows.index].to_numpy()]

    def rejections(self) -> tuple[Rejection, ...]:
        faulty = self.faults != ""
        found = map(
            Rejection,
            self.lines[faulty].tolist(),
            self.faults[faulty],
            self.routine[faulty].tolist(),
            self._columns[faulty],
        )
        return tuple(sorted([*self.table.rejected, *found], key=lambda rejection: rejection.line))

    def _cells(self, column: str) -> "pd.Series[str]":
        cells = self.table.cells
        return cells[column] if column in cells else pd.Series("", self.lines, dtype=TEXT)

    def _heading(self, column: str) -> str:
        return self.table.headings.get(column, column)
