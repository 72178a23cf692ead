"""The site of election night."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache, partial

from ballotcast.election.states import NATION
from ballotcast.page import notes, paths
from ballotcast.page.builder import SiteBuilder
from ballotcast.page.charts.chart import WIDTH, Chart
from ballotcast.page.charts.maps import as_tiles
from ballotcast.page.documents import Head
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night import boards, night_cards
from ballotcast.page.night.course import course_chart
from ballotcast.page.night.exports import export_makers
from ballotcast.page.night.races import Nation, Race, closest_first, margin_position, races_of
from ballotcast.page.night.retractions import brief_notes
from ballotcast.page.night.story import NightStory
from ballotcast.v1.forecast_service_pb2 import Night

_HALF_WIDTH = 472
"""Of a chart that shares a row of the page with another."""


def acts_of(night: Night) -> tuple[object, ...]:
    """Give the parts of a Night other than its counts. When they change, every file must be made again at once."""
    calls = tuple((call.unit, call.party, call.candidate) for call in night.calls)
    retractions = tuple((each.call.unit, each.note) for each in night.retractions)
    states = night.estimate_on_air, night.HasField("stale_since"), night.HasField("final_time")
    forecast = night.forecast
    told = forecast.editors_note.SerializeToString(deterministic=True), len(forecast.notices)
    return forecast.run_id, calls, retractions, states, told


class NightSite(SiteBuilder):
    """The page, frames, pictures, cards and exports of a Night.

    A site that is `served_at` an address of the api draws its pictures in other processes. One that is `kept` in a
    folder warns readers if that folder's pulse stops.
    """

    def __init__(self, night: Night, newsroom: Newsroom, *, served_at: str = "", kept: bool = False) -> None:
        self.night = night = deepcopy(night)
        night.forecast.ClearField("age_seconds")
        night.forecast.ClearField("pause_time")  # a pause holds Runs back, and the night goes on
        if night.HasField("final_time"):
            night.ClearField("stale_since")
        contents = night.SerializeToString(deterministic=True), repr(kept).encode()
        super().__init__(newsroom, *contents, home=served_at.removeprefix("/"), served=bool(served_at))
        self._served_at, self._kept = served_at, kept
        self._story = story = NightStory(night.forecast, newsroom.words, night)
        self._races = races = races_of(story)
        self._values |= {
            "closest_first": closest_first,
            "margin_position": margin_position,
            # A theme's copy of release 0.2.0's page calls this.
            "percent_in_text": lambda percent, words: words.percent_counted(percent),
            "words": story.words,
        }
        self._values |= {"story": story, "races": races, "nation": Nation.of(races), "stamp": story.stamp}
        # A kept folder draws the pictures in this order, so those that most readers see come first.
        self._makers |= {paths.INDEX: self.index} | export_makers(night)
        for name in ("headline", "estimate"):
            path = f"charts/{name}.html"
            self._makers[path] = partial(self._page, f"night/{name}-frame.html", path, story.plain_headline)
        self._add_pictures("headline", partial(boards.called_chart, story, newsroom), story.stamp)
        for name in paths.NIGHT_CHARTS:
            chart = cache(partial(self._chart, name))
            self._makers[f"charts/{name}.html"] = partial(self._frame, name, chart)
            self._add_pictures(name, chart, story.stamp)
        self._add_card(paths.card(NATION), partial(night_cards.national_card, story, races))
        for race in races:
            path, title = paths.state_page(race.code), f"{story.words.place(race.code)}: {story.title}"
            self._makers[path] = partial(self._page, "night/race.html", path, title, race)
            self._add_card(paths.card(race.code), partial(night_cards.race_card, race))

    def index(self) -> bytes:
        story, newsroom = self._story, self.newsroom
        names = paths.COURSE_CHARTS if story.has_course else ()
        return self._page(
            "night/page.html",
            paths.INDEX,
            story.title,
            map=boards.map_chart(story, self._races, newsroom, self._served_at),
            course=[course_chart(story, newsroom, name, _HALF_WIDTH) for name in names],
        )

    def _chart(self, name: str) -> Chart:
        story = self._story
        if name.startswith("map"):
            chart = boards.map_chart(story, self._races, self.newsroom)
            return chart if name == "map" else as_tiles(chart)
        if name in paths.COURSE_CHARTS and story.has_course:
            return course_chart(story, self.newsroom, name, WIDTH)
        if name not in paths.COURSE_CHARTS and story.has_chances:
            return boards.forecast_chart(story, name)
        return boards.blank_chart(story, name)

    def _frame(self, name: str, chart: Callable[[], Chart]) -> bytes:
        return self._page("night/frame.html", f"charts/{name}.html", chart().title, chart=chart())

    def _page(
        self, template: str, path: str, title: str, race: Race | None = None, **values: object
    ) -> bytes:
        story = self._story
        # Other sites keep a description for hours, as they do a card, so it has no estimate.
        summary = race.status if race else f"{story.plain_headline}. {story.tally_text}"
        retractions = race.retractions if race else story.retractions
        framed = path.startswith("charts/")
        retracted = brief_notes(retractions, story.words) if framed else [each.note for each in retractions]
        head = Head(
            title if framed else story.marked(title),
            f"{summary}. {story.stamp_with(retractions)}",
            address=path if race else "",
            card=paths.card(race.code if race else NATION),
            notes=[*story.caveats, *retracted, *notes.desk_notes(story.forecast, story.words)],
            sequence=self.night.sequence,
            pulse=paths.PULSE if self._kept else "",
        )
        return self._document(template, path, head, race=race, **values)
