"""The offices that are forecast, and the name of one election for one of them."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from ballotcast.errors import InputError, Reason
from ballotcast.wording import PARTY_NAMES


class Office(StrEnum):
    PRESIDENT = "president"
    SENATE = "senate"
    HOUSE = "house"
    GOVERNOR = "governor"

    @property
    def stored(self) -> str:
        """The name in messages and ids. The presidency's is empty, as it was before there were other offices."""
        return "" if self is Office.PRESIDENT else self.value

    @property
    def years_apart(self) -> int:
        """The years from one of the office's elections to the next. Some seats are up in every even year."""
        return 4 if self is Office.PRESIDENT else 2

    def election_from(self, year: int) -> int:
        """Return the first year, from this one on, that has one of the office's elections."""
        return year + -year % self.years_apart

    def has_election(self, year: int) -> bool:
        return self.election_from(year) == year

    def years(self, first: int, last: int) -> range:
        """Return the years of its elections from one year to another, with both ends included."""
        return range(self.election_from(first), last + 1, self.years_apart)

    @property
    def prize(self) -> str:
        """What the election decides, as it is written in a sentence."""
        return _PRIZES[self]

    @property
    def votes_noun(self) -> str:
        """What the winners of its contests get."""
        return "electoral votes" if self is Office.PRESIDENT else "seats"

    def side(self, party: str) -> str:
        """Name those who win for "dem" or "rep": one candidate for the presidency, and many for another office."""
        return f"the {PARTY_NAMES[party]}{'' if self is Office.PRESIDENT else 's'}"

    @property
    def contest_noun(self) -> str:
        """What one of its contests is called."""
        return "state or district" if self is Office.PRESIDENT else "race"

    @property
    def contests_noun(self) -> str:
        return "states and districts" if self is Office.PRESIDENT else "races"


_PRIZES = {
    Office.PRESIDENT: "the presidency",
    Office.SENATE: "control of the Senate",
    Office.HOUSE: "control of the House",
    Office.GOVERNOR: "the governorships",
}


def parse_office(text: str) -> Office:
    """Read an office's name. An empty one is the presidency's."""
    try:
        return Office(text.strip().lower() or Office.PRESIDENT)
    except ValueError:
        raise InputError(
            f"unknown office {text!r}: choose one of {', '.join(Office)}",
            reason=Reason.UNKNOWN_OFFICE,
            field="office",
        ) from None


@dataclass(frozen=True, order=True)
class ElectionId:
    year: int
    office: Office = Office.PRESIDENT

    @property
    def first_day(self) -> date:
        """The day on which its cycle begins, once the previous election has been counted."""
        return date(election_before(self.year, office=self.office), 12, 1)


def election_before(year: int, elections: int = 1, office: Office = Office.PRESIDENT) -> int:
    """Return the year of the office's election so many before this year's."""
    return year - elections * office.years_apart
