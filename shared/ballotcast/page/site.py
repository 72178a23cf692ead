"""Every file of one Run's page, each made when it is first asked for."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, partial
from pathlib import Path

from markupsafe import Markup

from ballotcast.averages.outliers import DISCOUNTED_TRUST
from ballotcast.backtest.record import track_record
from ballotcast.election.units import AREAS, NATION
from ballotcast.errors import NotFoundError
from ballotcast.page import bundle, exports, forecast_cards, notes, paths, payloads, vocabulary
from ballotcast.page.basis import INPUT_NAMES, basis
from ballotcast.page.candidates import surname
from ballotcast.page.cards import draw_card
from ballotcast.page.changes import Changes
from ballotcast.page.charts.calibration import horizon_name
from ballotcast.page.charts.chart import Chart
from ballotcast.page.charts.margins import margin_position, poll_margin
from ballotcast.page.credits import credit_line
from ballotcast.page.documents import Head, Note, document, version_of
from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.pictures import picture_makers
from ballotcast.page.run_files import run_update
from ballotcast.page.scores import with_ours
from ballotcast.page.story import FEWEST_SIMULATIONS
from ballotcast.page.template_environment import render
from ballotcast.page.view import View
from ballotcast.simulation.elections import Elections, Margins
from ballotcast.simulation.kernel import DEFAULT_SIMULATIONS
from ballotcast.sources.archive import catalogue
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.report_pb2 import Report

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)
"""It leaves out frame-ancestors, so that other sites can embed the charts."""
_HELPERS = {
    "vocabulary": vocabulary,
    "horizon_name": horizon_name,
    "margin_position": margin_position,
    "surname": surname,
    "with_ours": with_ours,
    "poll_margin": poll_margin,
    "FEWEST_SIMULATIONS": FEWEST_SIMULATIONS,
    "DISCOUNTED_TRUST": DISCOUNTED_TRUST,
    "INPUT_NAMES": INPUT_NAMES,
}


def _version(view: View, *options: object) -> str:
    """Name all that the files are made from, except for the Run's age, so that replicas agree."""
    report, scenario = deepcopy((view.report, view.scenario or Forecast()))
    for forecast in (*report.forecasts, scenario):
        forecast.ClearField("age_seconds")
    messages = (each.SerializeToString(deterministic=True) for each in (report, scenario))
    return version_of(view.newsroom, *messages, track_record().to_json(), repr(options).encode())


class Site:
    """`draws(n)` gives the first n simulated elections of `report.model`.

    With a `scenario`, the page leads with that forecast in place of the Run's own. While the Run is `frozen`, the
    page is at `forecast.html`, and lacks the files that are election night's. A page that is
    `served_at` an address of the api asks the API for its scenarios, and has pictures of each state's charts.
    Those are slow to write, so a static page has them only with `state_pictures`. With `trackers`, it links to
    the cycle's trackers.
    """

    def __init__(
        self,
        report: Report,
        draws: Callable[[int], Elections | Margins],
        newsroom: Newsroom | str = "Ballotcast",
        *,
        served_at: str = "",
        frozen: bool = False,
        scenario: Forecast | None = None,
        state_pictures: bool = False,
        trackers: bool = False,
    ) -> None:
        self._newsroom = Newsroom(newsroom) if isinstance(newsroom, str) else newsroom
        self._view = view = View(report, self._newsroom, scenario, frozen)
        self._draws, self._served_at = draws, served_at
        self._state_pictures = bool(served_at) or state_pictures
        self._trackers = trackers
        self._version = _version(view, served_at, self._state_pictures, trackers, frozen)
        self._area_charts, self._area = cache(view.area_charts), cache(self._render_area)
        self._makers = bundle.asset_makers(self._newsroom, apart=bool(served_at))
        self._add_data()
        self._add_charts()
        self._makers[paths.card(NATION)] = lambda: draw_card(
            forecast_cards.national_card(view), self._newsroom
        )
        for unit in view.story.forecast.units:
            self._makers[paths.card(unit.code)] = partial(self._unit_card, unit.code)
        self._makers |= {paths.state_page(code): partial(self._state_page, code) for code in AREAS}
        self._makers[paths.FINAL_FORECAST if frozen else paths.INDEX] = self.index
        if frozen:
            self._makers = {
                path: make for path, make in self._makers.items() if path not in paths.NIGHT_FILES
            }

    def paths(self) -> list[str]:
        """List the files in an order that is safe to upload in: the index comes after all that it names."""
        return list(self._makers)

    def read(self, path: str) -> bytes:
        if path not in self._makers:
            raise NotFoundError(f"the page has no file {path!r}")
        return self._makers[path]()

    def update(self, folder: Path) -> Update:
        """Make this page's files, and list those of an earlier page in the folder that this one lacks."""
        return run_update(folder, self._makers, self._newsroom, self._view.run.forecast.notices)

    def write(self, folder: Path) -> None:
        """Write this page's files, remove those of an earlier page that this one lacks, and leave all others."""
        self.update(folder).write(folder)

    def index(self, state: str = "") -> bytes:
        """Make the page itself. With a `state`, it has that state's tags, for a link that opens there."""
        view, words = self._view, self._view.words
        settings = payloads.settings(view.story) | {
            "data": f"data/{self._version}/",
            "page": paths.FINAL_FORECAST if view.frozen else paths.INDEX,
            "served": bool(self._served_at),
            "takesChoices": view.takes_choices,
        }
        forecast = view.run.forecast
        values = {"settings": settings, "record": track_record(), "publishers": catalogue.credits()}
        more = {
            "changes": Changes(view),
            "trackers": self._trackers,
            "basis": basis(forecast, words),
            "withdrawals": notes.withdrawals(forecast.notices, words),
        }
        return self._document("index.html", self._page_head("", state), **values, **more)

    def _elections(self, count: int) -> Elections:
        drawn = self._draws(min(count, self._view.run.forecast.simulations))
        return drawn if isinstance(drawn, Elections) else Elections.of_two_parties(drawn)

    def _add_data(self) -> None:
        view, data = self._view, f"data/{self._version}/"
        if view.takes_choices:
            self._makers[f"{data}draws.js"] = lambda: payloads.winners(self._elections(DEFAULT_SIMULATIONS))
        self._makers |= {f"{data}{code}.js": partial(self._area_script, code) for code in AREAS}
        self._makers |= exports.export_makers(view, self._elections)

    def _add_charts(self) -> None:
        view = self._view
        for name in view.charts:
            self._add_chart(name, partial(view.charts.__getitem__, name), pictures=True)
        for code in AREAS:
            for kind, name in paths.area_charts(code).items():
                self._add_chart(name, partial(self._area_chart, code, kind), self._state_pictures)
        self._makers[paths.HEADLINE] = partial(self._frame, paths.HEADLINE, "headline-frame.html")

    def _add_chart(self, name: str, chart: Callable[[], Chart], pictures: bool) -> None:
        path, stamp = f"charts/{name}", self._view.stamp(current=name in self._view.current_charts)
        self._makers[f"{path}.html"] = lambda: self._frame(path, "frame.html", chart(), stamp)
        if pictures:
            signed = stamp + credit_line(self._view.report.credits, self._view.words)
            self._makers |= picture_makers(path, chart, self._newsroom, signed, apart=bool(self._served_at))

    def _area_chart(self, code: str, kind: str) -> Chart:
        return self._area_charts(code)[kind]

    def _unit_card(self, code: str) -> bytes:
        return draw_card(forecast_cards.unit_card(self._view, code), self._newsroom)

    def _values(self) -> dict[str, object]:
        view = self._view
        return _HELPERS | {
            "view": view,
            "report": view.report,
            "files": self._makers.keys(),
            "version": self._version,
        }

    def _document(self, template: str, head: Head, **values: object) -> bytes:
        return document(self._newsroom, template, head, **self._values(), **values)

    def _head(
        self, path: str, title: str, description: str, shown: Sequence[Note], code: str = NATION
    ) -> Head:
        """Describe the document at `path`. Its card is the area's with this `code`."""
        home, base = self._served_at.removeprefix("/"), self._served_at or "../" * path.count("/")
        address = home + ("" if code == NATION else paths.state_page(code))
        return Head(
            title,
            description,
            base,
            self._version,
            address,
            home + paths.card(code),
            shown,
            credits=self._view.report.credits,
        )

    def _page_head(self, path: str, code: str) -> Head:
        view, story = self._view, self._view.story
        _, forecast = view.words.gettext, view.run.forecast
        shown = [
            *view.caveats,
            *notes.desk_notes(forecast, view.words),
            *notes.withdrawals(forecast.notices[:1], view.words),
        ]
        title = _("{year} presidential forecast", year=forecast.cycle)
        for unit in story.forecast.units:
            if unit.code == code:
                description = f"{story.unit_tip(unit)}\n{view.stamp()}".replace("\n", ". ")
                return self._head(path, f"{view.words.place(code)}: {title}", description, shown, code)
        return self._head(
            path, title, f"{story.plain_headline}. {story.odds_text(story.forecast)}. {view.stamp()}", shown
        )

    def _frame(self, path: str, template: str, chart: Chart | None = None, stamp: str = "") -> bytes:
        view, forecast = self._view, self._view.run.forecast
        # A frame mentions a withdrawal only while it shows the Run that stepped in for the withdrawn one.
        later = [
            each
            for each in forecast.notices[:1]
            if each.withdraw_time.ToNanoseconds() > forecast.publish_time.ToNanoseconds()
        ]
        shown = [*notes.desk_notes(forecast, view.words), *notes.withdrawals(later, view.words)]
        stamp = stamp or view.stamp()
        head = self._head(path, chart.title if chart else view.story.plain_headline, stamp, shown)
        return self._document(template, head, chart=chart, stamp=stamp)

    def _render_area(self, code: str) -> str:
        """Make the closer look at one area. Its links lead from the site's own folder."""
        return render(
            self._newsroom, "area.html", **self._values(), base="", code=code, charts=self._area_charts(code)
        )

    def _area_script(self, code: str) -> bytes:
        return payloads.script(self._area(code))

    def _state_page(self, code: str) -> bytes:
        head = self._page_head(paths.state_page(code), code)
        area = self._area(code).replace(' data-own href="', f' href="{head.base}')
        return self._document("state.html", head, code=code, area=Markup(area))
