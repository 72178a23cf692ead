"""A night's stored counts, screened as they come, with the editors' rulings laid over them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from ballotcast.election.counts import Count
from ballotcast.runs.night.winners import place_name
from ballotcast.simulation.night.count_screen import Screening, screen
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1 import forecast_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.wire.counts import decode_count

TYPED, FILE, FEED = "typed", "file", "feed"
"""The origins of counts."""


def figures_text(count: pb.Count) -> str:
    other = f", {count.other:,} other" if count.HasField("other") else ""
    return f"{count.dem:,} Democratic, {count.rep:,} Republican{other}, {count.percent_in:g}% in"


def count_text(count: pb.Count, forecast: Forecast) -> str:
    return f"{place_name(count.unit, forecast)} ({figures_text(count)})"


def repeats(stored: StoredCount, earlier: StoredCount) -> bool:
    """Say whether a count has an earlier one's figures, whatever its time.

    A count that release 0.2.0 stored is judged as it was then, without the third candidate's votes.
    """
    new, old = stored.count, earlier.count
    same_third = (new.HasField("other"), new.other) == (old.HasField("other"), old.other)
    same = (new.unit, new.dem, new.rep, new.percent_in) == (old.unit, old.dem, old.rep, old.percent_in)
    return same and (same_third or not stored.origin)


@dataclass(frozen=True)
class Rulings:
    """What editors have decided about counts, by their ids."""

    accepted: frozenset[int] = frozenset()
    dismissed: frozenset[int] = frozenset()
    held_after: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, state: NightState) -> Self:
        return cls(
            frozenset(state.accepted_counts), frozenset(state.dismissed_counts), dict(state.held_after)
        )

    def on(self, stored: StoredCount, dismissed: Iterable[StoredCount]) -> str:
        """Give a count's `decision`. A feed repeats itself, so a dismissal covers every count with those figures."""
        if stored.id in self.accepted:
            return "accepted"
        if any(repeats(stored, each) for each in dismissed):
            return "dismissed"
        is_held = stored.origin != TYPED and stored.id > self.held_after.get(stored.count.unit, stored.id)
        return "held" if is_held else ""


class ScreenedCounts:
    """The result is that of screening every count in order of time, whatever order they came in.

    A new count is screened once. A unit is screened afresh only if a count comes late or an editor rules on it.
    """

    def __init__(self, outlook: Outlook, election_day: date) -> None:
        self._outlook, self._election_day = outlook, election_day
        self.screening = Screening()
        self.through = 0
        """The id of the last count taken."""
        self._of_unit: defaultdict[str, dict[Count, StoredCount]] = defaultdict(dict)
        self._of_id: dict[int, StoredCount] = {}
        self._newest: dict[str, Count] = {}
        self._rulings = Rulings()

    def take(self, new: Sequence[StoredCount], rulings: Rulings) -> None:
        """Take counts in the order of their ids, with all the rulings so far."""
        arrived, afresh = {decode_count(each.count): each for each in new}, set()
        for count, stored in arrived.items():
            self._of_unit[count.unit][count] = self._of_id[stored.id] = stored
            self.through = stored.id
            if count.time < self._newest.get(count.unit, count).time:
                afresh.add(count.unit)
            else:
                self._newest[count.unit] = count
        before, self._rulings = self._rulings, rulings
        decided = (rulings.accepted ^ before.accepted) | (rulings.dismissed ^ before.dismissed)
        afresh |= {self._of_id[each].count.unit for each in decided}
        afresh |= {unit for unit, _ in rulings.held_after.items() ^ before.held_after.items()}

        due = {count: stored for count, stored in arrived.items() if count.unit not in afresh}
        for unit in afresh:
            due |= self._of_unit[unit]
        dismissed = self.dismissed()
        ruled = ((count, rulings.on(stored, dismissed)) for count, stored in due.items())
        counts = [
            replace(count, confirmed=True) if ruling else count
            for count, ruling in ruled
            if ruling in ("", "accepted")
        ]
        kept = Screening(
            {unit: good for unit, good in self.screening.good.items() if unit not in afresh},
            tuple(each for each in self.screening.set_aside if each.count.unit not in afresh),
        )
        self.screening = screen(counts, self._outlook, self._election_day, kept)

    def standing(self) -> list[StoredCount]:
        """List each unit's latest good count."""
        return [self._stored(count, "") for _, count in sorted(self.screening.latest.items())]

    def waiting(self) -> list[StoredCount]:
        """List each unit's newest count that is set aside, with the reason, unless a good one has come since."""
        waiting = sorted(self.screening.waiting, key=lambda each: each.count.unit)
        return [self._stored(each.count, each.reason) for each in waiting]

    def set_aside(self, unit: str) -> list[StoredCount]:
        """List all of a unit's counts that were set aside, oldest first."""
        own = (each for each in self.screening.set_aside if each.count.unit == unit)
        return [self._stored(each.count, each.reason) for each in own]

    def dismissed(self) -> list[StoredCount]:
        return [self._of_id[each] for each in sorted(self._rulings.dismissed)]

    def held(self) -> list[StoredCount]:
        """List each unit's last count that is held back."""
        dismissed = self.dismissed()
        by_unit = (
            (
                each
                for each in reversed(self._of_unit[unit].values())
                if self._rulings.on(each, dismissed) == "held"
            )
            for unit in sorted(self._rulings.held_after)
        )
        return [last for own in by_unit if (last := next(own, None))]

    def _stored(self, count: Count, reason: str) -> StoredCount:
        stored = deepcopy(self._of_unit[count.unit][replace(count, confirmed=False)])
        stored.reason = reason
        return stored


class CountBook:
    """Every stored count of some units, from which an act learns what would stand.

    It remembers each answer, so an act that was tried before its transaction costs nothing inside it.
    A unit whose standing count is among the `starts` needs no earlier ones, other than those that were dismissed.
    """

    def __init__(
        self,
        outlook: Outlook,
        election_day: date,
        counts: Sequence[StoredCount],
        starts: Sequence[StoredCount] = (),
    ) -> None:
        self._outlook, self._election_day = outlook, election_day
        self._starts = {each.id for each in starts}
        self.counts = {each.id: each for each in counts}
        self._units = {each.count.unit for each in counts}
        self._answers: list[tuple[Rulings, ScreenedCounts]] = []

    def screened(self, state: NightState, more: Sequence[StoredCount] = ()) -> ScreenedCounts:
        """Screen the counts, and any `more`, under a state's rulings."""
        every, units = Rulings.of(state), self._units | {each.count.unit for each in more}
        rulings = Rulings(
            every.accepted.union(self._starts).intersection(self.counts),
            every.dismissed.intersection(self.counts),
            {unit: last for unit, last in every.held_after.items() if unit in units},
        )
        for known, answer in () if more else self._answers:
            if known == rulings:
                return answer
        answer = ScreenedCounts(self._outlook, self._election_day)
        answer.take([*self.counts.values(), *more], rulings)
        if not more:
            self._answers.append((rulings, answer))
        return answer

    def standing(self, state: NightState, unit: str) -> StoredCount | None:
        return of_unit(self.screened(state).standing(), unit)


def of_unit(counts: Iterable[StoredCount], unit: str) -> StoredCount | None:
    return next((each for each in counts if each.count.unit == unit), None)
