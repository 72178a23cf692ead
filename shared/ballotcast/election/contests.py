"""A contest, its candidates, and the rule by which the winners of many contests add up to control."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from ballotcast.election.calendar import eastern_hour
from ballotcast.election.parties import Party
from ballotcast.election.states import CLOSING_HOURS, STATES

Rule = Literal["plurality", "runoff", "ranked"]


@dataclass(frozen=True)
class Candidate:
    name: str
    party: str
    """ "dem", "rep" or "other"."""
    caucus: Party | None = None
    """The party with which a candidate of neither would sit, if that is known."""

    @property
    def side(self) -> str:
        """The party toward whose control the seat would count, or "other"."""
        return self.caucus or self.party


@dataclass(frozen=True)
class Contest:
    """One race that has one winner. Its code is only a name: nothing is read from its letters."""

    code: str
    state: str
    name: str
    """What readers are shown."""
    votes: int = 1
    """The electoral votes or the seats that its winner gets."""
    candidates: tuple[Candidate, ...] = ()
    """The leading ones first. Empty for the presidency, whose nominees are the Cycle's."""
    rule: Rule = "plurality"
    closing_hours: tuple[float, float] | None = None
    """The hours, in Eastern time, at which its first and last polls close, if they are not its state's."""
    parts: tuple[str, ...] = ()
    """The codes of the contests whose voters together make up this one's. Its margin is their average."""
    spellings: tuple[str, ...] = ()
    """What people may type for it, beside its code and its name."""

    def __post_init__(self) -> None:
        if self.state not in STATES:
            raise ValueError(f"{self.code} is in {self.state!r}, which is not a state's postal code")

    def first_closing(self, election_day: date) -> datetime:
        """Return the time at which its first polls close. No votes are reported before it."""
        return eastern_hour(election_day, min(self.closing_hours or CLOSING_HOURS[self.state]))

    def last_closing(self, election_day: date) -> datetime:
        """Return the time at which its last polls close. Newsrooms call no winner before it."""
        return eastern_hour(election_day, max(self.closing_hours or CLOSING_HOURS[self.state]))

    def nominee(self, party: str) -> str:
        """Name the candidate on a party's side of the margin: the first who would sit with it, or "" if none would."""
        return next((each.name for each in self.candidates if each.side == party), "")


def in_array_order(contests: Collection[Contest]) -> tuple[Contest, ...]:
    """Sort contests by code, except that those which have parts come last."""
    return tuple(sorted(contests, key=lambda contest: (bool(contest.parts), contest.code)))


@dataclass(frozen=True)
class Control:
    """What it takes to win a chamber, or the Electoral College."""

    needed: int
    """The seats that win with no help from the tie-break, counting those that are not up."""
    dem_not_up: int = 0
    """The seats that are not up, by caucus."""
    rep_not_up: int = 0
    other_not_up: int = 0
    tie_break: Party | None = None
    """The party that wins with exactly half the seats, as the vice president's does in the Senate."""


def majority_of(total: int) -> int:
    """Return the fewest votes that are more than half of a total."""
    return total // 2 + 1
