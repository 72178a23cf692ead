"""The counts that a rehearsal plays by itself: a past night's moved to its own election day, or made-up ones."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ballotcast.election.counts import Count
from ballotcast.errors import InputError
from ballotcast.runs.night.clock import night_begins
from ballotcast.simulation.night.faults import yardsticks
from ballotcast.simulation.outlook import Outlook
from ballotcast.wire.counts import MOST_VOTES

ARCHIVED_DAY = date(2020, 11, 3)
DEFAULT_SPEED, _SLOWEST, _FASTEST = 60, 0.01, 1e9
_LENGTH = timedelta(hours=12)
_MADE_UP_PERCENTS = (4, 12, 25, 40, 55, 68, 78, 86, 92, 96, 99)
_MADE_UP_STEP = timedelta(minutes=25)


@dataclass(frozen=True)
class Script:
    counts: tuple[Count, ...]
    """In order of time."""
    speed: float
    source: str
    """Says what the counts are, as in "2020's real counts"."""

    @property
    def waits(self) -> list[timedelta]:
        """How long after the start each count is played. The first comes at once."""
        return [(each.time - self.counts[0].time) / self.speed for each in self.counts]


def checked_speed(speed: float) -> float:
    if speed and not _SLOWEST <= speed <= _FASTEST:
        raise InputError(
            f"a rehearsal's speed must be from {_SLOWEST} to {_FASTEST:,.0f}", field="rehearse.speed"
        )
    return speed or DEFAULT_SPEED


def archived_script(counts: Iterable[Count], day: date, speed: float) -> Script:
    """Move 2020's counts so that each comes as long after the first polls close as it did then."""
    begins = night_begins(day)
    moved = (replace(each, time=each.time + (begins - night_begins(ARCHIVED_DAY))) for each in counts)
    kept = (
        each
        for each in moved
        if begins <= each.time <= begins + _LENGTH and each.votes and max(each.dem, each.rep) <= MOST_VOTES
    )
    return Script(tuple(sorted(kept, key=lambda each: each.time)), speed, "2020's real counts")


def made_up_script(outlook: Outlook, day: date, speed: float, why: str) -> Script:
    """Invent a night that ends a few points from the forecast. `why` says what is wrong with the archive."""

    def counts() -> Iterator[Count]:
        chance, measures = random.Random(day.toordinal()), yardsticks(outlook, day)
        swing = chance.gauss(0, 3)
        for code in (contest.code for contest in outlook.electorate.wholes):
            final, early = measures[code].margin + swing + chance.gauss(0, 2), chance.gauss(0, 6)
            start = measures[code].closing + timedelta(minutes=chance.randrange(5, 30))
            for step, percent in enumerate(_MADE_UP_PERCENTS):
                margin = max(-98, min(98, final + early * (1 - percent / 100)))
                votes = measures[code].voters * percent / 100
                dem, rep = (round(votes * (100 + lead) / 200) for lead in (margin, -margin))
                yield Count(start + step * _MADE_UP_STEP, code, dem, rep, percent)

    source = f"MADE-UP counts, since the archive with 2020's is missing ({why})"
    return Script(tuple(sorted(counts(), key=lambda each: each.time)), speed, source)
