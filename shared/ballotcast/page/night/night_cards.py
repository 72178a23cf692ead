"""The night's cards. Other sites keep a card for hours, so none has the estimate, which an editor may take back."""

from collections.abc import Sequence

from ballotcast.page.cards import Card, Figure
from ballotcast.page.charts.maps import card_shapes
from ballotcast.page.night.races import Race
from ballotcast.page.night.story import NightStory
from ballotcast.page.palette import TOSSUP


def _fills(races: Sequence[Race]) -> dict[str, str]:
    return {race.code: race.winner.colour if race.winner else TOSSUP.fill for race in races}


def national_card(story: NightStory, races: Sequence[Race]) -> Card:
    called = story.called_votes.items()
    figures = [Figure(who.label, str(votes), who.colour, votes / story.total) for who, votes in called]
    kicker = story.words.gettext("Electoral votes called")
    return Card(kicker, story.plain_headline, figures[:4], story.stamp, card_shapes(story, _fills(races)))


def race_card(race: Race) -> Card:
    story, words = race.story, race.story.words
    _ = words.gettext
    figures = [
        Figure(who.label, words.share(100 * votes / race.counted, 1), who.colour, votes / race.counted)
        for who, votes in race.votes.items()
        if race.counted
    ]
    kicker = _("{percent} counted", percent=race.percent_in) if race.counted else story.no_count_text
    uncalled = _("Call retracted") if race.retractions else _("Not called")
    title = story.marked(f"{words.place(race.code)}: {race.status if race.winner else uncalled}")
    return Card(
        kicker, title, figures, story.stamp_with(race.retractions), card_shapes(story, _fills([race]))
    )
