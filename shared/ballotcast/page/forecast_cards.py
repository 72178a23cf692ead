"""The cards of the forecast's page and of each state's."""

from collections.abc import Iterable

from ballotcast.page.cards import Card, Figure
from ballotcast.page.charts.maps import card_shapes
from ballotcast.page.view import View
from ballotcast.v1.forecast_pb2 import UnitForecast


def _card(view: View, title: str, figures: list[Figure], units: Iterable[UnitForecast]) -> Card:
    kicker = view.words.gettext("{year} presidential forecast", year=view.story.forecast.cycle)
    shapes = card_shapes(view.story, {unit.code: view.story.rating(unit).fill for unit in units})
    return Card(kicker, title, figures, view.stamp(aged=False), shapes, view.old_polls)


def national_card(view: View) -> Card:
    story, odds = view.story, view.story.ballot.odds(view.story.forecast)
    figures = [Figure(who.label, story.chance(who.party), who.colour, chance) for who, chance in odds]
    return _card(view, story.plain_headline, figures, story.forecast.units)


def unit_card(view: View, code: str) -> Card:
    unit = next(unit for unit in view.story.forecast.units if unit.code == code)
    words, odds = view.words, view.story.ballot.odds(unit)
    figures = [
        Figure(who.label, words.percent(chance, unit.decided), who.colour, chance) for who, chance in odds
    ]
    return _card(
        view, words.gettext("The chance of carrying {place}", place=words.place(code)), figures, [unit]
    )
