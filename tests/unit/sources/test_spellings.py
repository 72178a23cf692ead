"""Cells and headings as desks write them give what the plain ones give. Every figure is made up."""

import pandas as pd
import pytest

from tests.input_files import ROWS, read_rows

NAMED = {"dem_candidate": "Alder", "rep_candidate": "Rowan"}


@pytest.mark.parametrize(
    ("kind", "written", "plain"),
    [
        ("polls", {"other": "~2", "dem": "44^a"}, {"other": 2}),
        ("polls", {"other": "trace"}, {"other": 0.5}),
        ("polls", {"population": None, "Screen": "RV"}, {}),
        ("polls", {"start_date": None, "Date started": "2028-05-01"}, {}),
        ("polls", {"matchup": "Rowan [R] - Alder [D]"}, NAMED),
        ("polls", {"matchup": "Alder-D vs Rowan-R"}, NAMED),
        ("polls", {"matchup": "Democrat Alder versus Republican Rowan"}, NAMED),
        ("polls", {"Democrat name": "Alder", "Republican name": "Rowan"}, NAMED),
        ("approval", {"start_date": None, "end_date": "May 1-3, 2028"}, {}),
        ("approval", {"start_date": None, "end_date": None, "Period": "2028-05-01/2028-05-03"}, {}),
        ("polls", {"Dem +": 4}, {}),
        ("demography", {"black": "<1%"}, {}),
        ("results", {"dem": None, "rep": None, "Biden": 9, "Harris votes": 44, "Donald Trump": 54}, {}),
        ("economy", {"value": "5.0(P)"}, {}),
        ("experts", {"rating": "R Lean"}, {}),
        ("ratings", {"grade": "B+ (provisional)"}, {"grade": "B+"}),
    ],
)
def test_another_spelling_gives_the_same_row(kind, written, plain):
    row = {heading: cell for heading, cell in (ROWS[kind] | written).items() if cell is not None}
    found, wanted = read_rows(kind, row).rows, read_rows(kind, ROWS[kind] | plain).rows
    assert len(found) == 1
    pd.testing.assert_frame_equal(found, wanted)


def test_two_polls_that_differ_only_in_their_shares_are_both_rejected():
    reading = read_rows("polls", ROWS["polls"], ROWS["polls"] | {"dem": 45})
    assert [(each.line, each.routine) for each in reading.rejected] == [(2, False), (3, False)]
