"""What the page says of the night as a whole. Only a call makes anything certain, or names a winner."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ballotcast.page import notes
from ballotcast.page.candidates import Ballot, Contender
from ballotcast.page.catalogues import N_
from ballotcast.page.documents import Note
from ballotcast.page.night.retractions import Retraction, retraction_label
from ballotcast.page.palette import LIKELY, TOSSUP, Rating
from ballotcast.page.story import Story
from ballotcast.page.words import capital, dotted
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast
from ballotcast.v1.forecast_service_pb2 import Call, Night
from ballotcast.wording import whole


class _NightBallot(Ballot):
    night: Night

    def rating(self, unit: UnitForecast) -> Rating:
        """Choose a unit's colour. Only one that is called has a side's full colour."""
        if call := next((each for each in self.night.calls if each.unit == unit.code), None):
            return Rating(call.party)
        leader, chance = self.favourite(unit)
        return Rating(f"{leader.party}-leaning") if whole(100 * chance) >= LIKELY else TOSSUP


@dataclass(frozen=True)
class NightStory(Story):
    """One night in one language. `forecast` is the night's, which takes the calls as given."""

    night: Night

    @cached_property
    def ballot(self) -> Ballot:
        ballot = _NightBallot.of(self.forecast, self.words, self.electorate.contests)
        ballot.night = self.night
        return ballot

    def _called_for(self, call: Call) -> Contender:
        return self.ballot.at(call.unit).side(call.party, call.candidate)

    @cached_property
    def calls(self) -> dict[str, Contender]:
        """Give the winner of each unit that the desk has called."""
        return {call.unit: self._called_for(call) for call in self.night.calls}

    @cached_property
    def retractions(self) -> list[Retraction]:
        """List the calls that the desk took back, newest first."""
        return [
            Retraction(each, self._called_for(each.call), self.calls.get(each.call.unit), self.words)
            for each in reversed(self.night.retractions)
        ]

    @property
    def is_final(self) -> bool:
        """Tell whether the desk has ended the night. Nothing is then awaited or estimated."""
        return self.night.HasField("final_time")

    def side_of(self, winner: Contender) -> Contender:
        """Say towards whose total a unit's winner counts. In a chamber, a party's candidates count together."""
        return winner if winner.party == "other" else self.ballot.side(winner.party)

    @cached_property
    def called_votes(self) -> Counter[Contender]:
        """Give the votes that are called or not up: the two parties', then those of any others who have some."""
        held = {party: seats for party, seats in self.held.items() if seats or party != "other"}
        votes = Counter({self.ballot.side(party): seats for party, seats in held.items()})
        for unit in self.forecast.units:
            if unit.code in self.calls:
                votes[self.side_of(self.calls[unit.code])] += unit.electoral_votes
        return votes

    @property
    def thirds(self) -> list[Contender]:
        return list(self.called_votes)[2:]

    @property
    def open_votes(self) -> int:
        return self.total - self.called_votes.total()

    @property
    def winner(self) -> Contender | None:
        return next(
            (who for who, votes in self.called_votes.items() if votes >= self.needed[who.party]), None
        )

    @property
    def is_over(self) -> bool:
        """Tell whether the calls have given somebody a majority, or put one out of everybody's reach."""
        return bool(self.winner) or all(self.is_settled(who.party) for who in self.called_votes)

    @property
    def can_tie(self) -> bool:
        """Tell whether the uncalled units can still be split evenly, with no tie-break to settle it."""
        sums = {self.called_votes[self.ballot.dem]}
        for unit in self.forecast.units:
            if unit.code not in self.calls:
                sums |= {each + unit.electoral_votes for each in sums}
        return self.electorate.tie is not None and not self.thirds and self.total / 2 in sums

    @cached_property
    def is_counting(self) -> bool:
        return any(count.dem or count.rep or count.other for count in self.night.counts)

    @property
    def has_estimate(self) -> bool:
        return self.night.estimate_on_air and self.is_counting and not self.is_final

    @property
    def has_course(self) -> bool:
        """Tell whether to show how the estimate moved. That stays on a final night, as a record."""
        return self.night.estimate_on_air and self.is_counting and bool(self.night.course)

    @property
    def no_estimate_text(self) -> str:
        if self.is_final:
            return self.words.gettext("Our estimate ended with the night")
        return self.words.gettext("We are not showing an estimate just now")

    @property
    def no_count_text(self) -> str:
        return self.words.gettext("No count") if self.is_final else self.words.gettext("No count yet")

    @property
    def has_chances(self) -> bool:
        """Tell whether to show chances. Once votes are in, chances that ignore them would mislead."""
        return (self.night.estimate_on_air or not self.is_counting) and not self.is_final

    @property
    def basis(self) -> str:
        """Say what the night's chances rest on."""
        _ = self.words.gettext
        if self.has_estimate:
            return _("This is an estimate from the votes counted so far. It is not a call.")
        if self.calls:
            return _("This is our final forecast, given the calls. It takes no account of the votes counted.")
        return _("This is our final forecast. It takes no account of the votes counted.")

    def is_settled(self, party: str) -> bool:
        own = max((votes for who, votes in self.called_votes.items() if who.party == party), default=0)
        return not own < self.needed[party] <= own + self.open_votes

    def marked(self, title: str) -> str:
        """Mark a rehearsal's title, so that not even a part of a picture can pass for a result."""
        return f"{self.words.gettext('Rehearsal')}: {title}" if self.night.rehearsal else title

    @cached_property
    def headline(self) -> tuple[str, Contender | None]:
        if self.winner:
            return self.marked(self.words.wording(N_("{name} has won the electoral college"))), self.winner
        return self.marked(capital(self._standing())), None

    def _standing(self) -> str:
        """Say where the calls stand while nobody has won."""
        _, ((first, most), (second, fewer)) = self.words.gettext, self.called_votes.most_common(2)
        names = {"first": first.short, "second": second.short}
        if self.is_over and 2 * most == 2 * fewer == self.total:
            return _("The electoral college is tied, so the House will choose the president")
        if self.is_over:
            return _("Nobody can reach {votes}, so the House will choose the president", votes=self.majority)
        if not self.calls and self.is_final:
            return _("We have called no state")
        if not self.calls:
            return _("Votes are being counted") if self.is_counting else _("Waiting for the first results")
        if most == fewer:
            return _("{first} and {second} each have {votes} electoral votes", votes=most, **names)
        if most == 1:
            return _("{name} has the first electoral vote", name=first.short)
        return _(
            "{first} has {most} electoral votes, and {second} has {fewer}", most=most, fewer=fewer, **names
        )

    @property
    def tally_text(self) -> str:
        """Write the called votes, such as "Electoral votes called: Biden 224, Trump 213"."""
        tally = ", ".join(f"{who.label} {votes}" for who, votes in self.called_votes.items())
        return self.words.gettext("Electoral votes called: {tally}", tally=tally)

    def odds_text(self, contest: Forecast | UnitForecast) -> str:
        if isinstance(contest, Forecast):
            return super().odds_text(contest)
        if contest.code in self.calls:
            return self.words.gettext("Called for {name}", name=self.calls[contest.code].short)
        odds = self.ballot.odds(contest)
        return ", ".join(f"{who.label} {self.words.percent(chance)}" for who, chance in odds)

    @cached_property
    def caveats(self) -> list[Note]:
        """List every way in which these are not real, live results. Pictures and cards carry the labels."""
        _, night = self.words.gettext, self.night
        found = [Note(_("Rehearsal"), _("These are not real results."))] if night.rehearsal else []
        if self.is_final:
            time = self.words.moment(night.final_time)
            text = _("We ended our count on {time}. Each state certifies its own result.", time=time)
            found.append(Note(_("Final"), text))
        elif night.HasField("stale_since"):
            time = self.words.clock(night.stale_since)
            text = _(
                "We have had no new counts since {time}, so these figures may be out of date.", time=time
            )
            found.append(Note(_("Counts delayed"), text))
        return found if night.rehearsal else [*found, *notes.caveats(self.forecast, self.words)]

    @property
    def title(self) -> str:
        return self.words.gettext("Election night {year}", year=self.forecast.cycle)

    @cached_property
    def updated(self) -> str:
        if self.is_final:
            return self.words.gettext("As of {time}", time=self.words.moment(self.night.final_time))
        if not self.night.HasField("update_time"):
            return ""
        return self.words.gettext("Updated {time}", time=self.words.moment(self.night.update_time))

    @property
    def stamp(self) -> str:
        """Write the line that dates a frame, a picture or a card, with the labels of its caveats."""
        return self.stamp_with(self.retractions)

    def stamp_with(self, retractions: Sequence[Retraction]) -> str:
        labels = (each.label for each in self.caveats)
        return dotted(*labels, retraction_label(retractions, self.words), self.title, self.updated)
