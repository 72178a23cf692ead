"""The most that a file may hold. docs/data/files.md lists these."""

from ballotcast.errors import LimitError

MAX_FILE_BYTES = 100_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1000
MAX_TITLE_ROWS = 50
MAX_CELLS = 60_000_000
MAX_UNPACKED_BYTES = 400_000_000
MAX_PACKED_CELLS = 10_000_000
"""A workbook or JSON is held in memory whole, so it may have fewer cells."""
MAX_DEPTH = 30


def check_limit(size: int, most: int, what: str, advice: str = "split it") -> None:
    if size > most:
        raise LimitError(f"the file has more than {most:,} {what}: {advice}")


def check_shape(rows: int, columns: int) -> None:
    check_limit(columns, MAX_COLUMNS, "columns", "remove those not needed")
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(rows * columns, MAX_CELLS, "cells", "split it, or remove the columns not needed")
