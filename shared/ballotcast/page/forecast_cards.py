"""The cards of the forecast's page and of each state's."""

from collections.abc import Iterable

from ballotcast.page.cards import Card, Figure
from ballotcast.page.charts.maps import card_shapes
from ballotcast.page.view import View
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast


def _card(view: View, title: str, contest: Forecast | UnitForecast, units: Iterable[UnitForecast]) -> Card:
    story = view.story
    kicker = view.words.gettext("{year} presidential forecast", year=story.forecast.cycle)
    figures = [
        Figure(who.label, text, who.colour, chance) for who, chance, text in story.written_odds(contest)
    ]
    shapes = card_shapes(story, {unit.code: story.ballot.rating(unit).fill for unit in units})
    return Card(kicker, title, figures, view.stamp(aged=False), shapes, view.old_polls)


def national_card(view: View) -> Card:
    return _card(view, view.story.plain_headline, view.story.forecast, view.story.forecast.units)


def unit_card(view: View, unit: UnitForecast) -> Card:
    title = view.words.gettext("The chance of carrying {place}", place=view.words.place(unit.code))
    return _card(view, title, unit, [unit])
