"""Two rows with one key never settle by their order, in any kind of input. All figures are made up."""

import pandas as pd
import pytest

from tests.input_files import ROWS, read_lines, read_rows


def with_another_figure(kind):
    name, value = list(ROWS[kind].items())[-1]
    return ROWS[kind] | {name: "Safe D" if kind == "experts" else value - 12 if value > 20 else value + 1}


@pytest.mark.parametrize("kind", ROWS)
def test_rows_that_contradict_each_other_are_both_rejected(kind):
    rows = [ROWS[kind], with_another_figure(kind)]
    for ordered in (rows, rows[::-1]):
        reading = read_rows(kind, *ordered)
        assert reading.rows.empty
        assert [(each.line, each.routine) for each in reading.rejected] == [(2, False), (3, False)]


@pytest.mark.parametrize("kind", ROWS)
def test_a_repeated_row_counts_once(kind):
    reading = read_rows(kind, ROWS[kind], ROWS[kind])
    pd.testing.assert_frame_equal(reading.rows, read_rows(kind, ROWS[kind]).rows)
    assert [(each.line, each.routine) for each in reading.rejected] == [(3, True)]


def test_the_reason_names_the_other_line():
    rows = ROWS["nominations"], with_another_figure("nominations")
    assert "line 3" in read_rows("nominations", *rows).rejected[0].reason


def test_two_closes_for_one_day_are_not_averaged():
    closes = [f"{day:%Y-%m-%d},6000" for day in pd.bdate_range("2028-03-01", "2028-03-31")]
    assert read_lines("economy", "DATE,SP500", *closes, "2028-03-15,9000").rows["value"].tolist() == [6000]


@pytest.mark.parametrize("apart", [{"poll_id": 2}, {"sponsor": "Newspaper B"}, {"sample_size": 800}])
def test_two_approval_polls_by_one_firm_on_the_same_dates_are_both_kept(apart):
    first = ROWS["approval"] | ({"poll_id": 1} if "poll_id" in apart else {})
    rows = [first, first | {"approve": 46} | apart]
    kept = [
        read_rows("approval", *each).rows.set_index("poll_id")["approve"].to_dict()
        for each in (rows, rows[::-1])
    ]
    assert kept[0] == kept[1]
    assert sorted(kept[0].values()) == [44, 46]
