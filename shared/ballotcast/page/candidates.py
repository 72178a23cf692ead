"""Who is running, as the page names them, and each one's chance."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeAlias

from ballotcast.election.contests import Contest
from ballotcast.page.palette import Rating, rating
from ballotcast.page.words import Words
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast
from ballotcast.v1.report_pb2 import HistoryPoint

SIDES = ("dem", "rep", "other")
WORTH_NAMING = 0.005
"""A third candidate's chance is shown from here up."""
UNNAMED = "Other"
"""What a Forecast calls the candidates whom polls do not name."""
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}


@dataclass(frozen=True)
class Contender:
    """A candidate, or a whole party, as the page names it."""

    party: str
    """dem, rep or other."""
    name: str
    """For a sentence: "Joe Biden", or "the Democrat" before the nomination."""
    short: str
    """For a sentence: "Biden" or "the Democrat"."""
    label: str
    """For a chart or a column: "Biden" or "Democrat"."""

    @property
    def colour(self) -> str:
        return Rating(self.party).fill


Odds: TypeAlias = list[tuple[Contender, float]]


def surname(name: str) -> str:
    words = [word for word in name.replace(",", " ").split() if word.rstrip(".").lower() not in _SUFFIXES]
    return words[-1] if words else name


class Ballot:
    """The candidates of one forecast, or of one day of its history."""

    def __init__(self, words: Words, dem: str = "", rep: str = "", others: Iterable[str] = ()) -> None:
        _ = words.gettext
        self._words, self._surnames = words, [surname(name) for name in (dem, rep, *others)]
        self.dem = self._named("dem", dem, _("the Democrat"), _("Democrat"))
        self.rep = self._named("rep", rep, _("the Republican"), _("Republican"))
        self._races: dict[str, Ballot] = {}

    @classmethod
    def of(cls, forecast: Forecast | HistoryPoint, words: Words, contests: Iterable[Contest] = ()) -> Self:
        shares = forecast.shares if isinstance(forecast, Forecast) else ()
        others = [each.candidate for each in shares if each.party == "other"]
        ballot = cls(words, forecast.dem_nominee, forecast.rep_nominee, others)
        for contest in (each for each in contests if each.candidates):
            sides = contest.nominee("dem"), contest.nominee("rep")
            others = [each.name for each in contest.candidates if each.name not in sides]
            ballot._races[contest.code] = cls(words, *sides, others)
        return ballot

    def at(self, code: str) -> "Ballot":
        """Give the ballot of one contest, which is this one unless the contest has candidates of its own."""
        return self._races.get(code, self)

    def _for(self, contest: Forecast | UnitForecast) -> "Ballot":
        return self.at(contest.code) if isinstance(contest, UnitForecast) else self

    def _named(self, party: str, name: str, anonymous: str, label: str) -> Contender:
        if not name:
            return Contender(party, anonymous, anonymous, label)
        short = name if self._surnames.count(surname(name)) > 1 else surname(name)
        return Contender(party, name, short, short)

    def third(self, name: str = "") -> Contender:
        _ = self._words.gettext
        return self._named("other", "" if name == UNNAMED else name, _("another candidate"), _("Others"))

    def side(self, party: str, name: str = "") -> Contender:
        return {"dem": self.dem, "rep": self.rep}.get(party) or self.third(name)

    def likeliest_third(self, contest: Forecast | UnitForecast) -> Contender:
        """Name the third candidate who has nearly all the third candidates' chance, or else give an unnamed one."""
        chances = {each.candidate: each.win_probability for each in contest.shares if each.party == "other"}
        sole = (name for name, chance in chances.items() if chance > 0.95 * contest.other_win_probability)
        return self.third(next(sole, ""))

    def odds(self, contest: Forecast | UnitForecast) -> Odds:
        """List the chances of winning: the two parties', and the third candidates' if they have one to speak of."""
        own = self._for(contest)
        odds = [(own.dem, contest.dem_win_probability), (own.rep, contest.rep_win_probability)]
        if contest.other_win_probability >= WORTH_NAMING:
            odds.append((own.likeliest_third(contest), contest.other_win_probability))
        return odds

    def favourite(self, contest: Forecast | UnitForecast) -> tuple[Contender, float]:
        return max(self.odds(contest), key=lambda pair: pair[1])

    def rating(self, unit: UnitForecast) -> Rating:
        leader, chance = self.favourite(unit)
        return rating(leader.party, chance)

    def shares(self, contest: Forecast | UnitForecast) -> Odds:
        """List each candidate's percent of all votes, or nothing if only the two parties have any."""
        shares = [
            (self._for(contest).side(each.party, each.candidate), each.share) for each in contest.shares
        ]
        shown = [(who, share) for who, share in shares if who.party != "other" or share >= 0.5]
        return shown if len(shown) > 2 else []
