"""JSON is seen as tables. All figures are made up."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ballotcast.errors import InputError, LimitError
from ballotcast.sources.sheets import open_sheets


def tables(document, rows=""):
    content = document if isinstance(document, bytes) else json.dumps(document).encode()
    return {sheet.name: [cells for _, cells in sheet.rows()] for sheet in open_sheets(content, rows)}


def test_records_carry_their_ancestors_fields_and_none_vanishes():
    answers = [{"id": "a", "pct": 47.5}, {"id": "b", "pct": None, "won": True}]
    polls = [
        {"id": 1, "by": ["A", "B"], "size": {"lv": 900}, "answers": answers},
        {"id": 2, "answers": []},
        {"id": 3},
    ]
    found = tables({"total": 3, "polls": polls})
    assert list(found) == ["polls", "polls.answers"]
    assert found["polls.answers"] == [
        ["total", "polls.id", "by", "size.lv", "answers.id", "pct", "won"],
        ["3", "1", "A, B", "900", "a", "47.5", ""],
        ["3", "1", "A, B", "900", "b", "", "true"],
        ["3", "2", "", "", "", "", ""],
        ["3", "3", "", "", "", "", ""],
    ]
    assert list(tables({"polls": polls[:2]})) == ["polls.answers", "polls"]
    assert tables({"total": 0, "polls": []}, "polls.answers") == {"polls.answers": [["total"]]}


@pytest.mark.parametrize(
    ("document", "path", "rows"),
    [
        ([{"a": 1}, {"b": 2}], ".", [["a", "b"], ["1", ""], ["", "2"]]),
        (b'{"a": 1.50}\r\n{"a": NaN}\n', ".", [["a"], ["1.50"], [""]]),
        ('[{"a": "\u00e9\\u0000\\ud800"}]'.encode("utf-16"), ".", [["a"], ["\u00e9"]]),
        ({"values": [["a", "b"], [1, None]]}, "values", [["a", "b"], ["1", ""]]),
        ({"at": "9", "GA": {"dem": 1}}, "*", [["at", "key", "dem"], ["9", "GA", "1"]]),
        (
            {"v1.0": {"Ohio": [{"n": 1}], "Iowa": [{"n": 2}]}},
            '"v1.0".*',
            [["key", "n"], ["Ohio", "1"], ["Iowa", "2"]],
        ),
        ({"meta": {"v": 1}, "data": {"races": [{"n": 2}]}}, "data.races", [["meta.v", "n"], ["1", "2"]]),
    ],
)
def test_each_shape_of_records_is_found_and_can_be_asked_for(document, path, rows):
    assert tables(document) == tables(document, path) == {path: rows}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"polls": [\n{"a": 1},\n{"a" 2}]}', "JSON is broken.*line 3 column 6"),
        (b'[{"a": 1}, {"a', "JSON is broken.*line 1"),
        (b"[{'a': 1}]", "JSON is broken"),
        (b'<?xml version="1.0"?>\n<Results/>', "XML, which is not read"),
        ('<?xml version="1.0"?>\n<Results/>'.encode("utf-16"), "XML, which is not read"),
        (b'<Results a="1">\n<Contest/></Results>', "XML, which is not read"),
        (b'<?xml version="1.0"?>\n<!DOCTYPE html><html/>', "web page"),
        (b"<!-- moved -->\n<html>", "web page"),
    ],
)
def test_what_is_not_read_is_called_by_its_name(content, message):
    with pytest.raises(InputError, match=message):
        open_sheets(content)


@pytest.mark.parametrize("first", ["[Poll]", "[1]", "{id}", "[[Pollster]]", "[Source: A] polls", "[]", "<1%"])
def test_a_first_cell_in_brackets_is_still_csv(first):
    sheet = open_sheets(f"{first},b\n1,2\n".encode())[0]
    assert (sheet.is_json, next(sheet.rows())) == (False, (1, [first, "b"]))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (b'{"a":' * 40 + b"1" + b"}" * 40, "30 levels"),
        (b'{"a":' * 100_000, "30 levels"),
        (b"[" * 100_000, "30 levels"),
        ({"note": "x" * 500_000, "rows": [{"a": 1}] * 1000}, "400,000,000 characters"),
        ([{f"c{n}": 1} for n in range(1001)], "1,000 columns"),
    ],
    ids=range(5),
)
def test_json_that_would_grow_hugely_is_refused(document, message):
    with pytest.raises(LimitError, match=message):
        tables(document)


KEYS = st.sampled_from(["a", "b", "GA", "1", "key", "*", "a.b", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9),
    lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(document=st.dictionaries(KEYS, VALUES, min_size=1), rows=st.sampled_from(["", "a", "*", "a.*.b", '"']))
def test_any_json_gives_rows_of_text(document, rows):
    with suppress(InputError):
        assert all(
            isinstance(cell, str)
            for table in tables(document, rows).values()
            for row in table
            for cell in row
        )
