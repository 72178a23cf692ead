"""The cards of the forecast's page and of each state's."""

from collections.abc import Iterable

from ballotcast.page.cards import Card, Figure
from ballotcast.page.charts.maps import rings
from ballotcast.page.palette import Rating
from ballotcast.page.view import View
from ballotcast.v1.forecast_pb2 import UnitForecast


def _card(view: View, title: str, figures: list[Figure], units: Iterable[tuple[str, UnitForecast]]) -> Card:
    kicker = view.words.gettext("{year} presidential forecast", year=view.story.forecast.cycle)
    shapes = [(ring, view.story.ballot.rating(unit).fill) for code, unit in units for ring in rings(code)]
    return Card(kicker, title, figures, view.stamp(aged=False), shapes, view.old_polls)


def national_card(view: View) -> Card:
    story = view.story
    figures = [
        Figure(who.label, story.chance(who.party), Rating(who.party).fill, chance)
        for who, chance in story.ballot.odds(story.forecast)
    ]
    return _card(view, story.plain_headline, figures, ((unit.code, unit) for unit in story.forecast.units))


def unit_card(view: View, code: str) -> Card:
    """Make a unit's card. A district's has the outline of its state."""
    story, words = view.story, view.words
    unit = next(unit for unit in story.forecast.units if unit.code == code)
    figures = [
        Figure(who.label, words.percent(chance, unit.decided), Rating(who.party).fill, chance)
        for who, chance in story.ballot.odds(unit)
    ]
    title = words.gettext("The chance of carrying {place}", place=words.place(code))
    return _card(view, title, figures, [(code[:2], unit)])
