"""The page that gathers a cycle's trackers. It is the front page of a desk that publishes no forecast."""

from collections.abc import Sequence

from ballotcast.errors import NotFoundError
from ballotcast.page.documents import Head, document, version_of
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.trackers import paths, story
from ballotcast.page.trackers.average import average_chart
from ballotcast.page.trackers.subject import Subject
from ballotcast.v1.tracker_pb2 import TrackerReport

_MOST_OTHER_MATCHUPS = 4


class FrontPage:
    """`base` leads to the cycle's folder, which holds `assets/` and `trackers/`. `home` is that folder's address."""

    def __init__(
        self,
        reports: Sequence[TrackerReport],
        newsroom: Newsroom,
        base: str,
        home: str = "",
        *,
        forecast: bool = False,
    ) -> None:
        self._reports, self._newsroom, self._base, self._home, self._forecast = (
            reports,
            newsroom,
            base,
            home,
            forecast,
        )

    def read(self, path: str = paths.INDEX) -> bytes:
        if path != paths.INDEX:
            raise NotFoundError(f"the front page has no file {path!r}")
        words, leads, others = self._newsroom.words, [], {}
        for report in self._reports:
            subjects = [Subject(report.heading, each, each.areas[0].code, words) for each in report.questions]
            if report.heading.tracker == "general":
                lined = [each for each in subjects[1:] if each.today and not each.question.superseded]
                subjects, others[subjects[0]] = subjects[:1], lined[:_MOST_OTHER_MATCHUPS]
            leads += subjects
        first, contents = leads[0], (report.SerializeToString(deterministic=True) for report in self._reports)
        notes = [
            note
            for report in self._reports
            for note in story.reader_notes(report.heading, words, framed=True)
        ]
        head = Head(
            title=words.gettext("The latest polls"),
            description=f"{first.title}: {story.figures(first)}. {story.travelling_stamp(first)}",
            base=self._base,
            version=version_of(self._newsroom, *contents, repr((self._base, self._forecast)).encode()),
            address=f"{self._home}trackers/",
            card=self._home
            + paths.folder_of(first.heading.tracker)
            + paths.card(first.question.id, first.code),
            notes=list(dict.fromkeys(notes)),
            credits=list(
                {each.name: each for report in self._reports for each in report.heading.credits}.values()
            ),
            pulse=paths.folder_of(first.heading.tracker) + paths.PULSE if self._newsroom.kept else "",
        )
        return document(
            self._newsroom,
            "trackers/front.html",
            head,
            leads=[(subject, average_chart(subject), others.get(subject, [])) for subject in leads],
            beside=[*(report.heading.tracker for report in self._reports), *[""] * self._forecast],
            story=story,
            paths=paths,
        )
