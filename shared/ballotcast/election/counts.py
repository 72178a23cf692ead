"""Election night's facts: a count of a unit's votes, and the times at which its polls close."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.units import STATE_OF

COUNTS = "counts"
"""What a file of counts has in place of a kind of input."""

_STATES_BY_CLOSING = {
    (18, 19): "IN KY", (19, 19): "GA SC VA VT", (19, 20): "FL NH", (19.5, 19.5): "NC OH WV",
    (20, 20): "AL CT DC DE IL MA MD ME MO MS NJ OK PA RI TN", (20, 21): "KS MI ND SD TX", (20.5, 20.5): "AR",
    (21, 21): "AZ CO IA LA MN NE NM NY WI WY", (22, 22): "MT NV UT", (22, 23): "ID OR", (23, 23): "CA WA",
    (24, 24): "HI", (24, 25): "AK",
}  # fmt: skip
"""The hours, in Eastern time, at which a state's first and last polls closed in 2024."""
_CLOSING = {state: hours for hours, states in _STATES_BY_CLOSING.items() for state in states.split()}


@dataclass(frozen=True)
class Count:
    """The votes that one unit had counted at one time."""

    time: datetime
    """It carries its time zone."""
    unit: str
    dem: int
    rep: int
    percent_in: float
    """The percent of the expected vote that is counted, from 0 to 100."""
    other: int | None = None
    """The votes of the strongest third candidate, if the source gives them."""
    confirmed: bool = False
    """True if an editor vouches for it. It then stands however unlikely it looks, unless it is impossible."""

    @property
    def votes(self) -> int:
        """The two parties' votes together."""
        return self.dem + self.rep

    @property
    def margin(self) -> float:
        """The Democrat's lead among the two parties' votes so far, or 0 if they have none."""
        return 100 * (self.dem - self.rep) / max(self.votes, 1)


def first_closing(unit: str, election_day: date) -> datetime:
    """The time at which the unit's first polls close. No votes are reported before it."""
    return _at(election_day, _CLOSING[STATE_OF[unit]][0])


def last_closing(unit: str, election_day: date) -> datetime:
    """The time at which the unit's last polls close. Newsrooms call no winner before it."""
    return _at(election_day, _CLOSING[STATE_OF[unit]][1])


def _at(day: date, hour: float) -> datetime:
    return datetime.combine(day, time(), CAMPAIGN_ZONE) + timedelta(hours=hour)
