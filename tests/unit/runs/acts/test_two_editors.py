"""Two editors read dry runs and confirm them, in any order, while polls come and Runs finish.

What an Outcome says is checked against what readers then get from the Catalogue.
"""

import re
from contextlib import suppress

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from ballotcast.errors import BallotcastError, InputError, StateError
from ballotcast.v1 import run_service_pb2 as pb
from tests.made_up_desk import CYCLE, MadeUpDesk
from tests.unit.runs.policy.test_invariant import PICKS, SEEDED, recent

EDITORS = st.sampled_from(["Editor A", "Editor B"])
NOTES = st.sampled_from(["", "One", "Two"])
LIVES = st.sampled_from([0, pb.NOTE_LIFE_STANDING, pb.NOTE_LIFE_PAUSE, pb.NOTE_LIFE_APPROVAL])


class TwoEditors(RuleBasedStateMachine):
    sends_etag = True

    def __init__(self):
        super().__init__()
        self.desk, self.screens = MadeUpDesk(), {}
        self.desk.run()

    def look(self, editors, *act, **fields):
        for editor in editors:
            with suppress(BallotcastError):
                before = self.desk.state
                self.screens[editor] = act, fields, self.desk.decide(*act, editor, **fields).outcome, before
                assert self.desk.state == before, "a dry run changed something"

    @rule(points=st.sampled_from([1, 7, -30]), finish=st.booleans())
    def a_poll_comes(self, points, finish):
        self.desk.add(10, points)
        self.desk.run() if finish else self.desk.start()

    @rule(pick=PICKS)
    def a_poll_is_retracted(self, pick):
        if poll := recent(self.desk.polls, pick):
            self.desk.change(poll, retracted=True)

    @rule(
        editors=st.lists(EDITORS, min_size=1, max_size=2),
        what=st.sampled_from(["approve", "withdraw", "cancel"]),
        pick=PICKS,
        note=NOTES,
    )
    def look_at_a_run(self, editors, what, pick, note):
        texts = {"readers_note": note} if what == "approve" else {"note": note or "Wrong"}
        self.look(editors, what, recent(self.desk.runs.values(), pick), **texts)

    @rule(editors=st.lists(EDITORS, min_size=1, max_size=2), pick=PICKS)
    def look_at_a_poll(self, editors, pick):
        self.look(editors, "withdraw poll", recent(self.desk.polls, pick), note="Wrong")

    @rule(
        editors=st.lists(EDITORS, min_size=1, max_size=2),
        action=st.sampled_from(
            [pb.ACTION_PAUSE, pb.ACTION_RESUME, pb.ACTION_NOTE, pb.ACTION_ON, pb.ACTION_OFF, pb.ACTION_KEEP]
        ),
        note=NOTES,
        life=LIVES,
    )
    def look_at_publishing(self, editors, action, note, life):
        noted = action in (pb.ACTION_PAUSE, pb.ACTION_RESUME, pb.ACTION_NOTE)
        self.look(editors, "publishing", action, note=note * noted, life=life * (action == pb.ACTION_NOTE))

    @rule(editors=st.lists(EDITORS, min_size=1, max_size=2))
    def confirm(self, editors):
        for editor in editors:
            if editor in self.screens:
                self.confirm_screen(editor, *self.screens.pop(editor))

    def confirm_screen(self, editor, act, fields, seen, state_seen):
        desk, before, notes = self.desk, self.desk.state, self.desk.notes()
        try:
            decision = desk.decide(*act, editor, reason="Why", **fields)
            told = desk.carry_out(decision, seen.etag * self.sends_etag)
        except (InputError, StateError):
            assert desk.state == before != state_seen or desk.outdated, "refused though nothing had moved"
            return
        assert (desk.log[-1].author, "Why" in desk.log[-1].reason) == (editor, True)
        assert told.changed == (desk.state != before), "it did other than it said"
        if told.changed:
            assert decision.outcome == seen, "the outcome is not the dry run"
            self.check_words(" ".join(told.effects), notes)

    def check_words(self, words, notes_before):
        bulletin, notes = self.desk.catalogue.bulletin(CYCLE), self.desk.notes()
        for run_id in re.findall(r"Readers' latest is .*?\(Run (\w+)\)", words):
            assert bulletin.run_id == run_id
        assert not ("Readers have no forecast" in words and bulletin.run_id)
        if said := re.findall(r"note (stays|is down|is replaced. Its text was): “(\w+)”", words):
            assert sorted(text for _, text in said) == sorted(notes_before)
            new = [self.desk.log[-1].note] * ("Readers see your note" in words)
            assert sorted(notes) == sorted([text for fate, text in said if fate == "stays"] + new)
        if "Publishing has resumed" in words:
            assert bulletin.HasField("pause_time") == ("notice stays" in words)
        if "next Run will be held" in words:
            self.desk.today += 1
            assert self.desk.run().holds
            self.desk.today = min(self.desk.today, 30)


def test_the_dry_run_equals_the_outcome_unless_the_state_has_moved_and_then_the_act_is_refused():
    run_state_machine_as_test(TwoEditors, settings=SEEDED)


def test_the_check_catches_a_confirmation_that_names_no_dry_run():
    class Hurried(TwoEditors):
        sends_etag = False

    with pytest.raises(AssertionError, match="not the dry run"):
        run_state_machine_as_test(
            Hurried, settings=settings(SEEDED, phases=[Phase.generate], report_multiple_bugs=False)
        )
