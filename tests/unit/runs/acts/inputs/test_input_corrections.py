"""What corrections and undoings say, and what they then do. Every figure is made up."""

from datetime import timedelta

import pytest

from ballotcast.errors import InputError, StateError
from ballotcast.inputs.kinds import APPROVAL, POLLS
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.rows import row_details
from ballotcast.wire.tables import encode_snapshot
from tests.made_up_inputs import NOW, InputDesk, correction, said

TOMORROW, LATER = NOW + timedelta(days=1), NOW + timedelta(days=2)
NAME = "Pollster A, US, 2027-03-01 to 2027-03-03"
SWAPPED = {"pollster": "Pollster S", "unit": "CA", "dem": 34, "rep": 60}
ACTS = {
    "amend": lambda poll: {"amend": pb.Amendment(poll_id=poll, dem=47)},
    "retract": lambda poll: {"retract": pb.Retraction(poll_id=poll)},
    "embargo": lambda poll: {"embargo": pb.Embargoing(poll_id=poll, until_time=TOMORROW)},
    "exclude": lambda _: {"exclude": pb.Exclusion(pollster="Pollster A")},
    "grade": lambda _: {"grade": pb.Grading(pollster="Pollster A", score=80)},
    "alias": lambda _: {"alias": pb.Aliasing(spelling="Pollster A", name="Pollster Z")},
    "strike": lambda _: {"strike": pb.Striking(candidate="Candidate Alder")},
}


@pytest.fixture
def desk():
    return InputDesk()


def undo(number):
    return pb.UndoCorrectionRequest(id=number, reason="made up")


def undo_import(number):
    return pb.UndoImportRequest(id=number, reason="made up")


def shown(desk, poll):
    return row_details(desk.inputs.holdings, "polls", poll, desk.now)


@pytest.mark.parametrize("action", ACTS)
def test_the_second_editor_is_told_who_was_first_even_from_an_old_screen(desk, action):
    poll = desk.add()
    request = correction(shown(desk, poll).row.etag * (action in ("amend", "retract")), **ACTS[action](poll))
    seen = desk.check(request, "Editor B").etag
    assert desk.do(request).changed
    second = desk.do(request, "Editor B", seen)
    assert (second.changed, second.first_author, len(desk.inputs.corrections)) == (False, "Editor A", 1)

    assert desk.do(undo(1), "Editor B").changed
    assert (second := desk.do(undo(1))).first_author == "Editor B"
    assert not second.changed
    assert "Pollster A" in second.summary or action == "strike"


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("Polster B", "No poll or rating has the name “Polster B”"),
        ("pollster b", "“pollster b” just as you typed it, though the desk has it as “Pollster B”"),
    ],
)
def test_an_alias_to_a_mistyped_name_says_so(desk, name, warning):
    desk.add(), desk.add(pollster="Pollster B")
    assert warning in said(desk.check(correction(alias=pb.Aliasing(spelling="Pollster A", name=name))))


def test_an_alias_says_that_it_changes_a_score(desk):
    desk.add(), desk.add(pollster="Pollster B")
    desk.do(correction(grade=pb.Grading(pollster="Pollster B", score=80)))
    told = said(desk.do(correction(alias=pb.Aliasing(spelling="Pollster A", name="Pollster B"))))
    assert "Its polls now have a score of 80 and a bias of 0.0, in place of a score of 54" in told
    assert "typed" not in told
    assert "renames" not in told


def test_the_log_names_an_amended_poll_with_its_figures_before_and_after(desk):
    poll = desk.add()
    told = desk.do(correction(amend=pb.Amendment(poll_id=poll, dem=47, sponsor="Group A")))
    before, after = (f"Candidate Alder {dem}; Candidate Rowan 44 (800 RV)" for dem in (46, 47))
    assert told.summary == f"{NAME}: {before} became {after}; sponsor none became Group A (poll {poll})"
    assert f"{NAME} now reads {after}, in place of {before}." in told.effects
    assert f"undone: {after} became {before}" in desk.do(undo(1)).summary


def test_retracting_one_version_says_which_counts_instead(desk):
    poll = desk.add(population=["lv", "rv"], dem=[47, 45])
    told = desk.do(correction(retract=pb.Retraction(row_id=shown(desk, poll).row.row_id)))
    assert f"{NAME} now counts as Candidate Alder 45; Candidate Rowan 44 (800 RV)." in told.effects
    assert desk.counted("dem") == [45]


def test_an_exclusion_counts_each_kind_of_poll_and_is_refused_once_there_are_more(desk):
    desk.add(), desk.add(APPROVAL)
    request = correction(exclude=pb.Exclusion(pollster="Pollster A"))
    seen = desk.check(request)
    assert "1 general-election poll will stop counting" in said(seen)
    assert "1 approval poll will stop counting" in said(seen)
    desk.add(end_date="2027-04-03")
    with pytest.raises(StateError, match="2 general-election polls will stop counting"):
        desk.do(request, seen=seen.etag)


def test_undoing_an_embargo_says_that_the_poll_goes_out_and_a_second_lifting_who_lifted_it(desk):
    poll = desk.add()
    desk.do(correction(**ACTS["embargo"](poll)))
    assert "1 general-election poll will start to count" in said(desk.check(undo(1)))
    lift = correction(embargo=pb.Embargoing(poll_id=poll))
    assert "has started to count" in said(desk.do(lift, "Editor B"))
    assert desk.do(lift).first_author == "Editor B"


def test_accepting_needs_no_reason_names_the_doubt_and_can_be_undone(desk):
    poll = desk.add(**SWAPPED)
    request = pb.CreateCorrectionRequest(correction=pb.Correction(accept=pb.Acceptance(row_id=poll)))
    assert "the sides may be swapped" in said(desk.check(request))
    assert desk.counted() == []
    assert "has started to count: Pollster S" in said(desk.do(request))
    assert desk.counted() == ["Pollster S"]
    assert desk.do(request, "Editor B").first_author == "Editor A"
    assert "now waits for an editor: Pollster S" in said(desk.do(undo(1)))
    assert desk.counted() == []


def test_an_acceptance_is_refused_if_the_source_has_since_sent_other_figures(desk):
    request = correction(accept=pb.Acceptance(row_id=desk.add(**SWAPPED)))
    seen = desk.check(request).etag
    desk.add(**SWAPPED | {"dem": 24})
    with pytest.raises(StateError, match="Candidate Alder 24"):
        desk.do(request, seen=seen)


def test_an_amendment_says_whether_a_waiting_poll_then_counts(desk):
    poll = desk.add(**SWAPPED)
    assert "still waits" in said(desk.do(correction(amend=pb.Amendment(poll_id=poll, sample_size=900))))
    swap = correction(amend=pb.Amendment(poll_id=poll, dem=60, rep=34))
    assert "has started to count" in said(desk.do(swap))
    assert desk.do(correction(accept=pb.Acceptance(row_id=poll)), "Editor B").first_author == "Editor A"


@pytest.mark.parametrize("dem", [34, 33])
def test_undoing_an_import_that_only_accepted_a_row_says_that_it_waits_again(desk, dem):
    desk.add(**SWAPPED)
    desk.add(**SWAPPED | {"dem": dem}, accept=True)
    told, only_accepted = said(desk.do(undo_import(2))), dem == SWAPPED["dem"]
    assert ("took back its acceptance of 1 row" in told) == only_accepted
    assert ("took out" in told, "brought back" in told) == (not only_accepted,) * 2
    assert "now waits for an editor: Pollster S" in told


def test_undoing_an_import_says_beforehand_which_rows_stay_and_that_a_feed_returns(desk):
    desk.add(pollster=["Pollster A", "Pollster B", "Pollster C"], dem=[46, 45, 44], feed=True)
    desk.add(pollster=["Pollster A", "Pollster B"], dem=[46, 47])
    before = said(desk.check(undo_import(1)))
    assert f"1 of its rows will stay, because a later import (2) held it too: {NAME}." in before
    assert "stored 1 of its rows anew, and those figures will stay: Pollster B" in before
    assert "1 general-election poll will stop counting: Pollster C" in before
    assert "The feed made-up will bring its rows again" in before
    assert (
        f"1 of its rows stays, because a later import (2) held it too: {NAME}"
        in desk.do(undo_import(1)).summary
    )
    assert desk.counted("pollster", "dem") == [("Pollster A", 46), ("Pollster B", 47)]
    second = desk.do(undo_import(1), "Editor B")
    assert (second.changed, second.first_author) == (False, "Editor A")
    assert NAME in second.summary


@pytest.mark.parametrize("act", ["amend", "retract", "embargo", "exclude"])
def test_correcting_a_poll_that_counts_says_that_published_runs_stay(desk, act):
    poll = desk.add()
    terms = {"exclude": pb.Exclusion(pollster="Pollster A")} if act == "exclude" else ACTS[act](poll)
    assert "stay until they are withdrawn" in said(desk.check(correction(**terms)))


def test_a_correction_needs_a_reason_but_its_dry_run_does_not(desk):
    request = pb.CreateCorrectionRequest(correction=pb.Correction(retract=pb.Retraction(poll_id=desk.add())))
    with pytest.raises(InputError, match="give a reason"):
        desk.do(request)
    request.validate_only = True
    assert desk.check(request).changed


@pytest.mark.parametrize("hidden", [{}, {"population": "lv"}], ids=["a revision", "another version"])
def test_an_amendment_of_the_embargoed_part_leaves_no_trace_until_it_lifts(desk, hidden):
    poll = desk.add()
    desk.add(dem=49, embargo=TOMORROW, **hidden)
    public, details = encode_snapshot(desk.snapshot()), shown(desk, poll)
    [row] = [each for each in (details.row, *details.versions) if each.cells["dem"] == "49"]
    told = desk.do(correction(amend=pb.Amendment(row_id=row.row_id, rep=41, sponsor="Group A")))
    assert "no part of this reaches readers" in said(told)
    assert encode_snapshot(desk.snapshot()) == public
    assert desk.counted("dem", "rep", "sponsor", now=LATER) == [(49, 41, "Group A")]

    desk.do(undo_import(2))
    assert desk.counted("dem", "rep", now=LATER) == [(46, 44)]
    assert shown(desk, poll).row.cells["rep"] == "44"


@pytest.mark.parametrize("hidden", [{}, {"population": "lv"}], ids=["a revision", "another version"])
def test_an_amendment_of_the_public_part_counts_at_once_and_spares_the_rest(desk, hidden):
    poll = desk.add()
    desk.add(dem=49, embargo=TOMORROW, **hidden)
    told = desk.do(correction(amend=pb.Amendment(poll_id=poll, rep=43, public_figures=not hidden)))
    assert "49" not in said(told)
    assert desk.counted("dem", "rep") == [(46, 43)]
    assert desk.snapshot()[POLLS]["dem"].tolist() == [46]
    assert desk.counted("dem", "rep", now=LATER) == [(49, 44)]

    desk.do(undo_import(2))
    assert desk.counted("dem", "rep", now=LATER) == [(46, 43)]
    assert shown(desk, poll).row.cells["rep"] == "43"
