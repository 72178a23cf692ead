"""Tables laid out as their publishers lay them out. All figures are made up."""

import pandas as pd
import pytest

from ballotcast.errors import InputError
from ballotcast.fundamentals.economy import latest_series
from tests.input_files import ROWS, read_lines, read_rows

SURVEY = {name: value for name, value in ROWS["polls"].items() if name not in ("dem", "rep")}


def figures(reading, *columns):
    return reading.rows[list(columns)].astype(str).to_numpy().tolist()


def test_an_encyclopedias_table_of_polls():
    reading = read_lines(
        "polls",
        "Poll source\tState\tDate(s) administered\tSample size[b]\tMargin of error\t"
        '"Donald Trump\nRepublican"\t"Kamala Harris\nDemocratic"\tOther / Undecided',
        "Pollster A (R)[41][C]\tOhio\tOctober 30 \u2013 November 2, 2024\t1,200 (LV)\t\u00b1 3.0%\t51%[c]\t45%\t4%[d]",
        "Pollster B\u2020\tOhio\tDecember 28 \u2013 January 3, 2024\t\u2013 (RV)\t\u2013\t50%\t40%*\t10%",
        year=2024,
    )
    assert figures(reading, "pollster", "start_date", "population", "dem", "rep", "partisan") == [
        ["Pollster A (R)", "2024-10-30", "lv", "45.0", "51.0", "rep"],
        ["Pollster B", "2023-12-28", "rv", "40.0", "50.0", ""],
    ]


@pytest.mark.parametrize(
    "name",
    [
        "RCP Average",
        "Final Results",
        "2024 Result",
        "Election results",
        "Actual",
        "Poll of Polls",
        "Exit poll",
    ],
)
@pytest.mark.parametrize("kind", ["polls", "approval"])
def test_a_result_or_an_average_is_no_poll(kind, name):
    assert "not a poll" in read_rows(kind, ROWS[kind] | {"pollster": name}).rejected[0].reason


@pytest.mark.parametrize("name", ["Results Research", "Election Insights", "Total Opinion"])
def test_a_pollster_may_have_such_a_word_in_its_name(name):
    assert not read_rows("polls", ROWS["polls"] | {"pollster": name}).rejected


@pytest.mark.parametrize("name", ["Pollster A (Senate)", "Pollster A - Women", "Pollster A (Republicans)"])
def test_a_remark_after_the_pollsters_name_is_judged_too(name):
    assert "remark" in read_rows("polls", ROWS["polls"] | {"pollster": name}).rejected[0].reason


def test_wordier_headings_name_the_same_columns():
    headings = (
        "Polling firm name", "State polled", "Start of fieldwork", "Field date (end)", "Number of interviews",
        "Population sampled", "Democratic candidate %", "% Republican",
    )  # fmt: skip
    wordy = dict(zip(headings, ROWS["polls"].values(), strict=True))
    pd.testing.assert_frame_equal(read_rows("polls", wordy).rows, read_rows("polls", ROWS["polls"]).rows)


@pytest.mark.parametrize("mark", ["*", "#N/A", "\u2014", "n.a.", "?", "TBD"])
def test_a_mark_for_no_value_leaves_an_optional_cell_blank(mark):
    row = ROWS["polls"] | dict.fromkeys(("sample_size", "other", "released", "tracking", "sponsor"), mark)
    assert figures(read_rows("polls", row), "dem", "sponsored") == [["44.0", "False"]]
    assert read_rows("polls", row | {"dem": mark}).rejected[0].reason.startswith("dem ")


@pytest.mark.parametrize("size", ["n=900", "~900", "900 RV", "900*"])
def test_a_sample_size_may_be_dressed(size):
    assert read_rows("polls", ROWS["polls"] | {"sample_size": size}).rows["sample_size"].tolist() == [900]


@pytest.mark.parametrize(
    "columns",
    [
        {"Rowan (R)": 48, "Alder (D)": 44},
        {"Alder (D-MI) %": 44, "Rowan (GOP) %": 48},
        {"Alder, Democrat": 44, "Rowan - Republican": 48, "Lead (D)": -4},
        {"dem_alder": 44, "rep_rowan": 48, "dem_margin": -4},
        {"dem": 44, "rep": 48, "matchup": "Rowan (R) vs. Alder (D)"},
        {"dem": 44, "rep": 48, "matchup": "Alder (D-MI)/Rowan (R-OH)"},
        {"dem": 44, "rep": 48, "race": "President", "Ballot test": "Alder (Dem) v Rowan"},
        {"dem": 44, "rep": 48, "Democratic nominee": "Alder", "GOP nominee": "Rowan"},
    ],
)
def test_a_matchup_before_the_nominations_is_read_by_its_party_marks(columns):
    reading = read_rows("polls", SURVEY | columns)
    assert figures(reading, "dem_candidate", "dem", "rep_candidate", "rep") == [
        ["Alder", "44.0", "Rowan", "48.0"]
    ]


@pytest.mark.parametrize(
    ("heading", "form"),
    [("matchup", "{}/Rowan"), ("race", "{}-Rowan"), ("asked", "{} vs. Rowan")],
)
def test_matchups_whose_parties_are_not_shown_are_all_rejected(heading, form):
    rows = (
        ROWS["polls"] | {heading: form.format(name), "dem": dem}
        for name, dem in (("Alder", 44), ("Birch", 42))
    )
    reading = read_rows("polls", *rows)
    assert (len(reading.rows), len(reading.rejected)) == (0, 2)


@pytest.mark.parametrize(
    "dates", ["May 1-4, 2026", "5/1 - 5/4/26", "5/1-5/4, 2026", "5/1-4/2026", "2026-05-01/2026-05-04"]
)
def test_approval_takes_a_range_of_dates(dates):
    reading = read_rows("approval", {"Date": dates, "Sample": "1500 A", "Approve %": 41, "Disapprove %": 55})
    assert figures(reading, "start_date", "end_date", "population") == [["2026-05-01", "2026-05-04", "a"]]


@pytest.mark.parametrize(
    ("text", "rating"),
    [("Lean D (flip)", 2), ("Likely R[3]", -3), ("Lean (D)", 2), ("Toss-up*", 0), ("Safe R hold", -4),
     ("Lean R (from Likely R)", -2), ("Lean R (Toss-up)", None), ("Lean R/Toss-up", None)],
)  # fmt: skip
def test_a_note_after_a_rating_is_passed_over(text, rating):
    rows = read_rows("experts", ROWS["experts"] | {"rating": text}).rows
    assert rows["rating"].tolist() == ([] if rating is None else [rating])


ELECTION_LAB = (
    "year,state,state_po,office,candidate,party_detailed,writein,candidatevotes,totalvotes,party_simplified"
)


def lab_row(candidate, line, votes, party="OTHER", state="NEW YORK,NY"):
    return f'2020,{state},US PRESIDENT,"{candidate}",{line},FALSE,{votes},9000,{party}'


def test_a_row_for_each_candidate_adds_the_nominees_other_party_lines():
    reading = read_lines(
        "results",
        ELECTION_LAB,
        lab_row("CANDIDATE, C", "LIBERTARIAN", 100),
        lab_row("BIDEN, JOSEPH R. JR", "DEMOCRAT", 5000, "DEMOCRAT"),
        lab_row("BIDEN, JOSEPH R. JR", "WORKING FAMILIES", 400),
        lab_row("TRUMP, DONALD J.", "REPUBLICAN", 3000, "REPUBLICAN"),
        lab_row("TRUMP, DONALD J.", "REPUBLICAN", 3000, "REPUBLICAN"),
        lab_row("BIDEN, JOSEPH R. JR", "DEMOCRAT", 5000, "DEMOCRAT", "OHIO,OH"),
    )
    assert figures(reading, "unit", "dem", "rep", "line") == [["NY", "5400.0", "3000.0", "2"]]
    assert reading.continued == {3: 2, 4: 2, 5: 2}
    assert [each.line for each in reading.rejected] == [6, 7]


def test_rows_may_name_only_the_party_or_only_the_nominee():
    for heading, dem, rep in (
        ("party", "DEMOCRAT", "REPUBLICAN"),
        ("candidate", "Joe Biden", "TRUMP, DONALD J."),
    ):
        reading = read_lines(
            "results", f"year,state,{heading},votes", f"2020,VT,{dem},2400", f'2020,VT,"{rep}",1100'
        )
        assert figures(reading, "dem", "rep") == [["2400.0", "1100.0"]]


@pytest.mark.parametrize("votes", ["4OO", 4000])
def test_a_state_with_a_doubtful_line_is_never_stored_in_part(votes):
    lines = ("Biden,D,5000", f"Biden,{'D' if votes == 4000 else 'WFP'},{votes}", "Trump,R,3000")
    reading = read_lines(
        "results", "year,state,candidate,party,votes", *(f"2020,NY,{line}" for line in lines)
    )
    assert (len(reading.rows), len(reading.rejected)) == (0, 3)


def test_counties_are_refused_and_their_states_total_is_kept():
    lines = ("County A,4000,4200", "Total,9000,7000", "County B,5000,2800")
    reading = read_lines("results", "year,state,county,dem,rep", *(f"2024,DE,{line}" for line in lines))
    assert reading.rows["dem"].tolist() == [9000]
    assert ["counties" in each.reason for each in reading.rejected] == [True, True]


@pytest.mark.parametrize(
    "lines",
    [
        ["observation_date,GDPC1_20260430,GDPC1_20260528", "2025-10-01,200,200", "2026-01-01,202,204"],
        ["period_start_date,GDPC1,realtime_start_date,realtime_end_date", "2026-01-01,204,2026-05-28,",
         "2025-10-01,200,2026-01-29,", "2026-01-01,202,2026-04-30,2026-05-27"],
        ["date,GDPC1,first published", "2025-10-01,200,2026-01-29", "2026-01-01,202,2026-04-30",
         "2026-01-01,204,2026-05-28"],
    ],
)  # fmt: skip
def test_a_revision_changes_growth_from_its_own_day(lines):
    rows = read_lines("economy", *lines).rows
    for day, level in (("2026-05-27", 202), ("2026-05-28", 204)):
        assert latest_series(rows[rows["released"] <= day], "gdp").tolist() == [200, level]
    assert len(rows[~rows["carried"]]) == sum(line.count(",2") - line.count(",2026") for line in lines)


def test_dates_that_might_be_vintages_are_not_passed_over():
    with pytest.raises(InputError, match="'stamp'"):
        read_lines("economy", "date,UNRATE,stamp", "2026-01-01,4.4,2026-05-28")


def test_the_latest_year_of_demography_stands_in_any_order():
    lines = ["OH,2010,81", "OH,2020,76"]
    for ordered in (lines, lines[::-1]):
        assert read_lines("demography", "state,year,white", *ordered).rows["value"].tolist() == [76]


@pytest.mark.parametrize(
    ("title", "heading", "language"),
    [
        ("Categor\u00eda: Todas las categor\u00edas", "Regi\u00f3n", "Spanish"),
        ("", "Subregi\u00f3n", "Spanish"),
        ("Cat\u00e9gorie\u00a0: Toutes cat\u00e9gories", "R\u00e9gion", "French"),
        ("Kategorie: Alle Kategorien", "Region", "German"),
        ("Categoria: Todas as categorias", "Regi\u00e3o", "Portuguese"),
        ("\u30ab\u30c6\u30b4\u30ea: \u3059\u3079\u3066", "\u5730\u57df", "another language"),
        ("", "Region", "English"),
    ],
)
def test_an_export_of_searches_in_another_language_is_refused_by_name(title, heading, language):
    with pytest.raises(InputError, match=language):
        read_lines(
            "trends", title, "", f"{heading},msnbc: (1/7/28 - 3/10/28)", "Wyoming,100", "Kalifornien,50"
        )


@pytest.mark.parametrize("figures", [[42.14581, 42.24581], [42, 42, 43, 43, 42, 41]])
def test_a_models_line_is_refused_as_an_average(figures):
    lines = [f"2026-03-0{day},{figure},54" for day, figure in enumerate(figures, 1)]
    with pytest.raises(InputError, match="an average"):
        read_lines("approval", "end_date,approve,disapprove", *lines)
    assert len(read_lines("approval", "end_date,approve,disapprove,n", *(f"{x},900" for x in lines)).rows) > 1


def test_a_charts_sort_key_is_no_part_of_a_cell():
    reading = read_lines("ratings", "Pollster,Grade,Bias,released", "Pollster A,A+@@1,D+0.90@@.9,2026-02-01")
    assert figures(reading, "score", "bias") == [["100.0", "0.9"]]


def test_a_candidates_name_is_no_label():
    lines = "2024,VT,Ann,Alder,DEM,235000", "2024,VT,Rex,White,REP,119000", "2024,VT,President,Fern,IND,12"
    reading = read_lines("results", "year,statePostal,fname,lname,party,votes", *lines)
    assert (figures(reading, "dem", "rep"), reading.rejected) == ([["235000.0", "119000.0"]], ())
