"""Primary questions in files. All figures are made up."""

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.kinds import PRIMARIES
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.readers import read_input
from tests.poll_files import PLAIN, as_csv, grid, read

SURVEY = {name: value for name, value in PLAIN.items() if name not in ("dem", "rep")}


def answers(*given, **changes):
    return [SURVEY | {"party": party, "answer": name, "pct": pct} | changes for party, name, pct in given]


def read_primaries(*rows):
    return read_input(PRIMARIES, as_csv(grid(*rows)), built_in_cycle(2020))


def fields(reading):
    return dict(zip(reading.rows["party"], reading.rows["shares"].map(read_shares), strict=True))


DEMOCRATS = ("DEM", "Alder", 40), ("DEM", "Birch", 30), ("NONE", "Don't know", 20)
REPUBLICANS = ("REP", "Rowan", 60), ("REP", "Spruce", 25)
BOTH = {"dem": {"Alder": 40, "Birch": 30}, "rep": {"Rowan": 60, "Spruce": 25}}


def test_a_poll_files_primary_questions_are_kept_apart_and_are_no_rejections():
    reading = read(
        *answers(("DEM", "Alder", 48), ("REP", "Rowan", 44), stage="general", question_id=1),
        *answers(*DEMOCRATS, stage="primary", question_id=2, subpopulation="d"),
        *answers(*REPUBLICANS, stage="Caucus", question_id=3, population="Likely Republican primary voters"),
    )
    assert (reading.rows["dem"].tolist(), reading.rejected) == ([48], ())
    assert fields(reading.primaries) == BOTH
    assert reading.primaries.continued == {5: 4, 6: 4, 8: 7}


def test_rows_and_columns_of_candidates_give_the_same_fields():
    assert fields(read_primaries(*answers(*DEMOCRATS, *REPUBLICANS))) == BOTH
    wide = read_primaries(
        SURVEY | {"party": "D", "Alder": 40, "Birch": "30%", "Undecided": 20, "MoE": 3},
        SURVEY | {"party": "Republican", "Rowan": 60, "Spruce": 25, "Alder": "-"},
    )
    assert fields(wide) == BOTH


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (answers(*DEMOCRATS, subpopulation="women"), "subsample"),
        (answers(*DEMOCRATS, stage="general"), "not a primary"),
        (answers(*DEMOCRATS, office="Senate"), "not the presidency"),
        (answers(DEMOCRATS[0], ("REP", "Rowan", 44), question_id=1), "which party"),
        (answers(*DEMOCRATS, ("DEM", "Cedar", 60)), "more than 100"),
        (answers(*DEMOCRATS, end_date="2020-09-01"), "starts after it ends"),
    ],
)
def test_a_faulty_question_is_rejected_on_every_line(rows, reason):
    reading = read_primaries(*rows)
    assert reading.rows.empty
    assert [reason in each.reason for each in reading.rejected] == [True] * len(rows)


PRIMARY = SURVEY | {"party": "dem", "Alder": 31, "Birch": 24}


@pytest.mark.parametrize(
    "faulty",
    [
        {"Alder": "#DIV/0!"},
        {"Alder": "#N/A"},
        {"Alder": "Elm withdraws", "Birch": "Elm withdraws", "Ida White": "Elm withdraws"},
        {"question": "Second choice"},
        {"Ida White": 5, "question": "Who would you never vote for?"},
        {"pollster": "rcp_average"},
        {"pollster": "270toWin", "sample_size": ""},
    ],
)
def test_a_faulty_row_takes_nobody_from_the_others(faulty):
    sound = PRIMARY | {"Ida White": 1, "question": "First choice"}
    reading = read_primaries(sound | {"state": "IA"} | faulty, sound)
    assert fields(reading) == {"dem": {"Alder": 31, "Birch": 24, "Ida White": 1}}
    assert [each.line for each in reading.rejected] == [2]


@pytest.mark.parametrize(
    ("share", "polls"), [("#DIV/0!", 0), ("#N/A", 0), ("3l", 0), (310, 0), ("", 1), ("-", 1)]
)
def test_a_question_is_not_stored_without_a_candidate_whose_share_is_unreadable(share, polls):
    assert len(read_primaries(*answers(*DEMOCRATS, ("DEM", "Cedar", share))).rows) == polls


def test_marks_give_the_party_and_keep_the_other_partys_candidates_out():
    marked = SURVEY | {"Alder (D)": 31, "Birch (D)": 24}
    assert fields(read_primaries(marked)) == {"dem": {"Alder": 31, "Birch": 24}}
    for row in (marked | {"Rowan (R)": 4}, marked | {"party": "rep"}):
        assert read_primaries(row).rows.empty
