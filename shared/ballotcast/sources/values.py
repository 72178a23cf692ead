"""A table's columns as numbers, dates and units, with the reason for each row that cannot be read.

Each distinct text is read once, so a long file costs little more than its variety.
"""

import math
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ballotcast.errors import InputError
from ballotcast.inputs.kinds import DAY, FLAG, NUMBER, TEXT
from ballotcast.sources.blanks import is_blank, is_empty
from ballotcast.sources.date_order import fits_only_month_first, order_shown
from ballotcast.sources.dates import depends_on_order, read_date, read_instant
from ballotcast.sources.faults import Faults
from ballotcast.sources.numbers import UNDER_ONE, decimal_mark, is_under_one, number_readings
from ballotcast.sources.reading import ReadOptions
from ballotcast.sources.table import Table

MAX_TEXT_LENGTH = 300

FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)


class Values(Faults):
    """Reads a table's columns. A column that the file lacks reads as blank.

    Every Series is indexed by line. `window` is the span in which `start_date` and `end_date` should lie.
    """

    def __init__(self, table: Table, options: ReadOptions, window: tuple[date, date] | None = None) -> None:
        super().__init__(table)
        self.options = options
        self.window = window or (date.min, date.max)
        self.notes = list(table.notes)

    def parse(
        self,
        column: str,
        read: Callable[[str], object],
        dtype: str,
        fault: str,
        required: bool = False,
        skip: Callable[[str], bool] = is_blank,
    ) -> "pd.Series[Any]":
        """Apply `read` to each cell that is not blank. Where it gives None, reject the row for `fault`."""
        if column not in self.table.cells and not required:
            nothing = pd.Series(["" if dtype == TEXT else None], dtype=dtype)
            return pd.Series(nothing.array.repeat(len(self.lines)), self.lines)
        codes, distinct = self._cells(column).factorize()
        texts = list(map(str, distinct.tolist()))
        blank = np.array(list(map(skip, texts)), dtype=np.bool_)
        found = [None if empty else read(text) for text, empty in zip(texts, blank, strict=True)]
        unread = np.array([value is None for value in found], dtype=bool) & ~blank
        if required:
            self.reject(pd.Series(blank[codes]), f"{self._heading(column)} is missing", about=column)
        self.reject(pd.Series(unread[codes]), fault, column)
        if dtype == TEXT:
            found = [value or "" for value in found]
        return pd.Series(pd.Series(found, dtype=dtype).array.take(codes), self.lines)

    def text(self, column: str, required: bool = False) -> "pd.Series[str]":
        return self.parse(column, tidy, TEXT, f"is longer than {MAX_TEXT_LENGTH} characters", required)

    def flags(self, column: str) -> "pd.Series[bool]":
        return self.parse(column, lambda text: FLAGS.get(text.lower()), FLAG, "is neither yes nor no")

    def numbers(
        self,
        column: str,
        required: bool = False,
        low: float = -math.inf,
        high: float = math.inf,
        skip: Callable[[str], bool] = is_blank,
        whole: bool = False,
    ) -> "pd.Series[float]":
        """Read numbers. What 1,200 means is settled by the range and `whole`, then the column, then the file."""
        choices = {}
        for text in self._cells(column).unique().tolist():
            readings = number_readings(text)
            choices[text] = (
                readings
                if text.isdigit()
                else {mark: n for mark, n in readings.items() if low <= n <= high and not (whole and n % 1)}
                or readings
            )
        column_mark = decimal_mark(choices.values())

        def read(text: str) -> float | None:
            if len(set(choices[text].values())) < 2:
                return next(iter(choices[text].values()), None)
            if mark := column_mark or self._decimal_mark:
                return choices[text][mark]
            small, large = sorted(choices[text].values())
            raise InputError(
                f"{self._locate(column, text)} could be {small:g} or {large:g}: "
                "write numbers without thousands separators, and decimals to other than three places"
            )

        numbers = self.parse(column, read, NUMBER, "is not a number", required, skip)
        self.reject(numbers < low, f"is impossible: the least is {low:,.10g}", column)
        self.reject(numbers > high, f"is impossible: the most is {high:,.10g}", column)
        return numbers

    def percents(self, *columns: str, required: bool = False) -> pd.DataFrame:
        """Read shares from 0 to 100. If no sound row has more than 1, the file holds fractions, which are scaled."""
        texts = {text for column in columns for text in self._cells(column).unique().tolist()}
        tiny = set(filter(is_under_one, texts))
        shares = pd.DataFrame(index=self.lines)
        for column in columns:
            shares[column] = self.numbers(column, False, 0, 100, lambda text: text in tiny or is_blank(text))
            # A blank is a candidate who was not offered, which a failed formula does not show.
            if column != "other" and "#n/a" in map(str.lower, texts):
                self.reject(self._cells(column).str.lower() == "#n/a", "is a spreadsheet's error", column)
            if required:
                missing = shares[column].isna() & ~self._cells(column).isin(tiny)
                self.reject(missing, f"{self._heading(column)} is missing", about=column)
        if not any("%" in text for text in texts - tiny) and 0 < shares[self.sound].max().max() <= 1:
            self.notes.append("shares are fractions, and were multiplied by 100")
            shares = (100 * shares).round(10)
        return shares.assign(
            **{name: shares[name].mask(self._cells(name).isin(tiny), UNDER_ONE) for name in columns}
        )

    def dates(self, column: str, required: bool = False) -> "pd.Series[pd.Timestamp]":
        fault = "is not a date: write it like 2020-10-31"
        return self.parse(column, self._in_order(column, read_date), DAY, fault, required)

    def instants(self, column: str, required: bool = False) -> "pd.Series[pd.Timestamp]":
        fault = "is not a date and time: write it like 2020-10-31 06:00 ET"
        read = partial(read_instant, desk_zone=self.options.zone)
        return self.parse(column, self._in_order(column, read), DAY, fault, required, is_empty)

    def _locate(self, column: str, text: str) -> str:
        return f"line {(self._cells(column) == text).idxmax()}: {self._heading(column)} {text[:60]!r}"

    @cached_property
    def _texts(self) -> set[str]:
        """Every distinct cell that starts like a number or a date."""
        cells = self.table.cells
        return {
            text
            for column in cells
            for text in cells[column].unique().tolist()
            if text.lstrip("-")[:1].isdigit()
        }

    @cached_property
    def _decimal_mark(self) -> str | None:
        # Where the comma marks decimals, spreadsheets separate cells with something else.
        usual = "." if self.table.separator in ("", ",") else None
        return decimal_mark(map(number_readings, self._texts)) or usual

    def _in_order(
        self, column: str, read: Callable[[str, bool], date | None]
    ) -> Callable[[str], date | None]:
        def read_in_order(text: str) -> date | None:
            if not depends_on_order(text):
                return read(text, False)
            if self._day_first is None:
                raise InputError(
                    f"{self._locate(column, text)}: the file does not show whether the day or the month "
                    "comes first: say which, or write dates like 2020-10-31",
                    field="day_first",
                    hint="give --day-first or --month-first",
                )
            return read(text, self._day_first)

        return read_in_order

    @cached_property
    def _day_first(self) -> bool | None:
        mapped = self.options.mapping.file.day_first if self.options.mapping else None
        if stated := [each for each in (self.options.day_first, mapped) if each is not None]:
            return stated[0]
        if (shown := order_shown(self._texts)) is not None or self.table.layout.month_first:
            return bool(shown)
        if fits_only_month_first(
            zip(self._cells("start_date"), self._cells("end_date"), strict=True), self.window
        ):
            self.notes.append("dates are read month first, since the fieldwork fits only that way")
            return False
        return None


def tidy(text: str) -> str | None:
    """Return printable text with single spaces, or None if it is too long."""
    printable = "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", text).split())))
    return printable if len(printable) <= MAX_TEXT_LENGTH else None
