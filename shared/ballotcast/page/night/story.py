"""What the page says of the night as a whole. Only a call makes anything certain, or names a winner."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ballotcast.page import notes
from ballotcast.page.candidates import Ballot, Candidate
from ballotcast.page.catalogues import N_
from ballotcast.page.documents import Note
from ballotcast.page.night.retractions import Retraction, retraction_label
from ballotcast.page.palette import LIKELY, TOSSUP, Rating
from ballotcast.page.story import Story
from ballotcast.page.words import capital, dotted
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast
from ballotcast.v1.forecast_service_pb2 import Night
from ballotcast.wording import whole


class _NightBallot(Ballot):
    """A side's full colour is kept for the units that are called for it."""

    night: Night

    def rating(self, unit: UnitForecast) -> Rating:
        if call := next((each for each in self.night.calls if each.unit == unit.code), None):
            return Rating(call.party)
        leader, chance = self.favourite(unit)
        return Rating(f"{leader.party}-leaning") if whole(100 * chance) >= LIKELY else TOSSUP


@dataclass(frozen=True)
class NightStory(Story):
    """`forecast` is the night's own."""

    night: Night

    @cached_property
    def ballot(self) -> Ballot:
        ballot = _NightBallot.of(self.forecast, self.words)
        ballot.night = self.night
        return ballot

    @cached_property
    def calls(self) -> dict[str, Candidate]:
        """Give the winner of each unit that the desk has called."""
        return {call.unit: self.ballot.side(call.party, call.candidate) for call in self.night.calls}

    @cached_property
    def retractions(self) -> list[Retraction]:
        """List the calls that the desk took back, newest first."""
        return [
            Retraction(
                each,
                self.ballot.side(each.call.party, each.call.candidate),
                self.calls.get(each.call.unit),
                self.words,
            )
            for each in reversed(self.night.retractions)
        ]

    @property
    def is_final(self) -> bool:
        """Tell whether the desk has ended the night. Nothing is then awaited or estimated."""
        return self.night.HasField("final_time")

    @cached_property
    def called_votes(self) -> Counter[Candidate]:
        """Give each candidate's electoral votes: the two parties', then those of any third candidate who has some."""
        votes = Counter({self.ballot.dem: 0, self.ballot.rep: 0})
        for unit in self.forecast.units:
            if unit.code in self.calls:
                votes[self.calls[unit.code]] += unit.electoral_votes
        return votes

    @property
    def thirds(self) -> list[Candidate]:
        return list(self.called_votes)[2:]

    @property
    def open_votes(self) -> int:
        return self.total - self.called_votes.total()

    @property
    def winner(self) -> Candidate | None:
        return next((who for who, votes in self.called_votes.items() if votes >= self.majority), None)

    @property
    def is_over(self) -> bool:
        """Tell whether the calls have given somebody a majority, or put one out of everybody's reach."""
        return not max(self.called_votes.values()) < self.majority <= self._best_total

    @property
    def _best_total(self) -> int:
        return max(self.called_votes.values()) + self.open_votes

    @property
    def can_tie(self) -> bool:
        """Tell whether the uncalled units can still be split so that the two parties have half each."""
        sums = {self.called_votes[self.ballot.dem]}
        for unit in self.forecast.units:
            if unit.code not in self.calls:
                sums |= {each + unit.electoral_votes for each in sums}
        return not self.thirds and self.total / 2 in sums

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
        _ = self.words.gettext
        return (
            _("Our estimate ended with the night")
            if self.is_final
            else _("We are not showing an estimate just now")
        )

    @property
    def no_count_text(self) -> str:
        return self.words.gettext("No count") if self.is_final else self.words.gettext("No count yet")

    @property
    def has_chances(self) -> bool:
        """Tell whether to show chances. Those that ignore the count would mislead beside it."""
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
        return not own < self.majority <= own + self.open_votes

    def marked(self, title: str) -> str:
        """Mark a rehearsal's title, so that not even a part of a picture can pass for a result."""
        return f"{self.words.gettext('Rehearsal')}: {title}" if self.night.rehearsal else title

    @cached_property
    def headline(self) -> tuple[str, Candidate | None]:
        text, who = self._headline()
        return self.marked(text), who

    def _headline(self) -> tuple[str, Candidate | None]:
        words, votes = self.words, self.called_votes
        (first, most), (second, fewer) = votes.most_common(2)
        if self.winner:
            return words.wording(N_("{name} has won the electoral college")), self.winner
        if self.is_over and 2 * most == 2 * fewer == self.total:
            return words.wording(
                N_("The electoral college is tied, so the House will choose the president")
            ), None
        _ = words.gettext
        if self.is_over:
            text = _("Nobody can reach {votes}, so the House will choose the president", votes=self.majority)
        elif not self.calls and self.is_final:
            text = _("We have called no state")
        elif not self.calls:
            text = _("Votes are being counted") if self.is_counting else _("Waiting for the first results")
        elif most == fewer:
            text = _(
                "{first} and {second} each have {votes} electoral votes",
                first=first.short,
                second=second.short,
                votes=most,
            )
        else:
            text = _(
                "{first} has {most} electoral votes, and {second} has {fewer}",
                first=first.short,
                most=most,
                second=second.short,
                fewer=fewer,
            )
            text = text if most > 1 else _("{name} has the first electoral vote", name=first.short)
        return capital(text), None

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
        return ", ".join(
            f"{who.label} {self.words.percent(chance)}" for who, chance in self.ballot.odds(contest)
        )

    @cached_property
    def caveats(self) -> list[Note]:
        """List every way in which these are not real, live results. Pictures and cards carry the labels."""
        _, night = self.words.gettext, self.night
        found = [Note(_("Rehearsal"), _("These are not real results."))] if night.rehearsal else []
        if self.is_final:
            text = _(
                "We ended our count on {time}. Each state certifies its own result.",
                time=self.words.moment(night.final_time),
            )
            found.append(Note(_("Final"), text))
        elif night.HasField("stale_since"):
            text = _(
                "We have had no new counts since {time}, so these figures may be out of date.",
                time=self.words.clock(night.stale_since),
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
