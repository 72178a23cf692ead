"""A mapping's TOML."""

import pytest

from ballotcast.errors import InputError
from ballotcast.sources.mapping import read_mapping, write_mapping


def test_a_mapping_reads_back_as_it_was_written_with_every_value_as_text():
    mapping = read_mapping(
        b'\xef\xbb\xbf[columns]\n"House.Effect" = "ignore"\n"a \\"b\\"" = "dem"\n'
        b"[constants]\nyear = 2028\nreleased = 2028-03-01\n[labels]\nwave = 3\n[file]\nday_first = true"
    )
    assert mapping.constants == {"year": "2028", "released": "2028-03-01"}
    assert (mapping.labels, mapping.file.day_first) == ({"wave": ["3"]}, True)
    assert read_mapping(write_mapping(mapping)) == mapping


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[columns]\nField dates = 'dates'", "line 2"),
        ("[column]\na = 'dem'", "unknown field `column`"),
        ("[columns]\nstart.date = 'start_date'", "Expected `str`"),
        ("", "names no column"),
        (b"\xff\xfe[", "UTF-8"),
    ],
)
def test_a_slip_in_a_mapping_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_mapping(text)
