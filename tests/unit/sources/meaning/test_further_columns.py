"""A further column that changes a row's meaning rejects the row, and a harmless one changes nothing.

All figures are made up.
"""

import pandas as pd
import pytest

from ballotcast.errors import InputError
from ballotcast.sources.mapping import MappingNeededError
from tests.input_files import ROWS, read_rows

POLL_KINDS = "polls approval"
MEANS_ANOTHER_THING = [
    ("polls approval experts results ratings nominations", "office", "Senate"),
    ("polls experts results", "x", "U.S. Senate"),
    ("polls experts", "Race", "OH-Sen"),
    ("polls", "Contest", "Ohio Governor (2026)"),
    ("polls", "description", "Ohio Senate: Alder vs. Rowan"),
    ("polls", "type", "Generic ballot"),
    ("polls", "office_id", "S"),
    ("polls", "model", "Senate"),
    ("polls", "question", "sen_2way"),
    ("polls", "race", "OH-09"),
    ("polls", "poll_type", "Gov-G"),
    ("polls", "Notes", "Senate race; 600 interviews"),
    ("polls", "question", "For whom would you vote in the election for U.S. Senate?"),
    ("polls results", "Election type", "Democratic primary"),
    ("polls experts nominations", "Election", "2024"),
    ("polls", "election_date", "2026-11-03"),
    ("polls", "asked", "2024 President"),
    ("polls", "measure", "Favorability"),
    (POLL_KINDS, "Group", "Night owls"),
    (POLL_KINDS, "crosstab", "Independents"),
    (POLL_KINDS, "Party ID", "Ind"),
    (POLL_KINDS, "affiliation", "Republicans"),
    ("polls experts results", "Position", "Mayor"),
    (POLL_KINDS, "filter", "Republicans only"),
    (POLL_KINDS, "comment", "Among Black voters"),
    (POLL_KINDS, "v7", "18-29"),
    (POLL_KINDS, "", "Women"),
    (POLL_KINDS, "kind", "Polling average"),
    (POLL_KINDS, "notes", "Embargoed until Monday"),
    ("approval", "Issue", "Tariffs"),
    ("approval", "issue", "elections"),
    ("approval", "question", "Iran"),
    ("approval", "question", "Do you approve of the job that Trump is doing on guns?"),
    ("polls", "question", "Second choice"),
    ("polls approval results", "Notes", "Wyoming only"),
    ("approval", "label", "Handling of the economy"),
    ("approval", "question", "Do you approve of the way Congress is handling its job?"),
    ("approval", "Subject", "Supreme Court"),
    ("approval", "person", "Candidate B"),
    ("polls approval results economy demography experts trends", "County", "Franklin"),
    ("polls approval results economy demography experts trends", "where", "Michigan"),
    ("polls approval results experts", "CD", "9"),
    ("polls approval", "Region", "Lake shore"),
    ("results demography", "GEOID", "39049"),
    ("results", "mode", "ABSENTEE"),
    ("results", "status", "Projected"),
    ("results economy demography", "sex", "Female"),
    ("economy", "units", "Percent Change from Year Ago"),
    ("economy", "adjustment", "Not Seasonally Adjusted"),
    ("economy", "type", "Forecast"),
    ("demography", "scale", "Thousands"),
    ("demography", "year", "1980"),
    ("ratings", "Direction", "R"),
    (" ".join(ROWS), "status", "Retracted"),
    (" ".join(ROWS), "include", "no"),
    (" ".join(ROWS), "exclude", "x"),
]
NEEDS_A_MAPPING = [
    ("polls", "is_primary", "TRUE"),
    ("polls", "Opponent", "Alder"),
    ("nominations", "contract", "Iowa caucus"),
    ("polls approval results demography", "x", "Franklin County"),
    ("economy", "estimate", "third"),
    ("economy", "industry", "Manufacturing"),
    ("trends", "gprop", "youtube"),
    ("nominations", "market", "Who will win the presidency?"),
    ("nominations", "contest", "Iowa"),
    (" ".join(ROWS), "flavour", "mild"),
    (POLL_KINDS, "party", "D"),
    (POLL_KINDS, "x", "WY"),
    (POLL_KINDS, "x", "District 1"),
    (POLL_KINDS, "flagged", "1"),
    ("approval", "x", "Elections"),
    ("approval", "who", "Pollster B"),
    ("economy", "first out", "2028-05-09"),
]
HARMLESS = {
    "Notes": "Weighted by age, gender and race; also asked about the Senate",
    "Margin of error": "\u00b1 3.5%",
    "Methodology": "Live phone / Text",
    "Source link": "https://example.org/senate-and-president",
    "Entered by": "MS",
    "Checked": "OK",
    "Retrieved": "2028-05-05",
    "Status": "Final",
    "Winner": "Republican",
    "Spread": "R +3",
    "Electoral votes": "17",
    "Region": "Midwest",
    "FIPS": "39",
    "Country": "United States",
    "District": "Statewide",
    "Group": "All",
    "Race": "President",
    "Seat": "POTUS",
    "Audience": "General public",
    "Comment": "Oversample of Black voters",
    "Include": "yes",
    "Retracted": "no",
    "Row": "1",
}


@pytest.mark.parametrize(
    ("kind", "heading", "cell"),
    [(kind, heading, cell) for kinds, heading, cell in MEANS_ANOTHER_THING for kind in kinds.split()],
)
def test_a_row_that_means_something_else_is_rejected_by_its_cell(kind, heading, cell):
    reading = read_rows(kind, ROWS[kind] | {heading: cell})
    assert reading.rows.empty
    (rejection,) = reading.rejected
    assert kind == "nominations" or cell in rejection.reason or cell[:50] in rejection.reason


@pytest.mark.parametrize(
    ("kind", "heading", "cell"),
    [(kind, heading, cell) for kinds, heading, cell in NEEDS_A_MAPPING for kind in kinds.split()],
)
def test_an_unknown_label_is_for_the_desk_to_judge(kind, heading, cell):
    with pytest.raises(MappingNeededError, match=heading):
        read_rows(kind, ROWS[kind] | {heading: cell})


@pytest.mark.parametrize("kind", ROWS)
def test_harmless_columns_change_nothing(kind):
    extra = {
        heading: cell for heading, cell in HARMLESS.items() if (kind, heading) != ("nominations", "Region")
    }
    if kind in ("economy", "demography", "trends"):
        del extra["Race"]
    clean, reading = read_rows(kind, ROWS[kind]), read_rows(kind, ROWS[kind] | extra)
    assert (len(clean.rows), reading.rejected) == (1, ())
    pd.testing.assert_frame_equal(
        *(each.rows.drop(columns="url", errors="ignore") for each in (clean, reading))
    )


@pytest.mark.parametrize("kind", ROWS)
def test_figures_that_are_not_read_are_named_in_a_note(kind):
    assert "'budget'" in read_rows(kind, ROWS[kind] | {"budget": 5000}).notes[0]


@pytest.mark.parametrize("kind", ROWS)
def test_an_unread_embargo_refuses_the_file(kind):
    with pytest.raises(InputError, match="embargo"):
        read_rows(kind, ROWS[kind] | {"Embargo (Pacific)": "2028-05-05 06:00"})


@pytest.mark.parametrize("kind", POLL_KINDS.split())
def test_a_smaller_row_that_is_far_from_its_poll_is_a_subsample(kind):
    first, second = list(ROWS[kind])[-2:]
    part = ROWS[kind] | {"sample_size": 200}
    unlabelled = read_rows(kind, part | {first: 70, second: 20}, ROWS[kind])
    assert unlabelled.rows["line"].tolist() == [3]


def test_a_heading_on_a_row_of_its_own_holds_for_the_rows_below():
    poll = ROWS["polls"]
    reading = read_rows("polls", poll, {"pollster": "SENATE"}, poll | {"pollster": "Pollster B"})
    assert reading.rows["line"].tolist() == [2]


@pytest.mark.parametrize(
    ("columns", "unit"),
    [
        ({"state": "Nebraska", "District": "2nd"}, "NE-2"),
        ({"state": "NE", "Congressional district": "CD-02"}, "NE-2"),
        ({"state": "ME", "seat_name": "Second District"}, "ME-2"),
        ({"state": "ME", "district": "At-large"}, "ME"),
        ({"state": "ME-2", "seat_number": 0, "State name": "Maine"}, "ME-2"),
        ({"state": "NE", "geography": "NE-02"}, "NE-2"),
    ],
)
@pytest.mark.parametrize("kind", POLL_KINDS.split())
def test_a_second_column_narrows_the_place(kind, columns, unit):
    assert read_rows(kind, ROWS[kind] | columns).rows["unit"].tolist() == [unit]


@pytest.mark.parametrize("place", ["South", "Canada", "Swing states"])
def test_a_place_that_is_no_unit_is_never_the_nation(place):
    assert read_rows("approval", ROWS["approval"] | {"state": "", "Area": place}).rows.empty
