"""Bytes become text, whatever the table looks like, and a file past a limit is refused unread."""

import json

import pytest

from ballotcast.errors import InputError, LimitError
from ballotcast.sources import limits, sheets, table
from ballotcast.sources.sheets import open_sheets, read_text
from tests.poll_files import as_csv, as_xlsx, grid, poll, read_bytes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name\rJosé",
        "\u2013;\u2013;\u00b13%;\u2020\n" * 50,
        'a,b\n<meta charset="koi8-r">,Ñ\n',
        "a,b\n" * 100_000 + "Oct 1\u20133,O\u2019Name\n",
    ],
    ids=["last byte", "no prose", "markup in a cell", "late in a large file"],
)
def test_text_is_read_as_it_was_written(text, encoding):
    content = ("\ufeff" * (encoding == "utf-16-be") + text).encode(encoding)
    assert [cells for _, cells in open_sheets(content)[-1].rows()] == [[line] for line in text.splitlines()]


def test_bytes_in_none_of_the_encodings_are_refused_and_not_guessed_at():
    with pytest.raises(InputError, match="save it as CSV"):
        open_sheets("name\nMüller\n".encode("cp437"))


POLLS = [poll(pollster=f"Pollster {number}") for number in range(3)]
FILES = {
    "csv": as_csv(grid(*POLLS)),
    "semicolons": as_csv(grid(*POLLS), ";", "\r"),
    "a cell of many lines": as_csv(grid(poll(pollster="Pollster\n\n\n\nA"), *POLLS[1:])),
    "xlsx": as_xlsx(grid(*POLLS)),
    "json": json.dumps(POLLS).encode(),
}


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize(("limit", "size", "unit"), [("MAX_ROWS", 3, "rows"), ("MAX_CELLS", 24, "cells")])
def test_the_limit_that_is_passed_is_named_before_any_cell_is_kept(monkeypatch, form, limit, size, unit):
    monkeypatch.setattr(limits, limit, size)
    assert len(read_bytes(FILES[form]).rows) == 3
    monkeypatch.setattr(limits, limit, size - 1)
    monkeypatch.delattr(table, "_Tidied")
    with pytest.raises(LimitError, match=f"more than {size - 1} {unit}"):
        read_bytes(FILES[form])


@pytest.mark.parametrize("content", [b"a;" * 1001, b"a;" * 600_000, as_xlsx([["a"] * 1001])], ids=range(3))
def test_too_many_columns_are_named_whatever_the_separator(content):
    with pytest.raises(LimitError, match="1,000 columns"):
        read_bytes(content)


def test_a_workbooks_last_cell_is_found_wherever_a_piece_ends(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PACKED_CELLS", 31)
    for size in range(5, 60, 7):
        monkeypatch.setattr(sheets, "_PIECE", size)
        with pytest.raises(LimitError, match="31 cells"):
            open_sheets(FILES["xlsx"])


def test_an_empty_file_is_read_without_a_word_in_the_log(caplog):
    assert (read_text(b""), read_text(b"\xef\xbb\xbf"), caplog.text) == ("", "", "")
