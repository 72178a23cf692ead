"""In any order of events, no reader sees a figure from inputs that the desk has not let out.

The ledger of what is let out is kept here, from what the desk did and what readers had. It never asks the policy.
"""

from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from ballotcast.errors import NotFoundError, StateError
from ballotcast.runs.products import FORECAST, product_named
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE
from tests.made_up_desk import CYCLE, JUMP, SENATE, MadeUpDesk, day_of

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=80,
    stateful_step_count=40,
    suppress_health_check=list(HealthCheck),
)
LAST_DAY = 7
DAYS, PICKS = st.integers(1, LAST_DAY), st.integers(0, 5)


def recent(items, pick):
    items = list(items)
    return items[-1 - pick % len(items)] if items else None


class Newsroom(RuleBasedStateMachine):
    desk_class = MadeUpDesk

    @initialize(
        approve_every_run=st.sampled_from([False] * 4 + [True]),
        product=st.sampled_from([FORECAST, product_named("general"), SENATE]),
    )
    def open(self, approve_every_run, product):
        self.desk = self.desk_class(4, approve_every_run, product)
        self.let_out, self.banned, self.withdrawn_days = set(), set(), set()
        self.approved, self.paused, self.seen = set(), False, {}
        finish = self.desk.finish

        def finish_and_record(run, failed_checks=()):
            self.record_a_pass(run, failed_checks)
            finished = finish(run, failed_checks)
            self.readers_see_only_what_was_let_out()
            return finished

        self.desk.finish = finish_and_record
        self.desk.run()

    def closed(self):
        return self.paused or self.desk.frozen or self.desk.approve_every_run

    def readers_run(self):
        with suppress(NotFoundError):
            return self.desk.catalogue.standing(CYCLE, product=self.desk.product)

    def record_a_pass(self, run, failed_checks):
        """An open desk lets out the polls of a sound Run that is as late as the readers' and close to it."""
        desk, had = self.desk, self.readers_run()
        close = not had or (run.as_of >= had.as_of and abs(desk.figure(run) - desk.figure(had)) <= JUMP)
        if close and not failed_checks and not self.closed():
            self.let_out |= desk.polls_of[run.id] - self.banned

    @rule(day=DAYS, points=st.sampled_from([1, -4, 7, -30]), embargoed=st.booleans(), then_run=st.booleans())
    def import_a_poll(self, day, points, embargoed, then_run):
        self.desk.add(min(day, self.desk.today), points, embargoed)
        if then_run:
            self.desk.run()

    @rule(pick=PICKS, change=st.sampled_from([{"embargoed": False}, {"retracted": True}]))
    def lift_an_embargo_or_retract(self, pick, change):
        if poll := recent(self.desk.polls, pick):
            self.desk.change(poll, **change)

    @rule()
    def next_day(self):
        self.desk.today = min(self.desk.today + 1, LAST_DAY)

    @rule(day=DAYS, at_once=st.booleans())
    def start_a_run(self, day, at_once):
        run = self.desk.start(min(day, self.desk.today))
        if at_once:
            self.desk.finish(run)

    @rule(pick=PICKS, failed_checks=st.sampled_from([(), (), ("its 99% is implausible",)]))
    def finish_a_run(self, pick, failed_checks):
        if run := recent(self.desk.unfinished(), pick):
            self.desk.finish(run, failed_checks)

    @rule(first=DAYS, days=st.integers(0, 2))
    def backfill(self, first, days):
        self.desk.backfill(first, min(first + days, self.desk.today - 1))

    @rule(pick=PICKS)
    def approve(self, pick):
        run = recent(self.desk.runs.values(), pick)
        with suppress(StateError):
            if self.desk.approve(run):
                self.approved.add(run.id)
                self.let_out |= self.desk.polls_of[run.id]
                self.banned -= self.desk.polls_of[run.id]
                self.withdrawn_days.discard(run.as_of)

    @rule(pick=PICKS)
    def withdraw_a_run(self, pick):
        run = recent(self.desk.runs.values(), pick)
        with suppress(StateError):
            self.desk.withdraw(run)
            assert run.id not in self.reachable()
            if run.id in self.seen:
                self.withdrawn_days.add(run.as_of)

    @rule(pick=PICKS)
    def withdraw_a_poll(self, pick):
        poll = recent(self.desk.polls, pick)
        with suppress(StateError, NotFoundError):
            if poll and self.desk.withdraw_poll(poll):
                self.banned.add(poll)
                self.let_out.discard(poll)
                self.withdrawn_days |= {
                    run.as_of for run in self.seen.values() if poll in self.desk.polls_of[run.id]
                }

    @rule()
    def pause_or_resume(self):
        self.paused = not self.paused
        self.desk.act(pb.ACTION_PAUSE if self.paused else pb.ACTION_RESUME)

    @rule()
    def freeze_or_thaw(self):
        had = self.readers_run()
        self.desk.frozen = had.id if had and not self.desk.frozen and self.desk.product == FORECAST else ""

    def reachable(self):
        """Gather every Run that a reader can get: by its id, by a day, in the history, on a stream or as the night."""
        catalogue, product, found = self.desk.catalogue, self.desk.product, []
        for name in self.desk.runs:
            with suppress(NotFoundError):
                found.append(catalogue.published(name, product.office))
        for day in ("", *(f"{CYCLE}-05-{day:02}" for day in range(1, LAST_DAY + 1))):
            with suppress(NotFoundError):
                found.append(catalogue.standing(0, day, product))
        with suppress(NotFoundError):
            found += [*catalogue.of_cycle(CYCLE, product).days, *catalogue.of_cycle(CYCLE, product).shown]
        names = [catalogue.bulletin(CYCLE, product).run_id, self.desk.frozen]
        return {run.id: run for run in [*found, *(self.desk.runs[name] for name in names if name)]}

    @invariant()
    def readers_see_only_what_was_let_out(self):
        reachable = self.reachable()
        for run in reachable.values():
            assert self.desk.polls_of[run.id] <= self.let_out, "a poll that was not let out"
            if run.id not in self.seen and run.id not in self.approved:
                assert not self.closed(), "something moved while the desk was closed"
                assert run.as_of not in self.withdrawn_days, "a withdrawn day came back unreviewed"
        self.seen = reachable
        while self.desk.hooks:
            run, text = self.desk.hooks.pop()
            assert "%" not in text or run.id in reachable, "the webhook gave an unpublished figure"


def test_no_reader_sees_what_the_desk_has_not_let_out():
    run_state_machine_as_test(Newsroom, settings=SEEDED)


class FirstReleasesDesk(MadeUpDesk):
    """Release 0.1.0 published any Run of an earlier day than the readers', since it only added to the history."""

    def finish(self, run, failed_checks=()):
        had = self.series.standing
        if failed_checks or self.approve_every_run or self.acts or self.frozen or not had:
            return super().finish(run, failed_checks)
        if (day_of(had), had.kind == RUN_KIND_LIVE) <= (day_of(run), run.kind == RUN_KIND_LIVE):
            return super().finish(run)
        run = deepcopy(run)
        run.state, run.publication = pb.RUN_STATE_FINISHED, pb.PUBLICATION_PUBLISHED
        return self.store([run])


def test_the_ledger_catches_the_rule_of_the_first_release():
    class OldNewsroom(Newsroom):
        desk_class = FirstReleasesDesk

    newsroom = OldNewsroom()
    newsroom.open(approve_every_run=False, product=FORECAST)
    newsroom.import_a_poll(day=1, points=-30, embargoed=False, then_run=True)
    with pytest.raises(AssertionError, match="not let out"):
        newsroom.start_a_run(day=2, at_once=True)
