"""Which counts stand. One that is impossible or wildly unlikely is set aside, and the last good one stands."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from ballotcast.election.counts import Count
from ballotcast.election.electorate import Electorate
from ballotcast.simulation.night.faults import (
    Yardstick,
    fault_since,
    impossibility,
    looks_swapped,
    own_fault,
    yardsticks,
)
from ballotcast.simulation.outlook import Outlook

_COUNTS_TO_CONFIRM = 3
"""A source that has corrected itself goes on from its new figures. So many in a row show that it meant them."""


@dataclass(frozen=True)
class SetAside:
    count: Count
    reason: str
    stood: Count | None = None
    """The good count that stood when this one came."""


@dataclass(frozen=True)
class Screening:
    good: Mapping[str, tuple[Count, ...]] = field(default_factory=dict)
    """By unit, oldest first, without repeats."""
    set_aside: tuple[SetAside, ...] = ()
    """Oldest first, without repeats."""

    @property
    def latest(self) -> dict[str, Count]:
        """The count that stands in each unit."""
        return {code: counts[-1] for code, counts in self.good.items()}

    @property
    def waiting(self) -> list[SetAside]:
        """Each unit's newest count that is set aside, unless a good one has come since."""
        latest, newest = self.latest, {each.count.unit: each for each in self.set_aside}
        return [
            each
            for code, each in newest.items()
            if code not in latest or (each.stood == latest[code] and each.count.time >= latest[code].time)
        ]


def screen(
    counts: Iterable[Count], outlook: Outlook, election_day: date, before: Screening | None = None
) -> Screening:
    """Judge counts in order of time, each against the frozen forecast and against the unit's last good one.

    To go on from an earlier result, pass it as `before` with only the counts that have come since.
    """
    before, measures = before or Screening(), yardsticks(outlook, election_day)
    good = defaultdict(list, {code: list(own) for code, own in before.good.items()})
    set_aside, doubted = list(before.set_aside), defaultdict[str, list[Count]](list)
    for each in set_aside:
        doubted[each.count.unit].append(each.count)
    for count in sorted(counts, key=lambda each: each.time):
        last = good[count.unit][-1] if good[count.unit] else None
        recent = [
            each
            for each in doubted[count.unit][1 - _COUNTS_TO_CONFIRM :]
            if not last or each.time >= last.time
        ]
        if (last and _repeats(count, last)) or (
            recent and not count.confirmed and _repeats_doubted(count, recent[-1], measures)
        ):
            continue
        reason = impossibility(count, outlook.electorate)
        if not reason and not count.confirmed:
            reason = own_fault(count, measures[count.unit]) or _change_fault(
                count, last, recent, measures[count.unit], outlook.electorate
            )
        if reason:
            set_aside.append(SetAside(count, reason, last))
            doubted[count.unit].append(count)
        elif last or count.votes:
            good[count.unit].append(count)
    return Screening({code: tuple(own) for code, own in sorted(good.items()) if own}, tuple(set_aside))


def _repeats(count: Count, earlier: Count) -> bool:
    return all(
        getattr(count, name) == getattr(earlier, name) for name in ("dem", "rep", "percent_in", "other")
    )


def _repeats_doubted(count: Count, earlier: Count, measures: Mapping[str, Yardstick]) -> bool:
    """Figures that were set aside for coming early are judged afresh once the polls have closed."""
    closed_since = count.unit in measures and earlier.time < measures[count.unit].closing <= count.time
    return _repeats(count, earlier) and not closed_since


def _change_fault(
    count: Count, last: Count | None, recent: list[Count], measure: Yardstick, electorate: Electorate
) -> str:
    """Return what is wrong with the change since the last good count, unless the `recent` doubted ones bear it out."""
    if last is None or not (reason := fault_since(count, last, measure)):
        return ""
    run = [*recent, count]
    confirmed = (
        len(run) == _COUNTS_TO_CONFIRM
        and run[0].votes < 2 * last.votes
        and count.time >= last.time
        and not any(
            impossibility(each, electorate) or own_fault(each, measure) or looks_swapped(each, last)
            for each in run
        )
        and not any(fault_since(later, earlier, measure) for earlier, later in itertools.pairwise(run))
    )
    return "" if confirmed else reason
