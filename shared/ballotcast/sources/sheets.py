"""A file's bytes as numbered rows of text, whether it is CSV, TSV, JSON or an xlsx workbook."""

import csv
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, repeat
from zipfile import BadZipFile, ZipFile

from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from ballotcast.errors import InputError, LimitError
from ballotcast.sources import limits
from ballotcast.sources.json_rows import STARTS_AS_JSON, Rows, decode_json, json_tables

ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
"""For a file with no byte order mark. The last fits any bytes, so it shows that the others did not."""
SEPARATORS = ",;\t|"

_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.{0,999}?-->\s*)?"
    rb"<(!doctype html|html|head|body|meta|script|title|div)\b",
    re.I | re.S,
)
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe)?\s*<\0?([?!]|[\w:.-]+(\s+[\w:.-]+=[^>]*)?>\s*<)")
_UNREADABLE = (BadZipFile, CalamineError, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)
_LONG_LINE = 1_000_000
_PIECE = 8_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'][^<>]*(?<!/)>""")


@dataclass(frozen=True)
class Sheet:
    """One way to see a file: a worksheet, the records at a path in JSON, or the text cut at one separator."""

    name: str
    separator: str
    """Empty for a worksheet, and for JSON."""
    rows: Callable[[], Rows]
    is_json: bool = False
    lines: int = 0
    """There are as many rows, unless a quoted cell runs over several lines."""
    has_quotes: bool = False

    def check_size(self, header_line: int, width: int) -> None:
        """Refuse a table with too many rows or cells, before it is read. JSON checks its own."""
        most = header_line + min(limits.MAX_ROWS, limits.MAX_CELLS // width)
        if self.lines > most:
            height = sum(1 for _ in islice(self.rows(), most + 1)) if self.has_quotes else self.lines
            limits.check_shape(height - header_line, width)

    @property
    def is_worksheet(self) -> bool:
        return not (self.separator or self.is_json)


def check_is_data(content: bytes) -> None:
    if len(content) > limits.MAX_FILE_BYTES:
        raise LimitError(f"the file is larger than {limits.MAX_FILE_BYTES // 10**6} MB: split it")
    if _WEB_PAGE.match(content):
        raise InputError("this is a web page, not data: check the address, or download the file itself")
    if _XML.match(content):
        raise InputError("this is XML, which is not read: ask the source for CSV, xlsx or JSON")


def read_text(content: bytes) -> str:
    check_is_data(content)
    if not content.strip(b"\xef\xbb\xbf\xff\xfe"):  # the library would log an empty file as undecodable
        return ""
    decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
    if decoded.original_encoding == ENCODINGS[-1] or "\0" in (text := decoded.unicode_markup or ""):
        raise InputError("the file is neither text nor a workbook: save it as CSV (UTF-8) or xlsx")
    return text


def open_sheets(content: bytes, rows: str = "") -> list[Sheet]:
    """List the ways to see a file. In JSON, `rows` is the path of the one that is wanted."""
    if content.startswith(b"PK\x03\x04"):
        return _worksheets(content)
    text = read_text(content)
    if STARTS_AS_JSON.match(text):
        return [Sheet(path, "", each, True) for path, each in json_tables(decode_json(text), rows).items()]
    utf8 = text.encode()
    lines = utf8.count(b"\n") + utf8.count(b"\r") - utf8.count(b"\r\n") + (not text.endswith(("\n", "\r")))
    return [
        Sheet("", mark, partial(_text_rows, utf8, mark), False, lines, '"' in text) for mark in SEPARATORS
    ]


def _text_rows(utf8: bytes, separator: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="")
    reader = csv.reader(map(_checked, lines, repeat(separator)), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_a_row(cells, separator):
                raise InputError(
                    f"line {line} opens a quotation mark that it never closes: remove or close it"
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not CSV ({error}): look for a stray quotation mark") from error


def _checked(line: str, separator: str) -> str:
    """A line that no sound table has is refused before it is cut into millions of cells."""
    if len(line) > _LONG_LINE:
        limits.check_shape(1, line.count(separator))
    return line.lstrip("\ufeff")


def _swallowed_a_row(cells: list[str], separator: str) -> bool:
    """A note may run over several lines, but those lines do not have a table's worth of separators."""
    later_lines = (line for cell in cells for line in cell.splitlines()[1:])
    return any(line.count(separator) >= max(len(cells) - 1, 2) for line in later_lines)


def _worksheets(content: bytes) -> list[Sheet]:
    check_is_data(content)
    try:
        _check_unpacked_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        return [
            Sheet(each.name, "", partial(_worksheet_rows, each), lines=(each.end or (0,))[0] + 1)
            for each in sheets
        ]
    except _UNREADABLE as error:
        raise InputError("the file is not a readable xlsx workbook: save it again as xlsx or CSV") from error


def _check_unpacked_size(content: bytes) -> None:
    """A small workbook can unpack hugely, and one far cell makes the reader fill the rectangle up to it."""
    with ZipFile(io.BytesIO(content)) as package:
        package.getinfo("xl/workbook.xml")
        size = sum(part.file_size for part in package.infolist())
        limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", "save it as CSV")
        # The end of each piece is enough to show nearly any excess, and is far less to search.
        for skipped in (0.99, 0):
            cells = 0
            for part in package.infolist():
                columns, height, piece = set(), 0, b""
                with package.open(part) as xml:
                    while more := xml.read(_PIECE):
                        piece = piece[max(piece.rfind(b"<"), 0) :] + more
                        for column, row in _FILLED_CELL.findall(piece, int(skipped * len(piece))):
                            columns.add(column)
                            height = max(height, int(row))
                limits.check_shape(height - limits.MAX_TITLE_ROWS - 1, 1)
                limits.check_shape(1, len(columns))
                cells += height * max(map(_column_number, columns), default=0)
                advice = "clear far-off cells, or save it as CSV"
                limits.check_limit(cells, limits.MAX_PACKED_CELLS, "cells, the most for a workbook", advice)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:9].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _worksheet_rows(sheet: CalamineSheet) -> Rows:
    """Neither #REF! nor the lower part of a merged cell may be blank, which for a state is the nation."""
    if sheet.end is None:
        return
    merges: dict[int, dict[int, int]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        merges.setdefault(top, {})[column] = bottom
    carried: dict[int, tuple[int, str]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row, cells in enumerate(rows):
        # Spreadsheets hold 15 significant digits. Beyond them lies only binary rounding.
        texts = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]
        left = sheet.end[1] + 1 - len(texts)
        for column, bottom in merges.get(row, {}).items():
            if 0 <= column - left < len(texts):
                carried[column - left] = bottom, texts[column - left]
        for place, (bottom, text) in carried.items():
            if row <= bottom:
                texts[place] = text
        yield row + 1, texts
