"""Corrections, versions and candidates across the three kinds of poll. Every figure is made up."""

from datetime import date

import msgspec
import pandas as pd
import pytest

from ballotcast.election.cycles import ThirdCandidate, Ticket
from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.correction_checks import check_correction
from ballotcast.inputs.corrections import Amend, Exclude, Retract, Strike
from ballotcast.inputs.kinds import APPROVAL, NOMINATIONS, POLLS, PRIMARIES
from ballotcast.inputs.selection import select
from ballotcast.inputs.shares import read_shares, write_shares
from ballotcast.snapshot import take_snapshot
from tests.made_up_surveys import CYCLE, DAY, FIGURES, surveys

EVERY_KIND = pytest.mark.parametrize("kind", FIGURES, ids=lambda kind: kind.name)


def counted(kind, rows, column, *corrections, cycle=CYCLE, day=DAY, **tables):
    return select(kind, cycle, day, {kind.name: rows, **tables}, corrections).counted[column].tolist()


@pytest.mark.parametrize(("kind", "best"), [(POLLS, "lv"), (APPROVAL, "a"), (PRIMARIES, "lv")])
def test_one_version_counts_and_the_next_does_once_it_is_retracted_with_its_copy(kind, best):
    rows = surveys(kind, population=["a", "rv", "lv", best], end_date=["2027-03-03"] * 3 + ["2027-03-04"])
    assert counted(kind, rows, "population") == [best]
    version = kind.row_ids(rows[rows["population"] == best])[0]
    assert counted(kind, rows, "population", Retract(rows["poll_id"][0], kind.name, version)) == ["rv"]
    assert counted(kind, rows, "population", Retract(rows["poll_id"][0], kind.name)) == []


def test_retracting_a_poll_of_one_kind_leaves_the_same_surveys_other_questions():
    polls, approval = surveys(POLLS), surveys(APPROVAL)
    assert polls["poll_id"][0] == approval["poll_id"][0]
    assert counted(APPROVAL, approval, "approve", Retract(polls["poll_id"][0])) == [41]


@EVERY_KIND
def test_every_kind_is_amended_and_excluded_alike(kind):
    rows = surveys(kind, pollster=["Pollster A", "Pollster B"])
    amend = Amend(
        rows["poll_id"][0], "Candidate Alder", "Candidate Rowan", kind=kind.name, unit="OH", partisan="rep"
    )
    for correction in (amend, Exclude("Pollster B")):
        check_correction(correction, {kind.name: rows}, CYCLE)
    assert counted(kind, rows, "unit", amend, Exclude("Pollster B")) == ["OH"]
    assert counted(kind, rows, "pollster", amend, Exclude()) == ["Pollster B"]


def test_a_snapshots_approval_is_corrected():
    rows = surveys(APPROVAL, population=["a", "rv"], approve=[14, 43])
    amend = Amend(rows["poll_id"][0], kind="approval", approve=41)
    assert take_snapshot(CYCLE, {"approval": rows}, DAY, [amend]).approval["approve"].tolist() == [41]


def test_a_named_share_is_amended_by_surname_and_the_total_follows():
    rows = surveys(
        POLLS, others=write_shares({"Candidate Cedar": 9, "Candidate Larch": 1}), other=12, ballot_size=4
    )
    amend = Amend(rows["poll_id"][0], row_id=POLLS.row_ids(rows)[0], shares=write_shares({"cedar": 4}))
    assert list(map(read_shares, counted(POLLS, rows, "others", amend))) == [
        {"Candidate Cedar": 4, "Candidate Larch": 1}
    ]
    assert counted(POLLS, rows, "other", amend) == [7]


def test_matchups_with_a_two_term_president_do_not_count():
    pairs = [
        ("Barack Obama", "Candidate Rowan"),
        ("Candidate Alder", "Donald J. Trump"),
        ("Candidate Alder", "Trump"),
    ]
    pairs += [("Michelle Obama", "Donald Trump Jr."), ("Candidate Alder", "Ivanka Trump")]
    rows = surveys(POLLS, dem_candidate=[dem for dem, _ in pairs], rep_candidate=[rep for _, rep in pairs])
    assert sorted(counted(POLLS, rows, "rep_candidate")) == ["Donald Trump Jr.", "Ivanka Trump"]
    assert counted(POLLS, rows, "credit") == [0.5, 0.5]
    trial = CYCLE.with_ticket(Ticket("dem", DAY, "Barack Obama"))
    assert counted(POLLS, rows, "dem_candidate", cycle=trial) == ["Barack Obama"]


@pytest.mark.parametrize("name", ["Candidate Birch", "birch"])
def test_a_struck_candidates_matchups_and_chance_stop_counting_from_the_day(name):
    rows = surveys(POLLS, dem_candidate=["Candidate Alder", "Candidate Birch", "Elm"])
    chances = pd.DataFrame({"candidate": ["Candidate Alder", "Candidate Birch"], "chance": [30, 60]})
    nominations = NOMINATIONS.conform(chances.assign(party="dem", released="2027-01-01"))
    check_correction(Strike(name), {"polls": rows}, CYCLE)
    assert counted(POLLS, rows, "credit", Strike(name), nominations=nominations) == pytest.approx([0.3, 0.7])
    assert len(counted(POLLS, rows, "credit", Strike(name, date(2027, 7, 1)))) == 3


def with_third(*entries):
    return msgspec.structs.replace(CYCLE, third_candidates=entries)


def test_a_struck_third_candidate_leaves_the_snapshots_cycle():
    cycle = with_third(ThirdCandidate("Candidate Cedar", DAY))
    assert take_snapshot(cycle, {}, DAY).cycle.third_candidates
    assert not take_snapshot(cycle, {}, DAY, [Strike("Cedar")]).cycle.third_candidates


@pytest.mark.parametrize(
    ("facts", "share", "size"),
    [
        ({}, 9, 4),
        ({"withdrawn": True}, 9, 2),
        ({"off_ballot": ("PA",)}, 9, 2),
        ({"on_ballot": ("PA",)}, 9, 4),
        ({"withdrawn": True}, 1, 4),
    ],
)
def test_the_fuller_ballot_counts_unless_much_of_it_goes_to_someone_whom_voters_cannot_choose(
    facts, share, size
):
    rows = surveys(
        POLLS, unit="PA", ballot_size=[2, 4], others=["", write_shares({"Cedar": share, "Larch": 1})]
    )
    cycle = with_third(ThirdCandidate("Candidate Cedar", DAY, **facts))
    assert counted(POLLS, rows, "ballot_size", cycle=cycle) == [size]


POLL_ID = surveys(POLLS)["poll_id"][0]


@pytest.mark.parametrize(
    ("correction", "error", "message"),
    [
        (Retract(POLL_ID, row_id="x"), NotFoundError, "no version"),
        (Retract(POLL_ID, "results"), InputError, "not a kind of poll"),
        (Amend(POLL_ID, kind="approval", dem=40), InputError, "no dem"),
        (Amend(POLL_ID, kind="approval", approve=80), InputError, "more than 100"),
        (Amend(POLL_ID, kind="primaries", shares='{"Alder":90.0}'), InputError, "more than 100"),
        (Amend(POLL_ID, url="javascript:alert(1)"), InputError, "https"),
        (Amend(POLL_ID, partisan="green"), InputError, "unknown party"),
        (Strike("Nobody Known"), NotFoundError, "spelling"),
        (Strike("Generic Democrat"), InputError, "a person"),
    ],
)
def test_an_impossible_correction_is_refused(correction, error, message):
    with pytest.raises(error, match=message):
        check_correction(correction, {kind.name: surveys(kind) for kind in FIGURES}, CYCLE)
