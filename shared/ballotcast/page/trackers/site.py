"""Every file of one tracker's page, each made when it is first asked for."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from ballotcast.election.units import NATION
from ballotcast.errors import NotFoundError
from ballotcast.page import bundle
from ballotcast.page.cards import draw_card
from ballotcast.page.charts.chart import Chart
from ballotcast.page.credits import credit_line
from ballotcast.page.documents import Head, document, version_of
from ballotcast.page.file_maker import make_files
from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.pictures import picture_makers
from ballotcast.page.trackers import paths, story
from ballotcast.page.trackers.average import average_chart
from ballotcast.page.trackers.exports import export_makers
from ballotcast.page.trackers.presidents import presidents_chart
from ballotcast.page.trackers.subject import CHANGE_DAYS, Subject
from ballotcast.page.trackers.tracker_cards import tracker_card
from ballotcast.trackers.views import earlier_presidents
from ballotcast.v1.tracker_pb2 import TrackerReport

MOST_POLLS_LISTED = 200


class TrackerSite:
    """`home` is the folder's address under the newsroom's, such as "trackers/approval/".

    A page that is `served` by the api has pictures of every chart. Those are slow to write, so a static page has
    them for the nation alone, unless it has `state_pictures`. `beside` names the cycle's published trackers, and
    "" its forecast, for the links between them.
    """

    def __init__(
        self,
        report: TrackerReport,
        newsroom: Newsroom,
        home: str = "",
        beside: Sequence[str] = (),
        *,
        served: bool = False,
        state_pictures: bool = False,
    ) -> None:
        self._report, self._newsroom, self._home, self._beside, self._served = (
            report,
            newsroom,
            home,
            beside,
            served,
        )
        options = repr((home, tuple(beside), served, state_pictures)).encode()
        self._version = version_of(newsroom, report.SerializeToString(deterministic=True), options)
        self._stamp = story.stamp(report.heading, newsroom.words)
        self._subjects = [
            Subject(report.heading, question, area.code, newsroom.words)
            for question in report.questions
            for area in question.areas
        ]
        self._chart, lead = cache(average_chart), self._subjects[0]
        self._makers = bundle.asset_makers(newsroom, apart=served) | export_makers(report)
        for subject in self._subjects:
            place = (subject.question.id, subject.code)
            pictures = (
                served or state_pictures or subject is lead or (subject.national and bool(subject.area.lines))
            )
            self._add_chart(
                paths.chart_name(*place), partial(self._chart, subject), subject, pictures=pictures
            )
            self._makers[paths.card(*place)] = partial(self._card, subject)
        self._add_chart(paths.AVERAGE, partial(self._chart, lead), lead, pictures=True)
        self._presidents: Callable[[], Chart] | None = None
        if report.earlier_terms and lead.national and lead.today and report.heading.day_of_term > 0:
            self._presidents = cache(partial(presidents_chart, report, lead))
            self._add_chart(paths.PRESIDENTS, self._presidents, lead, pictures=True)
        self._makers[f"charts/{paths.HEADLINE}.html"] = partial(self._frame, paths.HEADLINE, None, lead)
        for subject in self._subjects:
            path = paths.page(subject.question.id, subject.code)
            self._makers[path] = partial(self._page, path, subject)
        self._makers[paths.INDEX] = partial(self._page, paths.INDEX, lead)

    def paths(self) -> list[str]:
        """Lists the files in an order that is safe to upload in: a page comes after all that it names."""
        return list(self._makers)

    def read(self, path: str) -> bytes:
        if path not in self._makers:
            raise NotFoundError(f"the tracker's page has no file {path!r}")
        return self._makers[path]()

    def update(self, folder: Path) -> Update:
        """Makes this page's files, and lists those of an earlier page in the folder that this one lacks."""
        outdated = frozenset(paths.files_with_figures(Path(folder))).difference(self._makers)
        return Update(dict(make_files(self._makers)), outdated)

    def write(self, folder: Path) -> None:
        """Writes this page's files, removes those of an earlier page that this one lacks, and leaves all others."""
        self.update(folder).write(folder)

    def _add_chart(self, name: str, chart: Callable[[], Chart], subject: Subject, *, pictures: bool) -> None:
        self._makers[f"charts/{name}.html"] = partial(self._frame, name, chart, subject)
        if pictures:
            self._makers |= picture_makers(
                f"charts/{name}",
                chart,
                self._newsroom,
                self._stamp + credit_line(self._report.heading.credits, self._newsroom.words),
                apart=self._served,
                warning=story.staleness(subject),
            )

    def _card(self, subject: Subject) -> bytes:
        return draw_card(tracker_card(subject), self._newsroom)

    def _document(self, template: str, path: str, subject: Subject, /, **values: object) -> bytes:
        place, words = (subject.question.id, subject.code), self._newsroom.words
        head = Head(
            title=subject.title,
            description=f"{story.figures(subject)}. {story.travelling_stamp(subject)}",
            base=f"/{self._home}" if self._served else "../" * path.count("/"),
            version=self._version,
            address=self._home
            + (paths.page(*place) if path != paths.INDEX and subject is not self._subjects[0] else ""),
            card=self._home + paths.card(*place),
            notes=story.reader_notes(subject.heading, words, framed=path.startswith("charts/")),
            credits=subject.heading.credits,
        )
        shared = {"story": story, "paths": paths, "files": self._makers.keys(), "version": self._version}
        return document(
            self._newsroom, template, head, subject=subject, stamp=self._stamp, **shared, **values
        )

    def _frame(self, name: str, chart: Callable[[], Chart] | None, subject: Subject) -> bytes:
        template = "frame.html" if chart else "trackers/headline-frame.html"
        return self._document(
            template,
            f"charts/{name}.html",
            subject,
            chart=chart and chart(),
            warning=story.staleness(subject),
        )

    def _page(self, path: str, subject: Subject) -> bytes:
        places = [each for each in self._subjects if each.question.id == subject.question.id]
        # Each other question is shown in this place if it was polled here, and else wherever it was.
        questions = {each.question.id: each for each in reversed(self._subjects)}
        questions |= {each.question.id: each for each in self._subjects if each.code == subject.code}
        presidents = self._presidents if subject.code == NATION else None
        return self._document(
            "trackers/page.html",
            path,
            subject,
            chart=self._chart(subject),
            places=sorted(
                places,
                key=lambda each: (not each.national, -len(each.area.polls), each.code),
            ),
            questions=[questions[each.id] for each in self._report.questions],
            presidents=presidents and presidents(),
            earlier=list(earlier_presidents(self._report)) if presidents else [],
            beside=self._beside,
            CHANGE_DAYS=CHANGE_DAYS,
            MOST_POLLS_LISTED=MOST_POLLS_LISTED,
        )
