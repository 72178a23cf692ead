"""Each unit's race as readers get it: its count, its call, and what is left to count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from ballotcast.page.candidates import Ballot, Contender
from ballotcast.page.night.retractions import Retraction
from ballotcast.page.night.story import NightStory
from ballotcast.page.palette import Rating
from ballotcast.v1.forecast_pb2 import UnitForecast
from ballotcast.v1.forecast_service_pb2 import Count
from ballotcast.wording import whole

_NEARLY_ALL_IN = 99
_ENOUGH_IN = 5
"""Below this percent counted, its rounding is too coarse for a guess at the votes that are left."""
_HALF_WAY = 6
"""The margin that lies half way to the end of its scale."""


@dataclass(frozen=True)
class Race:
    story: NightStory
    unit: UnitForecast
    count: Count
    """It is empty if the unit has none."""

    @property
    def code(self) -> str:
        return self.unit.code

    @property
    def ballot(self) -> Ballot:
        return self.story.ballot.at(self.code)

    @property
    def winner(self) -> Contender | None:
        return self.story.calls.get(self.code)

    @property
    def side(self) -> Contender | None:
        return self.winner and self.story.side_of(self.winner)

    @property
    def retractions(self) -> list[Retraction]:
        return [each for each in self.story.retractions if each.code == self.code]

    @property
    def closing(self) -> datetime:
        election_day = date.fromisoformat(self.story.forecast.election_day)
        return self.story.electorate.contest(self.code).last_closing(election_day)

    @cached_property
    def votes(self) -> dict[Contender, int]:
        """Give the votes so far of the two parties, and of the strongest third candidate if the count has one."""
        ballot, count = self.ballot, self.count
        votes = {ballot.dem: count.dem, ballot.rep: count.rep}
        if count.other:
            thirds = (each for each in self.unit.shares if each.party == "other")
            named = [who for each in thirds if (who := ballot.third(each.candidate)) != ballot.third()]
            known = self.winner if self.winner and self.winner.party == "other" else None
            votes[known or (named[0] if len(named) == 1 else ballot.third())] = count.other
        return votes

    @property
    def counted(self) -> int:
        return sum(self.votes.values())

    @cached_property
    def order(self) -> list[Contender]:
        return sorted(self.votes, key=lambda who: -self.votes[who])

    @property
    def lead(self) -> int:
        """Give the votes by which the first is ahead of the second."""
        return self.votes[self.order[0]] - self.votes[self.order[1]]

    @property
    def lead_text(self) -> str:
        """Write the lead in points, such as "Biden +2.4". A narrow one gets the digits that it needs."""
        words = self.story.words
        if not self.lead:
            return words.gettext("Even")
        points = 100 * self.lead / self.counted
        return f"{self.order[0].label} +{words.number(max(points, 0.01), 1 if points >= 0.1 else 2)}"

    @property
    def percent_in(self) -> str:
        return self.story.words.percent_counted(self.count.percent_in)

    @property
    def left(self) -> int | None:
        """Guess the votes still to count, to two figures. It is None if very few or nearly all are in."""
        percent = self.count.percent_in
        if not (self.counted and _ENOUGH_IN <= percent <= _NEARLY_ALL_IN):
            return None
        return round(float(f"{self.counted * (100 - percent) / percent:.2g}")) or None

    @property
    def left_text(self) -> str:
        words = self.story.words
        _ = words.gettext
        if self.story.is_final:
            return ""
        if self.count.percent_in > _NEARLY_ALL_IN:
            return _("Nearly all the expected votes are in.")
        if not self.left:
            return _("Most votes are still to come.")
        text = _("About {votes} votes are left.", votes=words.number(self.left))
        if not self.lead:
            return text
        if self.lead > self.left:
            return text + " " + _("That is fewer than the lead, but it is only a guess.")
        return f"{text} {self._level_text(self.left)}"

    def _level_text(self, left: int) -> str:
        """Say what share of the votes left the runner-up needs, if any third candidate's share stays the same."""
        words, (first, second) = self.story.words, self.order[:2]
        _, names = words.gettext, {"name": second.short, "leader": first.short}
        theirs = self.votes[first] + self.votes[second]
        needed = 0.5 + self.lead / (left * theirs / self.counted) / 2
        if needed > 1:
            votes = words.number(self.lead)
            return _("To draw level, {name} needs {votes} more of them than {leader}.", votes=votes, **names)
        names["share"] = words.percent(needed) if whole(100 * needed) > 50 else _("just over half")
        if theirs < self.counted:
            return _("To draw level, {name} needs {share} of those that go to {name} or {leader}.", **names)
        return _("To draw level, {name} needs {share} of them.", **names)

    @property
    def status(self) -> str:
        words = self.story.words
        if self.winner:
            return self.story.odds_text(self.unit)
        if self.counted or self.retractions or self.story.is_final:
            return words.gettext("Not called")
        return words.gettext("No count yet. Last polls close at {time}", time=words.clock(self.closing))

    @cached_property
    def rating(self) -> Rating | None:
        """Choose its colour: by the call, else by the chances if they are shown, else by who leads the count."""
        if self.winner or self.story.has_chances:
            return self.story.ballot.rating(self.unit)
        return Rating(f"{self.order[0].party}-leaning") if self.lead else None

    @cached_property
    def tip(self) -> str:
        story, _ = self.story, self.story.words.gettext
        facts = [story.words.place(self.code), story.votes_text(self.unit.electoral_votes), self.status]
        facts += dict.fromkeys(
            _("We retracted a call for {name}", name=each.candidate.short) for each in self.retractions
        )
        if self.counted:
            facts.append(_("{lead}, with {percent} counted", lead=self.lead_text, percent=self.percent_in))
        if story.has_chances and not self.winner:
            facts.append(_("Chances: {odds}", odds=story.odds_text(self.unit)))
        return "\n".join(facts)


def margin_position(margin: float) -> float:
    """Place a margin from 0, the Democrat's end, to 100, on a scale that gives the closest races most room."""
    return 50 - 50 * margin / (abs(margin) + _HALF_WAY)


def races_of(story: NightStory) -> list[Race]:
    """List every unit's race, by name."""
    counts = {count.unit: count for count in story.night.counts}
    return [Race(story, unit, counts.get(unit.code, Count())) for unit in story.units_by_name]


def closest_first(races: Sequence[Race]) -> list[Race]:
    """Order races by how much they are in doubt. Without chances, a narrow lead with much to count comes first."""

    def safety(race: Race) -> float:
        if race.story.has_chances:
            return round(race.story.ballot.favourite(race.unit)[1], 2)
        return race.lead / max(race.counted, 1) / math.sqrt(max(100 - race.count.percent_in, 1))

    return sorted(races, key=lambda race: (safety(race), -race.unit.electoral_votes))


@dataclass(frozen=True)
class Nation:
    """The counts added up. A contest that is a part of another is left out, since its votes are in both."""

    votes: dict[str, int]
    """By party."""
    percent_in: float

    @classmethod
    def of(cls, races: Sequence[Race]) -> "Nation":
        states = [race for race in races if race.code not in race.story.electorate.whole_of]
        voters = sum(race.unit.voter_share for race in states)
        return cls(
            {party: sum(getattr(race.count, party) for race in states) for party in ("dem", "rep")},
            sum(race.unit.voter_share * race.count.percent_in for race in states) / voters,
        )
