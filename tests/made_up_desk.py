"""A desk with no servers, for testing the publication policy. Its polls and figures are made up.

A poll moves the chance by a set number of points from its day on, and a Run's figure is the sum.
"""

from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ballotcast.errors import NotFoundError
from ballotcast.runs.acts import publication_acts, reviews
from ballotcast.runs.acts.outcome import answer_with
from ballotcast.runs.input_dependents import Dependents
from ballotcast.runs.policy import decisions
from ballotcast.runs.policy.acts import STANDING_ACTIONS
from ballotcast.runs.policy.catalogue import Catalogue, Nights
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.holds import Findings, day_to_vet, doubted, rival
from ballotcast.runs.policy.series import Series
from ballotcast.runs.policy.webhook import run_text
from ballotcast.runs.products import FORECAST, product_named, product_of
from ballotcast.runs.repeats import needs_recomputing
from ballotcast.runs.states import has_ended
from ballotcast.runs.subject import Subject
from ballotcast.v1 import internal_pb2
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE, RUN_KIND_RECOMPUTED, Forecast
from ballotcast.v1.forecast_service_pb2 import Night

CYCLE, JUMP = 2028, 10
SENATE = product_named(office="senate")


@dataclass(eq=False)
class Poll:
    day: int
    points: int
    embargoed: bool = False
    retracted: bool = False


def day_of(run):
    return int(run.as_of[-2:])


class MadeUpDesk:
    def __init__(self, today=10, approve_every_run=False, product=FORECAST):
        self.today, self.approve_every_run, self.product = today, approve_every_run, product
        self.polls, self.runs, self.polls_of, self.acts, self.hooks = [], {}, {}, [], []
        self.log = []
        self.frozen, self.changes, self._ticks = "", 0, 0

    def now(self):
        self._ticks += 1
        return datetime(CYCLE, 5, 1, tzinfo=UTC) + timedelta(seconds=self._ticks)

    @property
    def series(self):
        return Series(tuple(self.runs.values()), tuple(self.acts), self.frozen, self.product)

    @property
    def state(self):
        started = frozenset(map(product_of, self.runs.values()))
        forecast = Subject(CYCLE, product_named(office=self.product.office))
        return ElectionRuns(
            forecast,
            tuple(self.runs.values()),
            tuple(self.acts),
            self.frozen,
            started,
            self.approve_every_run,
        )

    @property
    def staleness(self):
        secret = {name: "a poll" for name in self.runs if any(poll.embargoed for poll in self.polls_of[name])}
        outdated = {}
        for name, run in self.runs.items():
            if gone := sorted(self.polls.index(poll) for poll in self.polls_of[name] if poll.retracted):
                outdated[name] = pb.OutdatedRun(run=run, changes=[f"It has polls {gone}."], etag=str(gone))
        return reviews.Staleness(secret, outdated)

    @property
    def outdated(self):
        """The readers' Run, by its product, if it has a poll that has been retracted."""
        run, outdated = self.series.standing, self.staleness.outdated
        return {self.product: outdated[run.id]} if run and run.id in outdated else {}

    @property
    def catalogue(self):
        """It is given every Run, so that it alone must keep back what readers may not see."""
        nights = [Night(forecast=Forecast(cycle=CYCLE, run_id=self.frozen))] if self.frozen else []
        return Catalogue(
            internal_pb2.Catalogue(runs=self.runs.values(), acts=self.acts), Nights(tuple(nights), 1)
        )

    def add(self, day, points, embargoed=False):
        self.polls.append(Poll(day, points, embargoed))
        self.changes += 1
        return self.polls[-1]

    def change(self, poll, **fields):
        vars(poll).update(fields)
        self.changes += 1

    def figure(self, run):
        return 50 + sum(poll.points for poll in self.polls_of[run.id])

    def draft(self, day):
        known = [each for each in self.polls if each.day <= day and not (each.embargoed or each.retracted)]
        run = pb.Run(
            id=f"{self.product.office.stored}run{len(self.polls_of)}",
            cycle=CYCLE,
            **self.product.fields,
            as_of=f"{CYCLE}-05-{day:02}",
            kind=RUN_KIND_LIVE if day == self.today else RUN_KIND_RECOMPUTED,
            state=pb.RUN_STATE_SIMULATING,
            snapshot=f"{day} {[self.polls.index(poll) for poll in known]}",
            stamp=str(self.changes),
            models=["ensemble"],
        )
        self.polls_of[run.id] = set(known)
        return run

    def start(self, day=None):
        run = self.draft(day or self.today)
        self.runs[run.id] = run
        return run

    def finish(self, run, failed_checks=()):
        run = deepcopy(self.runs[run.id])
        run.dem_win_probability, other = self.figure(run) / 100, rival(self.series, run)
        jumped = other and abs(self.figure(run) - self.figure(other)) > JUMP
        findings = Findings(
            failed_checks,
            (f"it jumped to {self.figure(run)}%",) if jumped else (),
            embargoed=any(poll.embargoed for poll in self.polls_of[run.id]),
            unsettled=self._unsettled(run),
        )
        return self.store(decisions.finish(self.series, run, findings, self.approve_every_run, self.now()))

    def _unsettled(self, run):
        if not (held := doubted(self.series, run)):
            return ""
        before, came, now = (self.polls_of[each.id] for each in (self.series.standing, held, run))
        return "it still has what came in with a held Run" * bool(
            (came - before) & now or before - came - now
        )

    def run(self, day=None, failed_checks=()):
        return self.finish(self.start(day), failed_checks)

    def backfill(self, first, last):
        """Take the steps that the forecaster takes, and give the days' Runs."""
        made = []
        for day in range(last, first - 1, -1):
            run = self.draft(day)
            if needs_recomputing(self.series, run):
                if latest := day_to_vet(self.series, run, self.approve_every_run):
                    self.run(int(latest[-2:]))
                self.runs[run.id] = run
                made.append(self.finish(run))
        return made

    def store(self, changed):
        self.runs |= {run.id: run for run in changed}
        self.hooks += [(run, run_text(run)) for run in changed]
        return changed[0] if changed else None

    def decide(self, what, subject, author="Editor A", **fields):
        """Give the Decision of an act on a Run, a poll or the cycle, and change nothing."""
        state, now = self.state, self.now()
        if what == "publishing":
            request = pb.ActRequest(cycle=CYCLE, office=self.product.office, action=subject, **fields)
            return publication_acts.change_publishing(state, request, self.outdated, author, now)
        if what == "withdraw poll":
            found = Dependents(
                "a poll", "a poll", tuple(run for run in state.runs if subject in self.polls_of[run.id])
            )
            if not found.runs:
                raise NotFoundError("no Run rests on it")
            return reviews.withdraw_input(
                state, found, pb.WithdrawInputRequest(**fields), self.staleness, author, now
            )
        run, request = self.runs[subject.id], pb.ReviewRunRequest(**fields)
        if what == "approve":
            return reviews.approve(state, [run], request, self.staleness, author, now)
        if what == "cancel":
            return reviews.cancel(run, request.reason, author, now)
        return reviews.withdraw(state, run, request, self.staleness, author, now)

    def carry_out(self, decision, seen_etag=""):
        """Store a Decision as the forecaster does, and give its Outcome."""
        decision.act.outcome.CopyFrom(answer_with(decision.outcome, seen_etag=seen_etag))
        self.log.append(decision.act)
        self.store(decision.runs)
        if decision.outcome.changed and decision.act.action in STANDING_ACTIONS:
            self.acts.append(decision.act)
        return decision.act.outcome

    def _first_run_of(self, decision):
        self.carry_out(decision)
        return decision.runs[0] if decision.runs else None

    def approve(self, run, **fields):
        return self._first_run_of(self.decide("approve", run, **fields))

    def withdraw(self, run):
        return self._first_run_of(self.decide("withdraw", run, note="A note"))

    def withdraw_poll(self, poll):
        return self._first_run_of(self.decide("withdraw poll", poll, note="A note"))

    def act(self, action, author="Editor A", **fields):
        decision = self.decide("publishing", action, author, **fields)
        return decision.act if self.carry_out(decision).changed else None

    def notes(self):
        """The notes that readers see, newest first."""
        note = self.catalogue.bulletin(CYCLE, self.product).editors_note
        return [each.text for each in (note, *note.others) if each.text]

    def unfinished(self):
        return [run for run in self.runs.values() if not has_ended(run)]

    def held(self):
        return [run.id for run in self.runs.values() if run.publication == pb.PUBLICATION_HELD]
