"""What the page says of a forecast as a whole: who can still win, and the headline."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.page.candidates import SIDES, Ballot, Contender
from ballotcast.page.catalogues import N_
from ballotcast.page.palette import LEANING, LIKELY, VERY_LIKELY
from ballotcast.page.words import Words, alphabetical, capital
from ballotcast.v1.forecast_pb2 import Forecast, Quantiles, UnitForecast
from ballotcast.v1.report_pb2 import HistoryPoint
from ballotcast.wire.electorates import electorate_of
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
    language: Words

    @cached_property
    def electorate(self) -> Electorate:
        return electorate_of(self.forecast)

    @cached_property
    def words(self) -> Words:
        return self.language.of(self.electorate)

    @cached_property
    def ballot(self) -> Ballot:
        return Ballot.of(self.forecast, self.words, self.electorate.contests)

    @property
    def is_chamber(self) -> bool:
        return self.electorate.office is not Office.PRESIDENT

    @property
    def total(self) -> int:
        """Give all the electoral votes, or all the seats. Every total on a page counts the seats that are not up."""
        return self.electorate.size

    @cached_property
    def held(self) -> dict[str, int]:
        """Give each side's seats that are not up."""
        dem, rep = self.electorate.not_up("dem"), self.electorate.not_up("rep")
        return {"dem": dem, "rep": rep, "other": self.total - self.electorate.total - dem - rep}

    @cached_property
    def needed(self) -> dict[str, int]:
        """Give the total with which each side wins. A party that has the tie-break needs one fewer."""
        return {party: self.electorate.majority(party) for party in SIDES}

    @property
    def majority(self) -> int:
        return max(self.needed.values())

    def votes(self, party: str, source: Forecast | HistoryPoint | None = None) -> tuple[float, Quantiles]:
        """Give a party's mean total and its quantiles, with its seats that are not up.

        The `source` is another model's forecast or a day of history. A day has only the Democrat's quantiles.
        """
        source, held = source or self.forecast, self.held[party]
        ends = getattr(
            source, "electoral_vote_quantiles" if party == "dem" else "rep_electoral_vote_quantiles"
        )
        totals = {level: held + getattr(ends, level) for level in Quantiles.DESCRIPTOR.fields_by_name}
        return held + getattr(source, f"{party}_electoral_votes"), Quantiles(**totals)

    @property
    def seats_text(self) -> str:
        """Say how many of a chamber's seats are up, who holds the rest, and what each party needs."""
        _, held, up = self.words.gettext, self.held, self.electorate.total
        facts = [
            _("{count} of the {total} seats are up.", count=up, total=self.total),
            _("Of the rest, Democrats hold {dem} and Republicans {rep}. Totals include them.", **held)
            * any(held.values()),
            _("For control, Democrats need {dem} and Republicans {rep}.", **self.needed),
        ]
        return " ".join(filter(None, facts))

    @property
    def goal(self) -> str:
        """Write the label of the finish line."""
        _, dem, rep = self.words.gettext, self.needed["dem"], self.needed["rep"]
        return (
            _("{votes} to win", votes=dem)
            if dem == rep
            else _("D needs {dem}, R needs {rep}", dem=dem, rep=rep)
        )

    @property
    def step(self) -> int:
        """Give about a hundredth of the total. Charts size their bins and ticks by it."""
        return max(round(self.total / 100), 1)

    @property
    def days_left(self) -> int:
        return (date.fromisoformat(self.forecast.election_day) - date.fromisoformat(self.forecast.as_of)).days

    def is_settled(self, party: str) -> bool:
        """Tell whether conditions have already given this side a majority, or put one out of its reach."""
        units = self.forecast.units
        won = (unit for unit in units if unit.decided and self.ballot.favourite(unit)[0].party == party)
        own = sum(unit.electoral_votes for unit in won)
        open_votes = sum(unit.electoral_votes for unit in units if not unit.decided)
        dictated = any(condition.startswith("winner=") for condition in self.forecast.given)
        return dictated or not own < self.electorate.to_win(party) <= own + open_votes

    @property
    def may_deadlock(self) -> bool:
        """Tell whether the election can end with no majority, by an unbroken tie or by a third side's wins."""
        return self.electorate.tie is not None or self.forecast.no_majority_probability > 0

    def chance(self, party: str) -> str:
        """Write the chance that "dem", "rep" or "other" wins a majority, or that "none" does."""
        if party == "none":
            settled = all(map(self.is_settled, SIDES))
            return self.words.percent(self.forecast.no_majority_probability, settled)
        return self.words.percent(getattr(self.forecast, f"{party}_win_probability"), self.is_settled(party))

    @cached_property
    def headline(self) -> tuple[str, Contender | None]:
        """Give the headline's wording, and the candidate for its `{name}` if it has one."""
        wording, forecast = self.words.wording, self.forecast
        leader, chance = self.ballot.favourite(forecast)
        if all(map(self.is_settled, SIDES)):
            if chance > 0.5:
                return wording(N_("{name} would win the electoral college")), leader
            return wording(N_("Nobody has a majority, so the House would choose the president")), None
        if forecast.no_majority_probability > chance:
            return wording(N_("The likeliest outcome is that nobody wins a majority")), None
        for least, verdict in _VERDICTS.items():
            if whole(100 * chance) >= least:
                return wording(verdict), leader
        return wording(N_("The race for the White House could go either way")), None

    @property
    def plain_headline(self) -> str:
        wording, leader = self.headline
        return capital(wording.replace("{name}", leader.name) if leader else wording)

    def odds_text(self, contest: Forecast | UnitForecast) -> str:
        """Write every chance of the election or of a unit, such as "Biden 62%, Trump 38%"."""
        return ", ".join(f"{who.label} {text}" for who, _, text in self.written_odds(contest))

    def written_odds(self, contest: Forecast | UnitForecast) -> list[tuple[Contender, float, str]]:
        odds = self.ballot.odds(contest)
        if isinstance(contest, Forecast):
            return [(who, chance, self.chance(who.party)) for who, chance in odds]
        return [(who, chance, self.words.percent(chance, contest.decided)) for who, chance in odds]

    def votes_text(self, votes: int) -> str:
        return self.words.ngettext("{count} electoral vote", "{count} electoral votes", votes)

    def unit_tip(self, unit: UnitForecast) -> str:
        return (
            f"{self.words.place(unit.code)}\n{self.votes_text(unit.electoral_votes)}\n{self.odds_text(unit)}"
        )

    def map_label(self, unit: UnitForecast) -> tuple[str, str]:
        """Give the two parts of a unit's label: its code and its votes, or its state and the rest of its code."""
        if not self.is_chamber:
            return unit.code, str(unit.electoral_votes)
        state = self.electorate.contest(unit.code).state
        return state, unit.code.removeprefix(f"{state}-")

    @property
    def units_by_name(self) -> list[UnitForecast]:
        return sorted(self.forecast.units, key=lambda unit: alphabetical(self.words.place(unit.code)))

    @property
    def dots(self) -> list[str]:
        """Give 100 outcomes in proportion to their chances. A party that can still win has at least one."""
        count = {
            party: max(
                whole(100 * getattr(self.forecast, f"{party}_win_probability")),
                int(party != "other" and not self.is_settled(party)),
            )
            for party in SIDES
        }
        count[max(count, key=count.__getitem__)] -= max(sum(count.values()) - 100, 0)
        count["none"] = 100 - sum(count.values())
        return [outcome for outcome in ("dem", "other", "none", "rep") for _ in range(count[outcome])]
