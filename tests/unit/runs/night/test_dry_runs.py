"""With two editors, the AP and arriving counts, an act does what its dry run said, or it is refused.

What was said is held against what readers then have, which the reckoning makes apart from the acts.
"""

from collections import Counter
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from ballotcast.election.units import NAME_OF
from ballotcast.errors import BallotcastError, StateError
from ballotcast.runs.acts.outcome import Outcome, answer_with
from ballotcast.runs.night import reckoner
from ballotcast.runs.night.acts import additions, calls, proposals, rulings, switches
from ballotcast.runs.night.counts import TYPED, count_text
from ballotcast.runs.night.queue import alarms
from ballotcast.runs.night.winners import winner_name
from ballotcast.simulation.night import count_screen
from ballotcast.v1 import forecast_service_pb2 as pb
from ballotcast.v1.night_pb2 import CallUnitsRequest, Expectation
from ballotcast.wire.counts import encode_count
from tests.unit.runs.night.desk import FIRST, SECOND, Night, untimed
from tests.unit.simulation.night.made_up_nights import DAY, frozen_run

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=8,
    stateful_step_count=12,
    suppress_health_check=list(HealthCheck),
)
CODES = ("PA", "WY")
SEEN = Counter()


def quick_night(outlook, forecast, calls, counts=None, expected=None):
    """Stands in for the simulation. Like the estimate, it drifts with every count."""
    night = pb.Night(forecast=forecast, calls=calls)
    drift = sum(map(len, counts.good.values())) % 7 if counts else 0
    for unit in (each for each in night.forecast.units if each.code in CODES):
        unit.dem_win_probability = 0.35 + drift / 20
        unit.rep_win_probability = 1 - unit.dem_win_probability
    return night


@dataclass
class OpenForm:
    act: object
    dry_run: Outcome
    steady: bool
    """True if no count has any bearing on the act."""
    moved_by: set


class Desk(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.night, self.forms, self.chance = Night(), {}, Random(0)

    def moved(self, cause):
        for form in self.forms.values():
            form.moved_by.add(cause)

    def made_up(self, chance, unit):
        count = self.night.count(unit, chance.choice([21.5, 22, 22.5, 23]), chance.choice([30, 31, 60]))
        return replace(count, dem=count.dem * chance.choice([1, 1, 1, 10]), other=chance.choice([None, 7]))

    def any_act(self, chance, unit):
        """Give an act with its arguments, and whether it is given the counts."""
        own = [each.id for each in self.night.stored if each.count.unit == unit][-3:] or [0]
        call = pb.Call(unit=unit, party=chance.choice(["dem", "rep"]))
        final = chance.random() < 0.4 and not self.night.state.HasField("final_time")
        of_counts = [
            *((act, chance.choice(own)) for act in (rulings.accept_count, rulings.dismiss_count)),
            (rulings.restore_count, chance.choice(self.night.state.dismissed_counts or own)),
            (rulings.release_feed, unit),
            *(
                (additions.type_counts, [as_typed(self.made_up(chance, unit))])
                for as_typed in (encode_count, untimed)
            ),
        ]
        others = [
            (calls.make_calls, CallUnitsRequest(calls=[call], confirmed=True)),
            (calls.make_calls, CallUnitsRequest(calls=[call], confirmed=True, change=True)),
            (calls.retract_call, unit, ""),
            (proposals.dismiss_proposal, unit, ""),
            (rulings.hold_feed, unit),
            (switches.expect, Expectation(unit=unit, shift=chance.choice([None, 1, 2]))),
            *((act, chance.random() < 0.6) for act in (switches.switch_estimate, switches.switch_following)),
            (switches.switch_final, final),
        ]
        reopening = [others[-1]] * 20 * self.night.state.HasField("final_time")
        chosen = chance.choice(of_counts + others + reopening)
        return chosen, chosen in of_counts

    def open(self, editor, chosen, of_counts):
        def act():
            book = self.night.book(chosen[1] if chosen[0] is additions.type_counts else ())
            return chosen[0](self.night.state, *[book] * of_counts, *chosen[1:], editor)

        before = deepcopy(self.night.state)
        with suppress(BallotcastError):
            self.forms[editor] = OpenForm(act, act().outcome, not of_counts, set())
        assert self.night.state == before, "a dry run changed the night"

    def bring_news(self, chance, unit):
        count = self.made_up(chance, unit)
        if chance.random() < 0.4:
            self.night.ap_says(**{unit: chance.choice(["dem", "rep", ""])})
            self.moved("the AP")
        elif all(each.count != encode_count(count) for each in self.night.stored):
            self.night.add(count)
            self.moved("a count")

    @rule(seed=st.integers(0, 10**6))
    def the_night_goes_on(self, seed):
        """Acts are drawn evenly, and of two units only, so that editors often cross."""
        self.chance.seed(f"{seed} {self.chance.random()}")
        for _ in range(8):
            self.an_editor_acts(self.chance, self.chance.choice(CODES))

    def an_editor_acts(self, chance, unit):
        self.open(FIRST, *(own := self.any_act(chance, unit)))
        match chance.randrange(6):
            case 0 | 1:
                self.bring_news(chance, unit)
            case 2:
                self.open(SECOND, *own)
                self.confirm(SECOND)
            case 3:  # the second editor confirms a form that has long been open, and leaves another
                self.confirm(SECOND)
                self.open(SECOND, *self.any_act(chance, unit))
        self.confirm(FIRST)

    def confirm(self, editor):
        if not (form := self.forms.pop(editor, None)):
            return
        try:
            acted = form.act()
            told = answer_with(acted.outcome, seen_etag=form.dry_run.etag)
        except StateError:
            assert form.moved_by, "an act was refused, though nothing had moved"
            assert not form.steady or form.moved_by != {"a count"}, (
                "a count refused an act that it has no bearing on"
            )
            SEEN["refused"] += 1
            return
        assert all(editor.reason in entry.reason for entry in acted.entries), "the log lost a reason"
        if not told.changed:
            assert form.moved_by or acted.outcome == form.dry_run
            assert (acted.state, getattr(acted, "new", [])) == (self.night.state, [])
            SEEN["overtaken"] += form.dry_run.changed
            return
        assert acted.outcome.effects == form.dry_run.effects, "an act did other than its dry run said"
        self.night.store(acted.state)
        self.night.add(*getattr(acted, "new", ()), origin=TYPED, source=editor.author)
        self.moved("an editor")
        self.hold_to_its_word(" ".join(told.effects))
        SEEN[told.action] += 1

    def hold_to_its_word(self, said):
        shown = self.night.shown
        standing = {each.unit: count_text(each, shown.forecast) for each in shown.counts}
        called = {each.unit: winner_name(each, shown.forecast) for each in shown.calls}
        for code in CODES:
            place, count = NAME_OF[code], standing.get(code, "none")
            for promise, truth in (
                (f"this count: {place}", f"this count: {count}" in said),
                (f"no count of {place}", code not in standing),
                (f"The count of {count} does not stand", False),
                (f"see {place} called", f"see {place} called for {called.get(code)}" in said),
                (f"{place} stays called", f"{place} stays called for {called.get(code)}" in said),
                (f"{place} is no longer called", code not in called),
                (f"{place} stays not called", code not in called),
            ):
                assert promise not in said or truth, f"readers do not have what was said: {said}"

    @invariant()
    def readers_and_the_webhook_hear_of_every_call_that_comes_or_goes(self):
        names, shown = Counter(each.name for each in self.night.events), self.night.shown
        assert names["night.retracted"] == len(shown.retractions)
        assert names["night.called"] == len(shown.calls) + len(shown.retractions)

    @invariant()
    def a_call_that_the_ap_has_turned_from_is_an_alarm_or_was_decided_on(self):
        state = self.night.state
        for call in () if state.HasField("final_time") else state.calls:
            proposal = state.proposals.get(call.unit)
            if proposal and proposal.call.party != call.party and not proposal.dismissed:
                assert call.unit in [each.unit for each in alarms(state)]


@pytest.fixture(autouse=True)
def no_simulation(monkeypatch):
    monkeypatch.setattr(reckoner, "night", quick_night)
    measures = count_screen.yardsticks(frozen_run()[0], DAY)
    monkeypatch.setattr(count_screen, "yardsticks", lambda *_: measures)


def test_an_act_does_what_its_dry_run_said_or_is_refused():
    SEEN.clear()
    run_state_machine_as_test(Desk, settings=SEEDED)
    tried = ("call", "retract", "dismiss proposal", "dismiss count", "add counts", "release feed", "final")
    assert all(SEEN[each] for each in (*tried, "refused", "overtaken")), SEEN


def test_the_machine_catches_an_etag_that_names_nothing(monkeypatch):
    monkeypatch.setattr(Outcome, "etag", "the same")
    with pytest.raises(AssertionError, match="other than its dry run said"):
        run_state_machine_as_test(
            Desk, settings=settings(SEEDED, phases=[Phase.generate], report_multiple_bugs=False)
        )
