"""Candidates' names that wait for one confirmation. Every poll here is made up."""

from datetime import timedelta

import numpy as np
import pytest

from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.kinds import POLLS, PRIMARIES
from ballotcast.inputs.names import candidate_key
from ballotcast.inputs.near_misses import alike_names
from ballotcast.inputs.pairings import pairings
from ballotcast.inputs.row_lists import WAITS, waiting_rows
from ballotcast.inputs.shares import read_shares, write_shares
from ballotcast.inputs.trial_names import left_out_notes, without_near_misses
from ballotcast.runs.acts.import_outcome import import_outcome
from ballotcast.runs.acts.waiting_notices import renewed_notice, waiting_notice
from ballotcast.runs.input_changes import rows_among
from ballotcast.sources.import_plan import plan_import
from ballotcast.sources.reading import Reading
from ballotcast.trackers.primary import primary_questions
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.imports import encode_check, encode_import
from ballotcast.wire.new_names import list_new_names
from ballotcast.wire.rows import waiting_status
from ballotcast.wire.tables import encode_snapshot
from benchmarks.names import score
from tests.made_up_inputs import InputDesk, correction, nominee
from tests.made_up_surveys import CYCLE, DAY, surveys

ALDER, BIRCH, CEDAR, ROWAN = (f"Candidate {name}" for name in ("Alder", "Birch", "Cedar", "Rowan"))
SLIP = "Candidate Cedr"


def field(**more):
    return write_shares({ALDER: 30, BIRCH: 20} | {f"Candidate {name}": share for name, share in more.items()})


def primaries(desk, *cells, **terms):
    """Each cell is a poll by another pollster."""
    first = len(desk.inputs.holdings.ledger.revisions[PRIMARIES.name])
    pollsters = [f"Pollster {first + number}" for number in range(len(cells))]
    sizes = [600 + first + number for number in range(len(cells))]
    return desk.add(PRIMARIES, shares=list(cells), pollster=pollsters, sample_size=sizes, **terms)


def confirm(*people, **aliases):
    names = [pb.ConfirmedName(name=name) for name in people]
    names += [pb.ConfirmedName(name=name, same_as=same_as) for name, same_as in aliases.items()]
    return pb.CreateCorrectionRequest(correction=pb.Correction(confirm=pb.NameConfirmation(names=names)))


def undo(number):
    return pb.UndoCorrectionRequest(id=number, reason="made up")


def names(desk):
    return {each.name: each.likely for each in list_new_names(desk.inputs.holdings)}


def waiting(desk, kind=PRIMARIES):
    return waiting_rows(kind, desk.inputs.holdings, desk.now)


def shown(desk):
    """The candidates on the primaries' tracker, and how many polls it has."""
    questions = primary_questions(desk.snapshot())
    return [each.name for question in questions for each in question.answers], sum(
        len(q.rows) for q in questions
    )


def said(desk):
    return " ".join(each.after for each in import_outcome(desk.plan, "made-up").effects)


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ("Tulsi Gabbrd", "Tulsi Gabbard"), ("TJosh Hawley", "Josh Hawley"), ("Gabbrd", "Tulsi Gabbard"),
        ("Tulsi Gabbrd", "Gabbard"), ("Aldre", "Alder"), ("Pete Butigeg", "Pete Buttigieg"),
        ("TulsiGabbard", "Tulsi Gabbard"), ("Ron De Santis", "Ron DeSantis"), ("Hawley Josh", "Josh Hawley"),
        ("John Ossoff", "Jon Ossoff"), ("J. Hawley", "Josh Hawley"), ("Ted Cruzz", "Ted Cruz"),
        ("TimpRyan", "Tim Ryan"), ("Joe Biden Jrr.", "Joe Biden Jr."), ("Gavin Newsom (CA)", "Gavin Newsom"),
        ("Mayor Pete Buttigieg", "Pete Buttigieg"), ("Alexandria Ocasio", "Alexandria Ocasio-Cortez"),
    ],
)  # fmt: skip
def test_a_slip_is_like_its_name(slip, name):
    assert set(alike_names([slip], [name, "Candidate Rowan"])) == {(slip, name)}


def test_different_people_are_not_alike():
    people = [
        "Candidate A", "Candidate B", "Candidate AB", "Candidate 1001", "Candidate 1002", "Donald Trump",
        "Donald Trump Jr.", "Eric Trump", "Rick Scott", "Tim Scott", "Alder", "Birch", "Rand Paul", "Ron Paul",
        "Joe Biden", "Jill Biden", "Tim Ryan", "Paul Ryan", "West", "Weld", "Mark Warner", "Elizabeth Warren",
        "A. Rowan", "B. Rowan", "Candidate Cedar", "Candidate Cedar Jr.",
    ]  # fmt: skip
    assert {pair for pair in alike_names(people, people) if len(set(map(candidate_key, pair))) > 1} == set()


def test_a_slip_in_a_sons_name_is_not_matched_to_his_better_known_father():
    desk, son = InputDesk(), f"{CEDAR} Jr."
    primaries(desk, field(Cedar=10), field(Cedar=11), write_shares({ALDER: 30, son: 9}))
    primaries(desk, write_shares({ALDER: 30, f"{CEDAR} Jrr.": 9}))
    assert names(desk) == {f"{CEDAR} Jrr.": son}


def test_a_feeds_first_fetch_raises_one_alert_and_one_act_settles_it():
    desk = InputDesk()
    primaries(desk, *[field(Cedar=10)] * 40, field(Cedr=10), from_feed=True)
    notice = waiting_notice(desk.plan, "a feed")
    assert (notice.rows, len(notice.names), len(notice.text) < 300) == (41, 4, True)
    assert names(desk) == {SLIP: CEDAR, ALDER: "", BIRCH: "", CEDAR: ""}
    assert shown(desk) == ([], 0)
    assert set(waiting(desk)["left_out"]) == {WAITS}
    assert waiting_status(desk.inputs.holdings, desk.now)[1:] == (41, 0)

    primaries(desk, field(Cedar=11), from_feed=True)
    assert waiting_notice(desk.plan, "a feed") is None
    request = confirm(ALDER, BIRCH, **{SLIP: CEDAR})
    checked = desk.check(request)
    assert "42 primary polls will start to count" in " ".join(checked.effects)
    assert shown(desk) == ([], 0)
    desk.do(request, seen=checked.etag)
    primaries(desk, field(Cedr=12), from_feed=True)
    assert (shown(desk), names(desk), len(waiting(desk))) == (([ALDER, BIRCH, CEDAR], 43), {}, 0)

    before = desk.inputs.holdings
    assert "now wait for an editor's confirmation" in " ".join(desk.do(undo(1)).effects)
    assert (shown(desk), renewed_notice(before, desk.inputs.holdings, desk.now).rows) == (([], 0), 43)


def test_in_an_editors_first_file_only_the_rarer_spelling_waits():
    desk = InputDesk()
    primaries(desk, field(Cedr=10), field(Cedar=10), field(Cedar=9))
    assert (shown(desk), names(desk)) == (([ALDER, BIRCH, CEDAR], 2), {SLIP: CEDAR})
    check = encode_check(desk.plan, encode_import(desk.plan, 2028, "a.csv", "", desk.now))
    assert [row.waiting for row in check.accepted] == [f"“{SLIP}” may be “{CEDAR}”", "", ""]
    assert [(each.line, each.about) for each in check.report.warnings if each.about == "name"] == [
        (2, "name")
    ]
    assert (check.report.counted, check.report.suspect_rows, len(check.report.waiting)) == (2, 0, 1)
    assert "1 row counts nowhere" in said(desk)


def test_two_spellings_that_are_equally_common_both_wait_and_cannot_each_be_the_other():
    desk = InputDesk()
    primaries(desk, field(Cedr=10), field(Cedar=10))
    assert names(desk) == {SLIP: CEDAR, CEDAR: SLIP}
    with pytest.raises(InputError, match="which one is right"):
        desk.check(confirm(**{SLIP: CEDAR, CEDAR: SLIP}))
    assert "who is not" not in " ".join(desk.do(confirm(**{SLIP: CEDAR})).effects)
    assert shown(desk) == ([ALDER, BIRCH, CEDAR], 2)


def test_a_slip_that_came_first_can_be_made_a_spelling_of_the_right_name():
    desk = InputDesk()
    primaries(desk, field(Cedr=10))
    primaries(desk, field(Cedar=10))
    assert names(desk) == {CEDAR: SLIP}
    desk.do(confirm(**{SLIP: CEDAR}))
    assert shown(desk) == ([ALDER, BIRCH, CEDAR], 2)


def test_a_slip_for_any_stored_spelling_is_matched():
    desk = InputDesk()
    desk.add(dem_candidate="Michael Bloomberg")
    desk.add(pollster="Pollster B", dem_candidate="Michael Blomberg")
    assert names(desk) == {"Michael Blomberg": "Mike Bloomberg"}


def test_two_names_in_one_poll_are_two_people():
    desk = InputDesk()
    primaries(desk, field(), field(Elder=10))
    assert names(desk) == {}
    primaries(desk, field(Dogwood=10), from_feed=True)
    with pytest.raises(InputError, match="two people"):
        desk.check(confirm(**{"Candidate Dogwood": ALDER}))


@pytest.mark.parametrize("kind", [PRIMARIES, POLLS], ids=lambda kind: kind.name)
def test_a_poll_counts_without_a_minor_name_that_waits(kind):
    desk = InputDesk()
    desk.add(kind)
    terms = {"others": write_shares({CEDAR: 1}), "other": 1, "ballot_size": 3}
    poll = desk.add(
        kind,
        pollster="Pollster B",
        from_feed=True,
        **(terms if kind is POLLS else {"shares": field(Cedar=1)}),
    )
    column = "others" if kind is POLLS else "shares"
    [row] = waiting(desk, kind).to_dict("records")
    assert (row["left_out"], CEDAR in row[column]) == ("", True)
    assert "the rest of the poll counts" in row["waiting"]
    desk.do(correction(amend=pb.Amendment(kind=kind.name, poll_id=poll, shares={CEDAR: 2}, sample_size=900)))
    then = desk.snapshot()
    assert (len(then[kind]), b"Cedar" in encode_snapshot(then)) == (2, False)
    stored = desk.inputs.holdings.ledger.stored_by(kind, 2)
    assert rows_among(then, {kind.name: stored})[kind.name]["poll_id"].tolist() == [poll]
    desk.do(confirm(CEDAR))
    assert read_shares(desk.snapshot()[kind][column].iloc[-1])[CEDAR] == 1


def test_either_partys_candidate_waits_and_is_shown_by_the_confirmed_name():
    desk = InputDesk()
    desk.add()
    desk.add(pollster="Pollster B", sample_size=700, rep_candidate="Candidate Rowann")
    assert (names(desk), len(desk.snapshot().polls)) == ({"Candidate Rowann": ROWAN}, 1)
    desk.do(confirm(**{"Candidate Rowann": "rowan"}))
    [pairing] = pairings(CYCLE, DAY, *desk.inputs.holdings.for_readers(DAY, desk.now))
    assert (pairing.rep_candidate, pairing.polls) == (ROWAN, 2)


def test_names_that_the_cycle_knows_never_wait():
    desk = InputDesk()
    desk.do(nominee(ALDER, "2027-01-01"))
    primaries(desk, field())
    known = ["Birch", "CANDIDATE ALDER", "AOC", "Generic Democrat", ""]
    desk.add(pollster=list("ABCDE"), dem_candidate=known, rep_candidate="J.D. Vance", from_feed=True)
    assert (names(desk), desk.plan.new_names) == ({}, {})
    desk.add(pollster="F", from_feed=True)
    assert names(desk) == {ROWAN: ""}
    desk.do(nominee(ROWAN, "2027-01-01", "rep"))
    assert names(desk) == {}


def test_a_name_in_either_kind_of_poll_is_settled_for_both():
    desk = InputDesk()
    primaries(desk, field(), from_feed=True)
    assert shown(desk) == ([], 0)
    desk.add(rep_candidate=BIRCH)
    assert f"“{ALDER}”, “{BIRCH}” wait no longer" in said(desk)
    assert shown(desk) == ([ALDER, BIRCH], 1)
    desk.do(pb.UndoImportRequest(id=2, reason="made up"))
    assert shown(desk) == ([], 0)


def test_accepting_a_row_that_waits_only_for_names_confirms_them_and_says_so():
    desk = InputDesk()
    poll = primaries(desk, field(), field(), from_feed=True)
    told = desk.do(correction(accept=pb.Acceptance(kind="primaries", row_id=poll)))
    assert f"“{ALDER}”, “{BIRCH}” now count as 2 new candidates" in told.effects[0]
    assert shown(desk) == ([ALDER, BIRCH], 2)
    desk.do(undo(1))
    assert shown(desk) == ([], 0)


def test_neither_accepted_figures_nor_another_pollster_confirms_a_name():
    swapped, desk = {"unit": "CA", "dem": 34, "rep": 60}, InputDesk()
    poll = desk.add(**swapped, from_feed=True)
    [row] = waiting(desk, POLLS).to_dict("records")
    assert (row["suspect"], "swapped" in row["waiting"], ALDER in row["waiting"]) == (True, True, True)
    for changed in (True, False):
        told = desk.do(correction(accept=pb.Acceptance(row_id=poll)))
        assert (told.changed, "confirms no name" in " ".join(told.effects)) == (changed, True)
    desk.do(undo(1))

    rows = surveys(POLLS, **swapped)
    reading = Reading(rows.assign(line=np.arange(1) + 2), (), "plain")
    plan = plan_import(POLLS, reading, desk.inputs.holdings, desk.now, accept_suspect=True)
    assert (plan.stores_rows, len(plan.new_names), plan.names.released) == (True, 2, ())

    desk.add(unit="CA", dem=36, rep=58, pollster="Pollster B", end_date="2027-03-09", from_feed=True)
    assert (waiting(desk, POLLS)["suspect"].tolist(), len(desk.snapshot().polls)) == ([False, False], 0)
    desk.do(confirm(ALDER, ROWAN))
    assert len(desk.snapshot().polls) == 2


def test_confirming_a_name_accepts_no_figures():
    desk = InputDesk()
    desk.add(unit="CA", dem=34, rep=60, from_feed=True)
    desk.do(confirm(ALDER, ROWAN))
    assert (waiting(desk, POLLS)["suspect"].tolist(), len(desk.snapshot().polls)) == ([True], 0)


def test_a_second_editor_hears_who_got_there_first():
    desk = InputDesk()
    primaries(desk, field(Cedar=9), field(Cedar=9), field(Cedr=9))
    desk.do(confirm(**{SLIP: CEDAR}))
    told = desk.do(confirm(SLIP), "Editor B")
    assert (told.changed, told.first_author) == (False, "Editor A")
    assert f"already counts as “{CEDAR}”" in told.effects[0]
    with pytest.raises(NotFoundError, match="no poll names"):
        desk.check(confirm("Candidate Hazel"))


def test_a_row_imported_under_a_confirmation_waits_once_that_is_undone():
    desk = InputDesk()
    primaries(desk, field(Cedar=9), field(Cedar=9), field(Cedr=9))
    desk.do(confirm(SLIP))
    primaries(desk, field(Cedr=8))
    assert len(waiting(desk)) == 0
    desk.do(undo(1))
    assert len(waiting(desk)) == 2


def test_a_retracted_or_struck_name_needs_no_editor_and_an_embargoed_one_is_not_sent_out():
    desk = InputDesk()
    primaries(desk, field())
    poll = primaries(desk, field(Cedar=9), from_feed=True)
    desk.do(correction(retract=pb.Retraction(kind="primaries", poll_id=poll)))
    primaries(desk, field(Hazel=9), from_feed=True, embargo=desk.now + timedelta(days=1))
    assert "Hazel" not in repr(waiting_notice(desk.plan, "a feed"))
    assert names(desk) == {"Candidate Hazel": ""}
    desk.do(correction(strike=pb.Striking(candidate="Candidate Hazel")))
    assert (names(desk), len(waiting(desk))) == ({}, 0)


def test_polls_that_are_never_stored_lose_their_near_misses():
    cells = [field(Cedar=9)] * 3 + [field(Cedr=9), field(Cedr=1)]
    rows = surveys(PRIMARIES, shares=cells, pollster=list("ABCDE"))
    kept, near = without_near_misses(PRIMARIES, rows, CYCLE)
    assert kept["shares"].tolist() == [*cells[:3], field()]
    assert left_out_notes(near)[0].startswith(f"“{SLIP}” may be “{CEDAR}”, so the name is left out")
    assert without_near_misses(PRIMARIES, rows, CYCLE, confirmed=[SLIP])[0].equals(rows)


@pytest.mark.archive
@pytest.mark.slow
@pytest.mark.parametrize(("kind", "year"), [(PRIMARIES, 2020), (POLLS, 2024)], ids=["primaries", "polls"])
def test_the_archive_raises_no_false_alarm_and_most_slips_are_matched(kind, year):
    _, alarms, slips, missed = score(kind, year)
    assert (alarms, len(missed) < 0.05 * slips) == ([], True)
