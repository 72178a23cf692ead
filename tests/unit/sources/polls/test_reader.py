"""What the readers make of each layout and of each faulty row."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import POLLS
from ballotcast.sources.polls.check import check_polls
from ballotcast.sources.polls.typed import typed_polls
from ballotcast.sources.sample import sample_tables
from tests.poll_files import PLAIN, lines_of, on, poll, read

CYCLE = built_in_cycle(2020)
SURVEY = {name: value for name, value in PLAIN.items() if name not in ("dem", "rep")}


def question(number, *answers, **changes):
    return [
        SURVEY | {"question_id": number, "party": party, "candidate_name": name, "pct": pct} | changes
        for party, name, pct in answers
    ]


BIDEN, TRUMP = ("DEM", "Joseph R. Biden Jr.", 48), ("REP", "Donald Trump", 44)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"end_date": "7/14/20220"}, "'7/14/20220' is not a date"),
        ({"start_date": "5/19/0220"}, "'5/19/0220' is not a date"),
        ({"end_date": "Oct 3"}, "is not a date"),
        ({"start_date": "2020-10-04"}, "starts after it ends"),
        ({"start_date": "2019-10-01"}, "lasts over"),
        ({"end_date": "2020-11-04"}, "after the election"),
        ({"start_date": "2016-10-01", "end_date": "2016-10-03"}, "before the 2020 cycle"),
        ({"dem": "NA", "rep": 89}, "dem is missing"),
        ({"dem": 0}, "missing or 0"),
        ({"dem": 70, "rep": 60}, "sum to more than 100"),
        ({"other": 20}, "sum to more than 100"),
        ({"dem": 0.47, "rep": 0.44}, "fractions"),
        ({"sample_size": 0}, "sample_size '0' is impossible"),
        ({"population": "Likely Voters - Democrat"}, "is a subsample"),
        ({"subpopulation": "hispanic"}, "is a subsample"),
        ({"pollster": "Poll Average"}, "is an average"),
        ({"office": "Senate"}, "is not the presidency"),
        ({"ranked_choice_round": 2}, "later round"),
        ({"matchup": "Candidate A vs. Candidate B"}, "does not show each one's party"),
        ({"population": "students"}, "use lv, rv or a"),
        ({"state": "Guam"}, "'Guam' is unknown"),
        ({"pollster": ""}, "pollster is missing"),
        ({"embargo": "Monday"}, "'Monday' is not a date and time"),
        ({"embargo": "2020-10-05 06:00 Mars"}, "is not a date and time"),
        ({"stage": "primary"}, "not the general election"),
    ],
)
def test_a_faulty_row_is_rejected_with_its_line_and_the_rest_are_kept(changes, reason):
    reading = read(poll(state="OH"), poll(**changes))
    assert reading.rows["unit"].tolist() == ["OH"]
    (rejection,) = reading.rejected
    assert rejection.line == 3
    assert reason in rejection.reason


def test_spellings_of_a_place_are_one_unit():
    places = ["Maine CD-2", "ME-2", "M2", "U.S.", "National", "--", ""]
    reading = read(*(poll(state=place, pollster=f"Pollster {n}") for n, place in enumerate(places)))
    assert reading.rows["unit"].tolist() == ["ME-2"] * 3 + ["US"] * 4
    assert read(poll(state="ME", pollster="Pollster A (2nd CD Only)")).rows["unit"][0] == "ME-2"


def test_a_poll_is_public_the_day_after_its_fieldwork_unless_the_file_says():
    rows = read(poll(), poll(end_date="2020-11-03"), poll(state="OH", released="2020-10-09")).rows
    assert rows["released"].dt.strftime("%m-%d").tolist() == ["10-04", "11-03", "10-09"]


@pytest.mark.parametrize(
    ("embargo", "utc"),
    [
        ("2020-10-05 06:00", "2020-10-05 10:00"),
        ("2020-11-02 6am ET", "2020-11-02 11:00"),
        ("Oct 5, 2020 6:30 p.m. PT", "2020-10-06 01:30"),
        ("2020-10-05T06:00:00+02:00", "2020-10-05 04:00"),
        ("2020-10-05", "2020-10-05 04:00"),
        ("Oct 5 2020 6am MST", "2020-10-05 13:00"),  # Arizona's clock, which is later than Denver's
        ("Oct 5 2020 6am MDT", "2020-10-05 12:00"),
        ("Oct 5 2020 6am EST", "2020-10-05 11:00"),
        ("Nov 2 2020 6am PDT", "2020-11-02 14:00"),
        ("2020-10-05 06:00:00.25", "2020-10-05 10:00:01"),
        ("2020-10-05T06:00:00.0000001Z", "2020-10-05 06:00:01"),
        ("2020-10-05T06:00:00.000Z", "2020-10-05 06:00"),
        ("44109.250003", "2020-10-05 10:00:01"),  # a spreadsheet's number for a quarter of a second past six
        ("44109.2708333333", "2020-10-05 10:30"),
        ("2020-10-05 0:30 pm", "2020-10-05 16:30"),
        ("2020-03-08 02:30", "2020-03-08 07:30"),  # an hour that the clocks skip
        ("2020-11-01 01:30", "2020-11-01 06:30"),  # the later of the two when the clocks go back
    ],
)
def test_an_embargo_is_an_instant_in_eastern_time_unless_it_names_a_zone(embargo, utc):
    assert read(poll(), poll(embargo=embargo)).rows["embargo_until"].tolist() == [pd.Timestamp(utc)]


@pytest.mark.parametrize(
    ("changes", "sponsored"),
    [
        ({"sponsor": "Candidate B for President"}, True),
        ({"sponsor": "Trump 2020"}, True),
        ({"sponsored": "yes"}, True),
        ({"partisan": "DEM"}, True),
        ({"pollster": "Pollster A (R)"}, True),
        ({"sponsor": "The Daily Paper"}, False),
        ({"partisan": "Nonpartisan", "internal": "false"}, False),
    ],
)
def test_only_partisan_sponsors_are_marked(changes, sponsored):
    assert read(poll(**changes)).rows["sponsored"].tolist() == [sponsored]


def test_a_corrected_topline_keeps_its_key_and_revises_the_row():
    first, second = read(poll(dem=48)).rows, read(poll(dem=46, pollster="POLLSTER A, Inc.")).rows
    assert POLLS.revise(POLLS.conform(first), second)["dem"].tolist() == [46]


@pytest.mark.parametrize(
    "other", [{"sample_size": 500}, {"poll_id": 8}, {"sample_number": 2}], ids=lambda other: next(iter(other))
)
def test_two_samples_on_the_same_dates_both_count_in_either_order(other):
    rows = [poll(poll_id=7) if "poll_id" in other else poll(), poll(dem=52, **other)]
    for ordered in (rows, rows[::-1]):
        accepted = check_polls(read(*ordered), CYCLE, CYCLE.election_day).accepted.sort_values("poll_id")
        assert accepted[["dem", "credit"]].to_numpy().tolist() == [[48, 1], [52, 1]]


def test_two_turnout_models_give_one_poll_whatever_their_order():
    rows = [poll(model="Low turnout"), poll(dem=50, model="High turnout")]
    first, second = read(*rows), read(*rows[::-1])
    assert first.rows["dem"].tolist() == second.rows["dem"].tolist()
    assert "another version" in first.rejected[0].reason


def test_columns_named_for_nominees_name_the_candidates():
    survey = SURVEY | {"start_date": "2024-07-01", "end_date": "2024-07-03"}
    rows = read(survey | {"Trump": 47, "Biden": 43, "Harris (D)": 45}, year=2024).rows
    assert rows[["dem_candidate", "dem", "rep_candidate", "rep"]].to_numpy().tolist() == [
        ["Joe Biden", 43, "Donald Trump", 47],
        ["Kamala Harris", 45, "Donald Trump", 47],
    ]
    assert read(poll()).rows["dem_candidate"][0] == ""


def test_the_2016_layout_gives_raw_shares_once_for_a_publishers_three_models():
    row = SURVEY | {
        "start_date": "3/4/2016",
        "end_date": "3/5/2016",
        "adjpoll_clinton": 50,
        "adjpoll_trump": 40,
    }
    row |= {"rawpoll_clinton": 45, "rawpoll_trump": 43, "rawpoll_johnson": 5}
    reading = read(*(row | {"type": model} for model in ("plus", "only", "now")), year=2016)
    assert reading.rows[["dem", "rep", "other", "ballot_size"]].to_numpy().tolist() == [[45, 43, 5, 3]]
    assert reading.rows["end_date"][0] == pd.Timestamp("2016-03-05")
    assert [rejection.reason for rejection in reading.rejected] == ["a duplicate of line 2"] * 2


def test_answers_are_gathered_into_questions_and_every_line_is_accounted_for():
    reading = read(
        *question(
            1, TRUMP, BIDEN, ("IND", "Candidate E", 1), ("NONE", "Don't know", 5), ("NONE", "Someone else", 2)
        ),
        *question(2, ("DEM", "Bernard Sanders", 46), TRUMP),
        *question(3, BIDEN),
        *question(4, BIDEN, TRUMP, ranked_choice_reallocated="TRUE"),
    )
    assert reading.rows[["line", "dem", "ballot_size"]].to_numpy().tolist() == [[2, 48, 3], [7, 46, 2]]
    assert reading.rows["other"][0] == 3
    assert lines_of(reading) == list(range(2, 12))
    check = check_polls(reading, CYCLE, CYCLE.election_day)
    reasons = {rejection.line: rejection.reason for rejection in check.rejected}
    assert check.accepted["line"].tolist() == [2]
    assert list(reasons) == [7, 8, 9, 10, 11]
    assert reasons[7] == reasons[8] == "another matchup: Bernard Sanders against Donald Trump"
    assert "Republican is missing" in reasons[9]


def test_nominees_are_recognised_where_no_party_is_given():
    rows = read(*question(1, ("", "TRUMP", 44), ("", "JOSEPH R BIDEN", 48))).rows
    assert rows[["dem", "rep"]].to_numpy().tolist() == [[48, 44]]


def test_a_check_lists_stored_duplicates_and_embargoes():
    stored = {POLLS.name: POLLS.conform(read(on(1, 3)).rows)}
    reading = read(on(2, 4), poll(state="OH", embargo="2020-10-10 18:00"), poll(state="FL"))
    check = check_polls(
        reading, CYCLE, date(2020, 10, 10), stored, now=datetime(2020, 10, 10, 16, tzinfo=UTC)
    )
    assert check.accepted[["unit", "line"]].to_numpy().tolist() == [["FL", 4]]
    assert "duplicate" in check.rejected[0].reason
    assert check.rejected[1].reason == "embargoed until Oct 10, 2020, at 6:00 PM ET"


def test_a_typed_poll_passes_the_same_checks_as_a_file():
    fields = {name: str(value) for name, value in PLAIN.items()}
    pd.testing.assert_frame_equal(typed_polls([fields], CYCLE).rows, read(poll()).rows.assign(line=1))
    assert "more than 100" in typed_polls([fields | {"dem": "80"}], CYCLE).rejected[0].reason
    del fields["sample_size"]
    assert typed_polls([fields], CYCLE).rows["sample_size"].isna().tolist() == [True]
    for others in ('{"":3}', '{"Elm":3,"elm":2}', '{"Elm":null}'):
        with pytest.raises(InputError, match="each of the others needs"):
            typed_polls([fields | {"others": others}], CYCLE)


def test_the_sample_loads_whole():
    tables = sample_tables()
    assert {name: len(rows) for name, rows in tables.items()} == {
        "polls": 4208,
        "results": 56,
        "demography": 51,
    }
    assert set(tables["results"]["year"]) == {2012}


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"matchup": "Sanders vs Trump"}, ["Sanders", "Trump"]),
        ({"race": "Pennsylvania: Trump (R) vs. Biden (D) vs. Candidate C"}, ["Biden", "Trump"]),
        ({"matchup": "Trump/Sanders"}, ["Sanders", "Trump"]),
        ({"matchup": "Head-to-head"}, ["", ""]),
        ({"Democrat": "Sanders", "Republican": "Trump"}, ["Sanders", "Trump"]),
    ],
)
def test_a_column_that_names_the_matchup_is_not_ignored(columns, names):
    assert read(poll(**columns)).rows[["dem_candidate", "rep_candidate"]].to_numpy().tolist() == [names]


def test_a_question_that_splits_a_partys_vote_does_not_displace_the_real_matchup():
    split = question(2, BIDEN, ("REP", "Donald Trump", 30), ("REP", "Candidate C", 18))
    reading = read(*question(1, BIDEN, TRUMP), *split)
    assert reading.rows["rep"].tolist() == [44]
    assert [each.line for each in reading.rejected if "two Republicans" in each.reason] == [4, 5, 6]


def test_a_newspaper_named_for_a_party_is_no_partisan_sponsor():
    assert not read(poll(sponsor="Arkansas Democrat-Gazette")).rows["sponsored"][0]
