"""The night's map, and its bar of called votes."""

from collections.abc import Sequence
from dataclasses import replace

from ballotcast.page.charts.chart import WIDTH, Chart, Drawing
from ballotcast.page.charts.histogram import histogram_chart
from ballotcast.page.charts.maps import drawings
from ballotcast.page.charts.snake import snake_chart
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.races import Race
from ballotcast.page.night.story import NightStory
from ballotcast.page.palette import LIKELY, TOSSUP, Rating, Swatch
from ballotcast.page.template_environment import render


def _key(story: NightStory, ratings: Sequence[Rating | None], *, chances: bool) -> tuple[Swatch, ...]:
    """Give the key to the colours. Pale ones stand for `chances`, or else for leads in the count."""
    _, ballot = story.words.gettext, story.ballot
    called = [Swatch(who.colour, _("Called for {name}", name=who.short)) for who in story.called_votes]
    sides = [ballot.dem, ballot.rep, *([ballot.third()] if Rating("other-leaning") in ratings else [])]
    pale = [
        Swatch(
            Rating(f"{who.party}-leaning").fill,
            _("{name} favored ({chance}+)", name=who.label, chance=story.words.share(LIKELY))
            if chances
            else _("{name} leads the count", name=who.label),
        )
        for who in sides
    ]
    rest = _("Could go either way") if chances else _("No lead") if story.is_final else _("No lead yet")
    return (*called, *pale, Swatch(TOSSUP.fill, rest))


def map_chart(story: NightStory, races: Sequence[Race], newsroom: Newsroom, base: str | None = None) -> Chart:
    """Draw the map. With a `base`, each state is a link to its own page under that address."""
    _ = story.words.gettext
    wide, tiles = drawings(story, newsroom, "night/map.svg", races=races, base=base)
    note = _("Only a state in full color, with a check mark, has been called.")
    caution = _("A lead in the count can change as other ballots come in.")
    if story.is_final:
        caution = ""
    elif story.has_chances:
        caution = (
            _("Pale colors show our estimate from the count.")
            if story.has_estimate
            else _("Pale colors show our final forecast, given any calls.")
        )
    key = _key(story, [race.rating for race in races], chances=story.has_chances)
    title = story.marked(_("The final map") if story.is_final else _("The map tonight"))
    return Chart("map", title, f"{note} {caution}".strip(), wide, tiles, key, story.tally_text)


def called_chart(story: NightStory, newsroom: Newsroom) -> Chart:
    """Draw the called votes as a bar, for a picture. The page and the frames have it as HTML."""
    _, thirds = story.words.gettext, story.thirds
    svg = render(newsroom, "night/called.svg", story=story, words=story.words, width=WIDTH)
    key = [Swatch(who.colour, f"{who.label} {story.called_votes[who]}") for who in thirds]
    key.append(Swatch(TOSSUP.fill, _("{votes} not called", votes=story.open_votes)))
    return Chart("headline", story.plain_headline, story.tally_text, Drawing(svg, WIDTH, 130), key=tuple(key))


def forecast_chart(story: NightStory, name: str) -> Chart:
    """Give the histogram or the road. Frames that were embedded before the night still show them."""
    chart = histogram_chart(story) if name == "electoral-votes" else snake_chart(story)
    key = chart.key and _key(
        story, [story.ballot.rating(unit) for unit in story.forecast.units], chances=True
    )
    return replace(chart, title=story.marked(chart.title), note=f"{chart.note} {story.basis}", key=key)


def blank_chart(story: NightStory, name: str) -> Chart:
    """Give what stands in for a chart of chances while there are none to show."""
    empty = Drawing('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>', WIDTH, 1)
    return Chart(name, story.marked(story.no_estimate_text), story.tally_text, empty)
