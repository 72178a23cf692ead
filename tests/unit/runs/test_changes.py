"""What a watcher hears, on made-up Runs."""

import pytest

from ballotcast.errors import InputError
from ballotcast.runs.changes import Cursor, next_step
from ballotcast.runs.policy.catalogue import Catalogue, Nights
from ballotcast.runs.products import product_named
from ballotcast.v1 import internal_pb2
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE
from ballotcast.v1.forecast_service_pb2 import Night


class Desk:
    def __init__(self):
        self.message, self.cursor = internal_pb2.Catalogue(), None

    def _now(self):
        self.message.edition += 1
        return {"seconds": self.message.edition}

    def publish(self, name, day="2028-06-10", cycle=2028):
        self.message.runs.add(
            id=name,
            cycle=cycle,
            as_of=day,
            kind=RUN_KIND_LIVE,
            publication=pb.PUBLICATION_PUBLISHED,
            publish_time=self._now(),
        )

    def withdraw(self, *names):
        now = self._now()
        for run in self.message.runs:
            if run.id in names:
                run.publication = pb.PUBLICATION_WITHDRAWN
                run.reviews.add(note="Wrong", review_time=now)

    def note(self, text):
        self.message.acts.add(cycle=2028, action=pb.ACTION_NOTE, note=text, act_time=self._now())

    def heard(self):
        """Each step as the Run to show and the Run withdrawn. The cursor travels as text, as it does to a client."""
        steps = []
        while step := next_step(Catalogue(self.message), 0, self.cursor and Cursor.read(self.cursor)):
            self.cursor = step.cursor.text
            steps.append((step.standing and step.standing.id, step.withdrawn and step.withdrawn.run_id))
        return steps


@pytest.fixture
def desk():
    made = Desk()
    made.publish("old"), made.publish("A")
    assert made.heard() == [("A", None)]
    return made


def test_every_missed_publication_comes_once_and_in_order(desk):
    desk.publish("C"), desk.publish("B"), desk.publish("backfilled", "2028-06-01")
    assert (desk.heard(), desk.heard()) == ([("C", None), ("B", None), ("B", None)], [])


def test_a_backfilled_day_is_named_and_never_shown_as_the_latest(desk):
    desk.publish("backfilled", "2028-06-01")
    step = next_step(Catalogue(desk.message), 0, Cursor.read(desk.cursor))
    assert (step.standing.id, step.bulletin.run_id, step.earlier_day.id) == ("A", "A", "backfilled")


def test_a_freeze_is_a_change(desk):
    nights = Nights((Night(forecast={"run_id": "A", "cycle": 2028}),), 1)
    assert next_step(Catalogue(desk.message, nights), 0, Cursor.read(desk.cursor)).bulletin.frozen


def test_a_tracker_has_changes_of_its_own(desk):
    cursor = next_step(Catalogue(desk.message), 0, None, product_named("approval")).cursor
    desk.publish("T")
    desk.message.runs[-1].tracker = "approval"
    assert (
        next_step(Catalogue(desk.message), 0, cursor, product_named("approval")).bulletin.run_id,
        desk.heard(),
    ) == (
        "T",
        [],
    )


def test_a_withdrawal_comes_with_what_stands_in_its_place(desk):
    desk.withdraw("A"), desk.publish("B")
    assert desk.heard() == [("old", "A"), ("B", None)]


def test_a_run_that_came_and_went_unseen_is_reported_but_never_shown(desk):
    desk.publish("B"), desk.withdraw("B")
    assert desk.heard() == [("A", "B")]


def test_runs_withdrawn_in_one_act_are_each_reported(desk):
    desk.withdraw("A", "old")
    assert desk.heard() == [(None, "A"), (None, "old")]
    desk.cursor = None
    assert desk.heard() == [(None, "A")]


def test_an_editors_note_sends_the_forecast_again(desk):
    desk.note("Candidate A has withdrawn")
    assert desk.heard() == [("A", None)]


def test_a_withdrawal_is_not_missed_when_a_later_cycle_takes_over(desk):
    desk.withdraw("A"), desk.publish("B", "2032-01-01", 2032)
    assert desk.heard() == [(None, "A"), ("B", None)]


def test_a_watch_that_began_before_any_run_misses_none():
    desk = Desk()
    assert desk.heard() == [(None, None)]
    desk.publish("A"), desk.publish("B")
    assert desk.heard() == [("A", None), ("B", None)]


def test_after_a_restore_the_watcher_is_brought_back_to_what_stands(desk):
    del desk.message.runs[1]
    assert desk.heard() == [("old", None)]


@pytest.mark.parametrize("text", ["x", "00", "é"])
def test_a_cursor_that_is_not_ours_is_refused(text):
    with pytest.raises(InputError, match="cursor"):
        Cursor.read(text)
