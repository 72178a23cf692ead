"""A file as a table of text cells with line numbers."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, cycle
from statistics import median_low
from typing import Self

import numpy as np
import pandas as pd

from ballotcast.errors import InputError
from ballotcast.sources.header import (
    SECTION,
    Header,
    Layout,
    find_header,
    headings_in,
    squash,
    without_footnotes,
)
from ballotcast.sources.mapped import mapped_header, places_of
from ballotcast.sources.mapping import IGNORE, MappingNeededError, SourceMapping
from ballotcast.sources.reading import Rejection
from ballotcast.sources.sheets import open_sheets

_HOUR = re.compile(r"(lift|release|local)?(time|hour)(et|ct|mt|pt|utc)?")
_TOO_WIDE = "has more cells than the header: put quotation marks round any cell that holds the separator"


@dataclass(frozen=True, eq=False)
class Table:
    layout: Layout
    cells: pd.DataFrame
    """Trimmed text, indexed by line. Only the layout's columns that the file has, and no empty rows."""
    headings: Mapping[str, str]
    """Each of those columns' heading as written."""
    unread: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The file's other columns, under their headings, for the same lines."""
    rejected: tuple[Rejection, ...] = ()
    """Rows that do not fit under the header."""
    separator: str = ""
    """Empty for a workbook."""
    titles: tuple[str, ...] = ()
    """The text above the header."""
    notes: tuple[str, ...] = ()
    roles: Mapping[str, str] | None = None
    """If a mapping was used, the role of each unread column. Those that it ignores are not in the table."""

    def family(self, name: str) -> list[str]:
        """List the columns that have this name, alone or with a number after it."""
        return [column for column in self.cells.columns if column.split()[0] == name]

    def candidates(self, name: str, *others: str) -> list[tuple[str, ...]]:
        """Give the columns of each candidate in a row, by the first of each sort. A lone column serves them all."""
        return list(
            zip(self.family(name) or [name], *(cycle(self.family(n) or [n]) for n in others), strict=False)
        )

    def further(self) -> list[tuple[str, str, "pd.Series[str]"]]:
        """List the unread columns, each with its heading and its role. With no mapping, that is the heading too."""
        roles = self.roles or {}
        return [(str(name), roles.get(str(name), str(name)), cells) for name, cells in self.unread.items()]

    def reading_also(self, names: Mapping[str, str]) -> Self:
        """Move unread columns among the cells. `names` gives each one's name by its heading."""
        return replace(
            self,
            cells=self.cells.assign(**{name: self.unread[heading] for heading, name in names.items()}),
            headings={**self.headings, **{name: heading for heading, name in names.items()}},
            unread=self.unread.drop(columns=list(names)),
        )

    def leaving_unread(self, name: str) -> Self:
        """Move a column whose cells show that its heading misled among the unread ones."""
        return replace(
            self,
            cells=self.cells.drop(columns=name),
            headings={each: heading for each, heading in self.headings.items() if each != name},
            unread=self.unread.assign(**{self.headings[name]: self.cells[name]}),
        )

    def without(self, rejected: Iterable[Rejection]) -> Self:
        """Take these lines out of the table, and keep the reasons."""
        faults = tuple(rejected)
        lines = [fault.line for fault in faults]
        return replace(
            self,
            cells=self.cells.drop(index=lines),
            unread=self.unread.drop(index=lines),
            rejected=(*self.rejected, *faults),
        )


def read_table(content: bytes, mapping: SourceMapping | None, *layouts: Layout) -> Table:
    """Read the rows under the mapping's headings, or else under the first header that has a layout's columns."""
    sheets = open_sheets(content, mapping.file.rows if mapping else "")
    header = mapped_header(sheets, layouts, mapping) if mapping else find_header(sheets, layouts)
    titles, lengths, grid, rejected = _rows_under(header)
    lines = pd.Index(list(lengths), dtype="int64", name="line")
    columns, headings = [*grid.T, _sections(titles, grid)], headings_in(header.cells)
    rejected += [Rejection(line, _TOO_WIDE) for line in _maybe_shifted(header, lengths)]
    _check_embargo(header, headings, mapping)
    if mapping:
        rejected += _unlisted(mapping, headings, columns, lines)
        for heading, place in places_of(mapping.replace, headings).items():
            new = {old.casefold(): text for old, text in mapping.replace[heading].items()}
            columns[place] = np.array([new.get(cell.casefold(), cell) for cell in columns[place]], object)
        columns += [np.full(len(lines), text.strip(), object) for text in mapping.constants.values()]
        further = {header.names[place]: place for place in header.roles}
        if not places_of([*mapping.columns, *mapping.labels], [SECTION]):
            further[SECTION] = len(header.cells)
    else:
        read = {place for group in header.places.values() for place in group}
        further = {heading: place for place, heading in enumerate(headings) if place not in read}
    names = header.names or headings
    for first, *repeats in header.places.values():
        if any((columns[first] != columns[place]).any() for place in repeats):
            raise MappingNeededError(f"two columns are headed {names[first]!r}")
    faults = {each.line: each for each in reversed(rejected)}
    kept = ~lines.isin(list(faults)) if faults else slice(None)

    def frame(places: Mapping[str, int]) -> pd.DataFrame:
        cells = {name: columns[place][kept] for name, place in places.items()}
        return pd.DataFrame(cells, lines[kept], dtype="str")

    return Table(
        header.layout,
        frame({name: group[0] for name, group in header.places.items()}),
        {name: names[group[0]] for name, group in header.places.items()},
        frame({heading: place for heading, place in further.items() if columns[place].any()}),
        tuple(faults.values()),
        header.sheet.separator,
        tuple(titles),
        tuple(_absent_keys(mapping, headings)) if mapping else (),
        {names[place]: role for place, role in header.roles.items()} if mapping else None,
    )


def _absent_keys(mapping: SourceMapping, headings: list[str]) -> Iterator[str]:
    """Warn of each mapped key that no row of the JSON has. It may be optional, or mistyped."""
    found = places_of(mapping.columns, headings)
    for key, role in mapping.columns.items():
        if key not in found and squash(role) != IGNORE:
            yield f"the mapping reads {key[:60]!r}, which no row has"


def _check_embargo(header: Header, headings: list[str], mapping: SourceMapping | None) -> None:
    """An embargo, or its hour, is passed over only where a mapping says so by name."""
    settled = {
        *chain(*header.places.values()),
        *places_of(mapping.columns if mapping else (), headings).values(),
    }
    for heading in (heading for place, heading in enumerate(headings) if place not in settled):
        if "embargo" in squash(heading) or ("embargo" in header.places and _HOUR.fullmatch(squash(heading))):
            raise MappingNeededError(f"the column {heading[:60]!r} may be an embargo's, and is not read")


def _unlisted(
    mapping: SourceMapping, headings: list[str], columns: list[np.ndarray], lines: "pd.Index[int]"
) -> Iterator[Rejection]:
    """Reject the rows whose labels the mapping does not keep."""
    for heading, place in places_of(mapping.labels, headings).items():
        kept = {squash(label) or label for label in mapping.labels[heading]}
        reasons = {
            text: f"{heading[:60]} {text[:60]!r} is not among the labels that are read"
            for text in set(columns[place])
            if (squash(text) or text) not in kept
        }
        rows = zip(lines.tolist(), columns[place], strict=True) if reasons else ()
        yield from (Rejection(line, reasons[text], routine=True) for line, text in rows if text in reasons)


def _sections(titles: list[str], grid: np.ndarray) -> np.ndarray:
    lone = np.flatnonzero((grid != "").sum(axis=1) == 1) if grid.shape[1] > 2 else np.zeros(0, int)
    texts = np.array([titles[-1] if titles else "", *map("".join, grid[lone])], object)
    return texts.take(np.searchsorted(lone, np.arange(len(grid)), "right"))


class _Tidied(dict[str, str]):
    """Most cells repeat an earlier one, so tidying each text once keeps a large file quick and small."""

    def __missing__(self, cell: str) -> str:
        self[cell] = sys.intern(without_footnotes(cell))
        return self[cell]


def _rows_under(header: Header) -> tuple[list[str], dict[int, int], np.ndarray, list[Rejection]]:
    """Return the titles, the number of cells on each line of data, those lines' cells, and the other lines."""
    width = len(header.cells)
    wanted = [place for group in header.places.values() for place in group if place < width] or [0]
    header.sheet.check_size(header.line, width)
    headings = {header.cells[place] for place in wanted}
    lengths: dict[int, int] = {}
    texts: list[str] = []
    tidied = _Tidied()
    titles, rejected = [], []
    for line, cells in header.sheet.rows():
        if line == header.line or not "".join(cells).strip():
            continue
        if line < header.line:
            titles.append(" ".join(cells).strip())
        elif cells == header.cells:
            rejected.append(Rejection(line, "repeats the header", routine=True))
        elif cells[wanted[0] % len(cells)] in headings and headings.issubset(cells):
            raise InputError(f"line {line} starts a second table with other columns: save it as its own file")
        elif "".join(cells[width:]).strip():
            rejected.append(Rejection(line, _TOO_WIDE))
        else:
            lengths[line] = len(cells)
            texts += map(tidied.__getitem__, cells[:width] + [""] * (width - len(cells)))
    return titles, lengths, np.array(texts, dtype=object).reshape(-1, width), rejected


def _maybe_shifted(header: Header, lengths: dict[int, int]) -> list[int]:
    """Where the last column may be blank, an unquoted 47,5 pushes only an empty cell past the header."""
    last = len(header.cells) - 1
    if not lengths or any(last in header.places.get(name, ()) for name in header.layout.required):
        return []
    usual = max(len(header.cells), median_low(lengths.values()))
    return [line for line, length in lengths.items() if length > usual]
