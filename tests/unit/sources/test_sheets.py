"""Bytes become text, whatever the table looks like."""

import pytest

from ballotcast.errors import InputError
from ballotcast.sources.sheets import open_sheets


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
