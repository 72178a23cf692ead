"""A night with no services: the library's acts, and a reckoning after each. Every figure is made up."""

from copy import deepcopy

from ballotcast.runs.night.acts import additions, calls, proposals
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.counts import FEED, TYPED, CountBook, of_unit
from ballotcast.runs.night.events import events
from ballotcast.runs.night.reckoner import Reckoner, premises
from ballotcast.runs.night.views import readers_night
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import CallUnitsRequest, NightState, StoredCount
from ballotcast.wire.counts import encode_count
from ballotcast.wire.times import timestamp
from tests.unit.simulation.night.made_up_nights import DAY, at, count, frozen_run

FIRST, SECOND = Hand("Editor A", at(24), "A reason"), Hand("Editor B", at(24.1), "Another reason")


def words(outcome):
    return " ".join(each.before for each in outcome.effects)


def as_call(unit, winner):
    named = winner not in ("dem", "rep", "other", "")
    return Call(unit=unit, party="other" if named else winner, candidate=winner if named else "")


def untimed(each):
    message = encode_count(each)
    message.ClearField("count_time")
    return message


class Night:
    def __init__(self, rehearsal=False):
        outlook, forecast = frozen_run()
        self.frozen = outlook, deepcopy(forecast)
        self.frozen[1].simulations = 2000
        self.reckoner, self.state, self.stored = Reckoner(*self.frozen), NightState(rehearsal=rehearsal), []
        self.margins = {unit.code: unit.margin for unit in forecast.units}
        self.events = []
        self.add()

    def add(self, *counts, origin=FEED, source="wire"):
        facts = {"origin": origin, "source": source, "receive_time": timestamp(at(24))}
        new = [
            StoredCount(id=n, count=encode_count(each), **facts)
            for n, each in enumerate(counts, len(self.stored) + 1)
        ]
        self.stored += new
        self.reckoner.reckon(self.state, new).apply(self.state)
        return new

    def store(self, state):
        before, self.state = self.state, deepcopy(state)
        if premises(before) != premises(state):
            self.add()
        self.events += events(before, self.state)

    def book(self, typed=()):
        """For typed counts, it has only what the forecaster would load."""
        starts = additions.starting_counts(self.state, typed)
        since = {each.count.unit: each.count.count_time.ToMicroseconds() for each in starts}
        counts = [
            each
            for each in self.stored
            if each.count.count_time.ToMicroseconds() >= since.get(each.count.unit, 0)
            or each.id in self.state.dismissed_counts
        ]
        return CountBook(self.frozen[0], DAY, counts, starts)

    def do(self, act, *arguments, hand=FIRST):
        acted = act(self.state, *arguments, hand)
        self.store(acted.state)
        return acted.outcome

    def rule(self, act, about, hand=FIRST):
        return self.do(act, self.book(), about, hand=hand)

    def type(self, message, hand=FIRST):
        added = additions.type_counts(self.state, self.book([message]), [message], hand)
        self.add(*added.new, origin=TYPED, source=hand.author)
        return added.outcome

    def call(self, hand=FIRST, *, confirmed=True, change=False, doubt_ids=(), **winners):
        asked = [as_call(*each) for each in winners.items()]
        request = CallUnitsRequest(calls=asked, confirmed=confirmed, change=change, doubt_ids=doubt_ids)
        called = calls.make_calls(self.state, request, hand)
        if not called.doubts:
            self.store(called.state)
        return called

    def ap_says(self, **winners):
        self.store(proposals.propose(self.state, [as_call(*each) for each in winners.items()])[0])
        while self.do(proposals.follow_proposals, hand=Hand(proposals.FOLLOWER, at(24))).changed:
            pass

    def count(self, unit, hour, percent, swing=0, **rest):
        return count(unit, hour, percent, self.margins[unit] + swing, **rest)

    def estimated(self, code):
        return next(unit.margin for unit in self.state.estimate.forecast.units if unit.code == code)

    def called(self):
        return {call.unit: call.candidate or call.party for call in self.state.calls}

    def standing(self, unit):
        return of_unit(self.state.counts, unit)

    @property
    def shown(self):
        return readers_night(self.state, 1)
