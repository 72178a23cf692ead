"""Users' files of every kind but polls and the economy. All figures are made up."""

from datetime import date

import pandas as pd
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import STATES
from ballotcast.errors import InputError
from ballotcast.sources.kinds import READERS
from ballotcast.sources.reading import ReadOptions

DAY = date(2020, 9, 1)


def read(kind, *lines, **options):
    return READERS[kind]("\n".join(lines).encode(), built_in_cycle(2020), ReadOptions(**options))


def reasons(reading):
    return {rejection.line: rejection.reason for rejection in reading.rejected}


def days(column):
    return column.dt.strftime("%Y-%m-%d").tolist()


def test_results_in_votes_are_counted_and_results_in_shares_are_not():
    rows = read(
        "results",
        "Year,State,Democrat,Republican",
        '2016,Ohio,"2,400,000","2,800,000"',
        "2012,Ohio,50.5,47.5",
        "2008,Maine CD-2,0.55,0.43",
    ).rows
    assert rows["unit"].tolist() == ["OH", "OH", "ME-2"]
    assert rows["dem"].tolist() == [2_400_000, 50.5, 55]
    assert rows["votes"].fillna(0).tolist() == [5_200_000, 0, 0]
    assert days(rows["released"]) == ["2016-11-09", "2012-11-07", "2008-11-05"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2016,PA,475,48", "more than 100"),
        ("2016,PA,0.47,0.48", "less than 20"),
        ("2016,PA,,48", "dem is missing"),
        ("2016,PA,0,48", "no votes"),
        ("2018,PA,47,48", "presidential election"),
        ("2024,PA,47,48", "impossible"),
        ("2016,,47,48", "state is missing"),
    ],
)
def test_an_impossible_result_is_rejected(row, reason):
    reading = read("results", "year,state,dem,rep", "2016,OH,44,52", "2016,MI,47,48", row)
    assert reason in reasons(reading)[4]
    assert len(reading.rows) == 2


def test_wide_and_long_demography_agree_and_count_from_the_start_of_the_cycle():
    wide = read("demography", "State,Region,Pct White,Population", 'Ohio,Midwest,78%,"11,800,000"').rows
    long = read("demography", "state,measure,value", "OH,white,78", "OH,Population,11800000").rows
    pd.testing.assert_frame_equal(wide.drop(columns="line"), long.drop(columns="line"))
    assert wide.set_index("measure")["value"].to_dict() == {"white": 78, "population": 11_800_000}
    assert days(wide["released"]) == ["2016-12-01"] * 2


def test_one_measure_in_fractions_is_scaled_alone():
    rows = read("demography", "state,white,college", *(f"{state},70,0.31" for state in STATES)).rows
    assert set(rows["value"]) == {70, 31}


def test_a_lone_small_share_is_not_guessed_at():
    with pytest.raises(InputError, match="fraction or a percent"):
        read("demography", "state,black", "MT,0.6")
    assert read("demography", "state,black", "MT,0.6%").rows["value"].tolist() == [0.6]
    assert read("demography", "state,white,black", "MT,85,0.6").rows["value"].tolist() == [85, 0.6]


@pytest.mark.parametrize(
    ("grade", "score"),
    [("A+", 100), ("c-", 100 / 3), ("F", 0), ("B/C\u00b0", 650 / 12), ("1.5", 50), ("3", 100)],
)
def test_a_grade_becomes_a_score(grade, score):
    rows = read("ratings", "Pollster,538 Grade", f"Pollster A,{grade}", released=DAY).rows
    assert rows["score"].item() == pytest.approx(score)
    assert rows["bias"].isna().item()


def test_bias_is_positive_for_democrats():
    lines = ("A,80,R +1.5", "B,80,d+0.4", "C,80,-2", "D,80,Even", "E,80,R -1", "F,180,0")
    reading = read("ratings", "pollster,score,bias", *lines, released=DAY)
    assert reading.rows["bias"].tolist() == [-1.5, 0.4, -2, 0]
    assert set(reasons(reading)) == {6, 7}


def test_only_the_shrunk_bias_is_a_party_lean():
    header = "pollster,numeric_grade,bias_ppm,Bias,Mean-Reverted Bias"
    assert read("ratings", header, "Pollster A,3,-1.1,D +4,D +1", released=DAY).rows["bias"].item() == 1


def test_numeric_grades_are_not_taken_for_dreadful_scores():
    with pytest.raises(InputError, match="0 to 100"):
        read("ratings", "pollster,score", "Pollster A,2.9", released=DAY)


def test_expert_ratings_are_read_in_the_raters_words():
    words = {
        "Lean D": 2,
        "Safe Republican": -4,
        "Toss-up": 0,
        "TILTS DEM.": 1,
        "likely GOP": -3,
        "Solid D": 4,
    }
    lines = [f"Rater A,{state},{text}" for state, text in zip(STATES, [*words, "Lean", "3"], strict=False)]
    reading = read("experts", "rater,state,rating", *lines, released=DAY)
    assert reading.rows["rating"].tolist() == list(words.values())
    assert set(reasons(reading)) == {8, 9}


def test_a_rater_has_one_spelling():
    lines = (
        "Cook,OH,Lean R",
        "The Cook Political Report,PA,Lean D",
        "Rater A,OH,Lean R",
        "RATER A,PA,Lean D",
    )
    rows = read("experts", "rater,state,rating", *lines, released=DAY).rows
    assert set(rows["rater"]) == {"Cook Political Report", "Rater A"}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("experts", "rater,state,rating\nRater A,OH,Lean R"),
        ("ratings", "pollster,grade\nPollster A,B"),
        ("nominations", "party,candidate,chance\ndem,Candidate A,40"),
        ("trends", "year,term,state,interest\n2020,msnbc,OH,40"),
    ],
)
def test_what_changes_during_a_campaign_needs_a_date(kind, text):
    with pytest.raises(InputError, match="released"):
        read(kind, text)
    assert days(read(kind, text, released=DAY).rows["released"]) == ["2020-09-01"]


def test_a_partys_chances_cannot_sum_far_past_100():
    lines = ("D,Candidate A,0.9", "Democratic,Candidate B,0.8", "GOP,Candidate C,0.95")
    reading = read("nominations", "party,candidate,chance", *lines, released=DAY)
    assert reading.rows[["party", "chance"]].to_numpy().tolist() == [["rep", 95]]
    assert set(reasons(reading)) == {2, 3}


def test_state_approval_is_known_the_day_after_or_on_election_day():
    lines = ("Ohio,2020-06-01,47,50", ",2020-11-03,44,53", "OH,2016-06-01,50,45", "OH,2020-06-02,70,50")
    reading = read("approval", "state,date,approve,disapprove", *lines)
    assert reading.rows["unit"].tolist() == ["OH", "US"]
    assert days(reading.rows["released"]) == ["2020-06-02", "2020-11-03"]
    assert "before the term" in reasons(reading)[4]
    assert "more than 100" in reasons(reading)[5]


def test_the_times_feed_gives_the_sitting_presidents_broadest_version():
    reading = read(
        "approval",
        "question_id,politician_id,pollster,state,start_date,end_date,population,created_at,politician,yes,no",
        "q1,,Pollster A,US,6/1/20,6/3/20,a,6/5/20 09:15,Donald J. Trump,41,55",
        "q2,,Pollster A,US,6/1/20,6/3/20,lv,6/5/20 09:15,Donald J. Trump,44,54",
        "q3,,Pollster A,US,6/1/20,6/3/20,a,6/5/20 09:15,Candidate B,60,30",
    )
    assert reading.rows["approve"].tolist() == [41]
    assert days(reading.rows["released"]) == ["2020-06-05"]
    assert "broader" in reasons(reading)[3]
    assert "sitting president" in reasons(reading)[4]


def export(heading, *lines, **options):
    return read("trends", "Category: All categories", "", f"Region,{heading}", *lines, **options)


def test_a_google_export_takes_its_term_and_dates_from_the_heading():
    reading = export("Fox News: (8/1/20 - 10/31/20)", "Utah,100", "Iowa,<1", "District of Columbia,")
    assert reading.rows[["year", "term", "unit", "interest"]].to_numpy().tolist() == [
        [2020, "fox news", "UT", 100],
        [2020, "fox news", "IA", 0.5],
    ]
    assert days(reading.rows["released"]) == ["2020-11-01"] * 2
    assert "too few searches" in reasons(reading)[6]


@pytest.mark.parametrize(
    ("dates", "year", "released"),
    [
        ("8/3/20 - 11/3/20", 2020, "2020-11-03"),
        ("01/08/2016 - 31/10/2016", 2016, "2016-11-01"),
        ("1/1/19 - 4/1/19", 2020, "2019-04-02"),
        ("2016", 2016, "2017-01-01"),
    ],
)
def test_an_export_belongs_to_the_cycle_in_which_it_ends(dates, year, released):
    rows = export(f"msnbc: ({dates})", "Utah,100").rows
    assert (rows["year"].item(), *days(rows["released"])) == (year, released)


def test_an_exports_ambiguous_dates_need_the_order():
    with pytest.raises(InputError, match="day or the month"):
        export("msnbc: (01/07/2020 - 01/10/2020)", "Utah,100")
    rows = export("msnbc: (01/07/2020 - 01/10/2020)", "Utah,100", day_first=True).rows
    assert days(rows["released"]) == ["2020-10-02"]


def test_an_export_of_several_terms_is_refused():
    with pytest.raises(InputError, match="export each term alone"):
        export("msnbc: (8/1/20 - 10/31/20),fox news: (8/1/20 - 10/31/20)", "Utah,30%,70%")


@pytest.mark.parametrize(
    ("column", "whole", "part"),
    [("subgroup", "All polls", "Republicans"), ("population", "Adults", "Adults - Republican")],
)
def test_a_partys_approval_never_stands_for_everyones(column, whole, part):
    lines = f"2020-05-13,{whole},44,53", f"2020-05-13,{part},88,10", f"2020-05-14,{part},88,10"
    reading = read("approval", f"date,{column},approve,disapprove", *lines)
    assert reading.rows["approve"].tolist() == [44]
    assert all("is a subsample" in each.reason for each in reading.rejected)
