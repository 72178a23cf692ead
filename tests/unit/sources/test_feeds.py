"""PollResults.org's pages, and VoteHub's list. All figures are made up."""

import json

import pandas as pd
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import APPROVAL, POLLS, PRIMARIES, RATINGS
from ballotcast.inputs.selection import select_polls
from ballotcast.sources.feeds import next_cursor, read_pollresults
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.readers import read_input
from tests.input_files import read_rows


def feed_poll(name, stage="general"):
    answers = [
        {
            "party": "DEM",
            "pct": 45.5,
            "candidateName": "Generic Democrat",
            "rankedChoiceReallocated": "FALSE",
        },
        {"party": "REP", "pct": "42", "candidateName": "Candidate B"},
        {"party": "NONE", "pct": 12, "answer": "Don't know", "candidateName": None},
    ]
    asked = {"questionId": "q", "sampleSize": 1200, "population": "rv", "stage": stage, "answers": answers}
    dates = {"startDate": "11/1/26", "endDate": "11/3/26", "createdAt": "11/12/26 10:14"}
    return {"pollId": name, "pollster": name, "state": "US", "cycle": "2028", "questions": [asked]} | dates


def page(*polls, cursor=""):
    return json.dumps({"results": polls, "cursor": cursor, "total": 9}).encode()


def test_a_feeds_pages_give_each_general_election_poll_once():
    pages = [
        page(feed_poll("Pollster A"), feed_poll("Pollster B", "primary"), cursor="next"),
        page(feed_poll("Pollster A"), feed_poll("Pollster C") | {"questions": None}, cursor=None),
    ]
    assert list(map(next_cursor, pages)) == ["next", ""]
    reading = read_pollresults(pages, built_in_cycle(2028))
    assert reading.rows[["dem", "rep", "ballot_size"]].to_numpy().tolist() == [[45.5, 42, 2]]
    assert reading.rows["released"][0] == pd.Timestamp("2026-11-12")
    assert [rejection.line for rejection in reading.rejected] == [4, 5, 6, 7]
    assert read_pollresults([page()], built_in_cycle(2028)).rows.empty


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>Moved</html>", "web page"),
        (b'{"error": "slow down"}', "results"),
        (page({"id": 1}), "format"),
    ],
)
def test_a_feed_that_serves_something_else_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_pollresults([content], built_in_cycle(2028))


def read(*polls):
    return read_pollresults([page(*polls)], built_in_cycle(2028))


def asking(poll, **changes):
    return poll | {"questions": [poll["questions"][0] | changes]}


def test_a_primary_question_is_kept_and_is_no_rejection():
    field = [{"party": "DEM", "pct": 30, "candidateName": name} for name in ("Alder", "Birch")]
    reading = read(asking(feed_poll("Pollster A"), stage="primary", subpopulation="d", answers=field))
    assert reading.rejected == ()
    assert reading.primaries.rows[["party", "shares"]].to_numpy().tolist() == [
        ["dem", '{"Alder":30.0,"Birch":30.0}']
    ]


def test_a_pollster_is_rated_under_its_rating_name_and_keeps_its_id():
    plain = feed_poll("Pollster A")
    rows = read(plain | {"pollsterRatingName": "Institute B"}).rows
    ratings = read_rows("ratings", {"pollster": "Institute B", "score": 90, "released": "2026-01-01"}).rows
    cycle = built_in_cycle(2028)
    counted = select_polls(cycle, cycle.election_day, {POLLS.name: rows, RATINGS.name: ratings}).counted
    assert counted["score"].tolist() == [90]
    assert rows["poll_id"].tolist() == read(plain).rows["poll_id"].tolist()


@pytest.mark.parametrize(
    ("of_poll", "of_question", "units"),
    [
        ({"state": "NE"}, {"seatNumber": "2"}, ["NE-2"]),
        ({"state": "ME", "seatName": "District 2"}, {}, ["ME-2"]),
        ({"state": "NE", "type": "president"}, {"seatNumber": "0", "officeType": "U.S. President"}, ["NE"]),
        ({"state": "PA"}, {"seatNumber": 7}, []),
        ({"state": "PA"}, {"seatName": "Class III"}, []),
        ({"state": "PA"}, {"officeType": "U.S. Senate"}, []),
        ({"state": "PA", "type": "governor"}, {}, []),
    ],
)
def test_a_seat_or_a_district_is_never_taken_for_its_state(of_poll, of_question, units):
    assert read(asking(feed_poll("Pollster A") | of_poll, **of_question)).rows["unit"].tolist() == units


def test_sponsors_and_links_are_kept():
    poll = feed_poll("Pollster A") | {
        "sponsors": "Group A",
        "partisan": "REP",
        "urlArticle": "https://example.org/a",
    }
    row = read(poll).rows.iloc[0]
    assert row[["sponsor", "partisan", "url", "source_id"]].tolist() == [
        "Group A",
        "rep",
        "https://example.org/a",
        "Pollster A",
    ]


def test_copies_of_a_poll_that_disagree_do_not_settle_by_their_order():
    poll = feed_poll("Pollster A")
    first, *others = poll["questions"][0]["answers"]
    changed = asking(poll, answers=[first | {"pct": 40}, *others])
    assert read(poll, changed).rows.empty
    assert read(changed, poll).rows.empty


def test_a_saved_page_is_read_as_a_file():
    reading = read_input(POLLS, page(feed_poll("Pollster A")), built_in_cycle(2028))
    assert (reading.layout, reading.rows["dem"].tolist()) == ("PollResults.org", [45.5])


def listed(number, poll_type, subject, shares, **changes):
    return {
        "id": f"id{number}", "poll_type": poll_type, "subject": subject, "pollster": f"Pollster {number}",
        "sample_size": 1000, "population": "rv", "start_date": "2026-03-02", "end_date": "2026-03-05",
        "created_at": "2026-03-06", "answers": [{"choice": name, "pct": pct} for name, pct in shares.items()],
        "seat_name": None, "sponsors": [], "internal": False, "partisan": None, "url": "https://example.org/a",
    } | changes  # fmt: skip


VOTEHUB = [
    listed(
        1, "approval", "Donald Trump", {"Disapprove": 54.0, "Approve": 42.0}, sponsors=["Paper A", "Paper B"]
    ),
    listed(2, "approval", "Congress", {"Disapprove": 70, "Approve": 20}),
    listed(3, "approval", "Supreme Court", {"Disapprove": 50, "Approve": 40}),
    listed(4, "favorability", "Donald Trump", {"Favorable": 41, "Unfavorable": 55}),
    listed(5, "generic-ballot", "2026", {"Dem": 45, "Rep": 44}),
    listed(6, "presidential-primary", "2028 Democratic", {"Alder": 31, "Birch": 24, "Undecided": 20}),
    listed(7, "presidential-primary", "2028 Republican", {"Rowan": 40, "Spruce": 9}, pollster="Pollster 6"),
    listed(8, "presidential-primary", "2024 Republican", {"Rowan": 50, "Spruce": 19}),
    listed(9, "us-senator", "2028 Democratic", {"Cedar": 31, "Elm": 24}, seat_name="Class III"),
    listed(10, "presidential-primary", "2028 Democratic", {"Alder": 34, "Birch": 20}, seat_name="Iowa"),
    listed(11, "approval", "Governor A", {"Disapprove": 50, "Approve": 40}, seat_name="Governor"),
]


def read_votehub(kind, document):
    reading = read_input(kind, json.dumps(document).encode(), built_in_cycle(2028))
    assert reading.layout == "VoteHub"
    assert all(rejection.routine for rejection in reading.rejected), reading.rejected
    return reading


@pytest.mark.parametrize("document", [VOTEHUB, {"polls": VOTEHUB}], ids=["bare", "under polls"])
def test_votehub_gives_only_the_polls_of_the_kind_that_is_asked_for(document):
    approval = read_votehub(APPROVAL, document).rows
    assert approval[["unit", "approve", "disapprove", "sponsor", "released"]].to_numpy().tolist() == [
        ["US", 42, 54, "Paper A, Paper B", pd.Timestamp("2026-03-06")]
    ]
    polls = read_votehub(POLLS, document)
    assert polls.rows.empty
    for primaries in (polls.primaries, read_votehub(PRIMARIES, document)):
        assert primaries.rows.sort_values("line")[["unit", "party", "shares"]].to_numpy().tolist() == [
            ["US", "dem", '{"Alder":31.0,"Birch":24.0}'],
            ["US", "rep", '{"Rowan":40.0,"Spruce":9.0}'],
            ["IA", "dem", '{"Alder":34.0,"Birch":20.0}'],
        ]


def test_votehubs_partisan_polls_are_marked_and_a_missing_sample_is_no_fault():
    poll = VOTEHUB[0] | {"partisan": "REP", "internal": True, "sample_size": None, "population": None}
    del poll["seat_name"]
    assert read_votehub(APPROVAL, [poll]).rows[["unit", "partisan"]].to_numpy().tolist() == [["US", "rep"]]


@pytest.mark.parametrize("kind", [POLLS, APPROVAL, RATINGS], ids=lambda kind: kind.name)
@pytest.mark.parametrize("document", [{"results": [{"who": "A", "lead": 3}]}, [{"poll_type": "approval"}]])
def test_other_json_needs_a_mapping(kind, document):
    with pytest.raises(MappingNeededError, match="JSON"):
        read_input(kind, json.dumps(document).encode(), built_in_cycle(2028))


def test_votehubs_approval_of_nobody_named_is_not_the_presidents():
    answers = [{"choice": "Approve", "pct": 22}, {"choice": "Disapprove", "pct": 64}]
    content = json.dumps(
        [{"poll_type": "approval", "subject": None, "end_date": "2026-10-03", "answers": answers}]
    )
    reading = read_input(APPROVAL, content.encode(), built_in_cycle(2028))
    assert (len(reading.rows), "not the sitting president" in reading.rejected[0].reason) == (0, True)
