"""The night's cards. Other sites keep a card for hours, so none has the estimate, which an editor may take back."""

from collections.abc import Sequence

from ballotcast.page.cards import Card, Figure, Ring
from ballotcast.page.charts.maps import rings
from ballotcast.page.night.races import Race
from ballotcast.page.night.story import NightStory
from ballotcast.page.palette import TOSSUP, Rating


def _shapes(race: Race, code: str) -> list[tuple[Ring, str]]:
    rating = Rating(race.winner.party) if race.winner else TOSSUP
    return [(ring, rating.fill) for ring in rings(code)]


def national_card(story: NightStory, races: Sequence[Race]) -> Card:
    figures = [
        Figure(who.label, str(votes), Rating(who.party).fill, votes / story.total)
        for who, votes in story.called_votes.items()
    ]
    shapes = [shape for race in races for shape in _shapes(race, race.code)]
    kicker = story.words.gettext("Electoral votes called")
    return Card(kicker, story.plain_headline, figures[:4], story.stamp, shapes)


def race_card(race: Race) -> Card:
    """Make a unit's card. A district's has the outline of its state."""
    story, words = race.story, race.story.words
    _ = words.gettext
    figures = [
        Figure(
            who.label,
            words.share(100 * votes / race.counted, 1),
            Rating(who.party).fill,
            votes / race.counted,
        )
        for who, votes in race.votes.items()
        if race.counted
    ]
    kicker = _("{percent} counted", percent=race.percent_in) if race.counted else story.no_count_text
    uncalled = _("Call retracted") if race.retractions else _("Not called")
    title = story.marked(f"{words.place(race.code)}: {race.status if race.winner else uncalled}")
    return Card(kicker, title, figures, story.stamp_with(race.retractions), _shapes(race, race.code[:2]))
