"""What the page says of a forecast as a whole: who can still win, and the headline."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ballotcast.election.contests import majority_of
from ballotcast.page.candidates import Ballot, Candidate
from ballotcast.page.catalogues import N_
from ballotcast.page.palette import LEANING, LIKELY, VERY_LIKELY
from ballotcast.page.words import Words, capital
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast
from ballotcast.wording import whole

FEWEST_SIMULATIONS = 200
"""A chance counted from fewer is not shown: it could be out by more than 7 points."""

_VERDICTS = {
    VERY_LIKELY: N_("{name} is very likely to win the electoral college"),
    LIKELY: N_("{name} is likely to win the electoral college"),
    LEANING: N_("{name} has the edge in the electoral college"),
}


@dataclass(frozen=True)
class Story:
    """One forecast in one language."""

    forecast: Forecast
    words: Words

    @cached_property
    def ballot(self) -> Ballot:
        return Ballot.of(self.forecast, self.words)

    @cached_property
    def total(self) -> int:
        return sum(unit.electoral_votes for unit in self.forecast.units)

    @property
    def majority(self) -> int:
        return majority_of(self.total)

    @property
    def days_left(self) -> int:
        return (date.fromisoformat(self.forecast.election_day) - date.fromisoformat(self.forecast.as_of)).days

    @cached_property
    def _settled_votes(self) -> dict[str, int]:
        votes = dict.fromkeys(("dem", "rep", "other"), 0)
        for unit in self.forecast.units:
            if unit.decided:
                votes[self.ballot.favourite(unit)[0].party] += unit.electoral_votes
        return votes

    def is_settled(self, party: str) -> bool:
        """Tell whether conditions have already given this side a majority, or put one out of its reach."""
        own = self._settled_votes[party]
        open_votes = self.total - sum(self._settled_votes.values())
        dictated = any(condition.startswith("winner=") for condition in self.forecast.given)
        return dictated or not own < self.majority <= own + open_votes

    def chance(self, party: str) -> str:
        """Write the chance that "dem", "rep" or "other" wins a majority, or that "none" does."""
        if party == "none":
            settled = all(map(self.is_settled, self._settled_votes))
            return self.words.percent(self.forecast.no_majority_probability, settled)
        return self.words.percent(getattr(self.forecast, f"{party}_win_probability"), self.is_settled(party))

    @cached_property
    def headline(self) -> tuple[str, Candidate | None]:
        """Give the headline's wording, and the candidate for its `{name}` if it has one."""
        wording, forecast = self.words.wording, self.forecast
        leader, chance = self.ballot.favourite(forecast)
        if all(map(self.is_settled, self._settled_votes)):
            if chance > 0.5:
                return wording(N_("{name} would win the electoral college")), leader
            return wording(N_("Nobody has a majority, so the House would choose the president")), None
        if forecast.no_majority_probability > chance:
            return wording(N_("The likeliest outcome is that nobody wins a majority")), None
        verdict = next(
            (verdict for least, verdict in _VERDICTS.items() if whole(100 * chance) >= least), None
        )
        return (
            (wording(verdict), leader)
            if verdict
            else (wording(N_("The race for the White House could go either way")), None)
        )

    @property
    def plain_headline(self) -> str:
        wording, leader = self.headline
        return capital(wording.replace("{name}", leader.name) if leader else wording)

    def odds_text(self, contest: Forecast | UnitForecast) -> str:
        """Write every chance of the election or of a unit, such as "Biden 62%, Trump 38%"."""
        if isinstance(contest, Forecast):
            return ", ".join(f"{who.label} {self.chance(who.party)}" for who, _ in self.ballot.odds(contest))
        odds = self.ballot.odds(contest)
        return ", ".join(f"{who.label} {self.words.percent(chance, contest.decided)}" for who, chance in odds)

    def unit_tip(self, unit: UnitForecast) -> str:
        votes = self.words.ngettext("{count} electoral vote", "{count} electoral votes", unit.electoral_votes)
        return f"{self.words.place(unit.code)}\n{votes}\n{self.odds_text(unit)}"

    @property
    def dots(self) -> list[str]:
        """Give 100 outcomes in proportion. A side keeps one for as long as it can still win."""
        count = {
            party: max(
                whole(100 * getattr(self.forecast, f"{party}_win_probability")),
                int(party != "other" and not self.is_settled(party)),
            )
            for party in ("dem", "rep", "other")
        }
        count[max(count, key=count.__getitem__)] -= max(sum(count.values()) - 100, 0)
        count["none"] = 100 - sum(count.values())
        return [outcome for outcome in ("dem", "other", "none", "rep") for _ in range(count[outcome])]
