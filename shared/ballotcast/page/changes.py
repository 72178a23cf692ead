"""The section on what moved the forecast. It leaves out changes too small to show after rounding."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from ballotcast.movement.unit_order import leading_units
from ballotcast.page.candidates import Ballot, Contender
from ballotcast.page.catalogues import N_
from ballotcast.page.view import View
from ballotcast.page.words import capital
from ballotcast.v1.report_pb2 import Change, CorrectionImpact, Movement, PollImpact, UnitMovement
from ballotcast.wording import percent, rounded

_SHOWN = 6
_CAUSES = {
    "new_polls": N_("New polls"),
    "corrections": N_("Corrections"),
    "other_inputs": N_("Other inputs and the nominees"),
    "time": N_("Passing time"),
    "settings": N_("Our settings"),
}
_ACTS = {
    "exclude": N_("Left out"),
    "retract": N_("Retracted"),
    "remove": N_("Removed"),
    "grade": N_("Graded again"),
    "alias": N_("Renamed"),
}


@dataclass(frozen=True)
class Cause:
    name: str
    chance: float
    """In percentage points."""
    votes: float
    margin: float


def _shows(*points: float) -> bool:
    """Tell whether any of these is more than zero when it is written with one decimal."""
    return any(rounded(each, 1) for each in points)


@dataclass(frozen=True)
class Changes:
    view: View

    @property
    def movement(self) -> Movement:
        return self.view.report.movement

    @cached_property
    def _earlier(self) -> Ballot | None:
        """Give the candidates of the day that the move is measured from, if the history has that day."""
        days = (day for day in self.view.report.history if day.as_of == self.movement.from_as_of)
        return next((Ballot.of(day, self.view.words) for day in days), None)

    @property
    def subject(self) -> Contender:
        """Say whose chance moved: the nominee's only if he or she is known to have been the nominee on both days."""
        now = self.view.run.ballot.dem
        return now if self._earlier and self._earlier.dem.name == now.name else Ballot(self.view.words).dem

    @property
    def summary(self) -> str:
        words, moved, now, then = self.view.words, self.movement, self.view.run.ballot, self._earlier
        _, chance = words.gettext, moved.dem_win_probability
        day = words.day(moved.from_as_of, moved.from_as_of[:4] != moved.to_as_of[:4])
        facts = {
            "day": day,
            "name": self.subject.short,
            "before": words.percent(chance.before),
            "after": words.percent(chance.after),
        }
        if then and (then.dem.name, then.rep.name) != (now.dem.name, now.rep.name):
            names = {
                "old": then.dem.short,
                "old_rival": then.rep.short,
                "new": now.dem.short,
                "new_rival": now.rep.short,
            }
            first = _(
                "The candidates have changed. On {day}, {old}\u2019s chance against {old_rival} was {before}."
                " Now {new}\u2019s chance against {new_rival} is {after}.",
                **facts | names,
            )
        elif facts["before"] == facts["after"]:
            first = _("Since {day}, {name}\u2019s chance has held at {after}.", **facts)
        elif chance.after > chance.before:
            first = _("Since {day}, {name}\u2019s chance has risen from {before} to {after}.", **facts)
        else:
            first = _("Since {day}, {name}\u2019s chance has fallen from {before} to {after}.", **facts)
        polls = words.ngettext("There is one new poll.", "There are {count} new polls.", moved.new_polls)
        return " ".join([first, polls if moved.new_polls else _("There are no new polls.")])

    @cached_property
    def causes(self) -> list[Cause]:
        """List the causes that did anything, and after them their sum. It is empty if none did."""
        moved, words = self.movement, self.view.words
        changes = moved.dem_win_probability, moved.dem_electoral_votes, moved.popular_margin

        def cause(name: str, part: Callable[[Change], float]) -> Cause:
            chance, votes, margin = map(part, changes)
            return Cause(words.gettext(name), 100 * chance, votes, margin)

        every = [cause(name, attrgetter(field)) for field, name in _CAUSES.items()]
        shown = [each for each in every if _shows(each.chance, each.votes, each.margin)]
        total = cause(N_("In all"), lambda change: change.after - change.before)
        return [*shown, total] if shown else []

    @cached_property
    def units(self) -> list[UnitMovement]:
        changes = ((unit, unit.dem_win_probability) for unit in leading_units(self.movement))
        return [unit for unit, change in changes if percent(change.before) != percent(change.after)][:_SHOWN]

    @cached_property
    def polls(self) -> list[PollImpact]:
        seen = [each for each in self.movement.polls if _shows(100 * each.dem_win_probability, each.margin)]
        return seen[:_SHOWN]

    @cached_property
    def corrections(self) -> list[CorrectionImpact]:
        every = self.movement.corrections
        seen = [each for each in every if _shows(100 * each.dem_win_probability, each.popular_margin)]
        return seen[:_SHOWN]

    def act(self, impact: CorrectionImpact) -> str:
        """Say what the desk did."""
        words = self.view.words
        act = capital(words.gettext(_ACTS.get(impact.action, N_("Corrected"))))
        return words.gettext("{act}, now undone", act=act) if impact.undone else act
