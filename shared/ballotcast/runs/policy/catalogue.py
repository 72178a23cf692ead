"""What readers get. The page, its frames and pictures, exports, history, `why` and the streams all ask here."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy, deepcopy
from datetime import UTC, datetime

from ballotcast.election.calendar import campaign_day
from ballotcast.election.offices import Office
from ballotcast.errors import NotFoundError, Reason, StateError
from ballotcast.runs.policy import notes
from ballotcast.runs.policy.series import Series, is_public, is_withdrawn, notice_of
from ballotcast.runs.products import FORECAST, Product, product_of
from ballotcast.runs.states import age_seconds, require_office, standing_of
from ballotcast.runs.subject import Subject, subject_of
from ballotcast.v1 import internal_pb2
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL, Forecast, Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin, Night
from ballotcast.v1.run_service_pb2 import Run

_CUT_OFF = -1
"""An edition of the nights that the forecaster never has, so that they are fetched again."""


class Catalogue:
    """The published and withdrawn Runs, the desk's notes, and the nights. It ignores any other Run."""

    def __init__(self, message: internal_pb2.Catalogue) -> None:
        self.edition = message.edition
        self.runs = {run.id: run for run in message.runs if is_public(run) or is_withdrawn(run)}
        self._acts = list(message.acts)
        self._frozen = {night.forecast.run_id for night in message.nights if not night.rehearsal}
        grouped: defaultdict[Subject, list[Run]] = defaultdict(list)
        for run in self.runs.values():
            grouped[subject_of(run)].append(run)
        subjects = sorted(grouped, key=lambda subject: (subject.sample, -subject.cycle))
        self.series = {subject: self._series(subject, grouped[subject]) for subject in subjects}
        """Of every office. For each product, the Series that readers get by default comes first."""
        self._take_nights(message.nights, message.nights_edition)

    def _take_nights(self, nights: Iterable[Night], edition: int) -> None:
        self._nights, self.nights_edition = [deepcopy(night) for night in nights], edition
        for night in self._nights:
            if not night.rehearsal and (run := self.runs.get(night.forecast.run_id)):
                night.forecast.CopyFrom(stamped(night.forecast, run, self.series_of(run)))
                night.forecast.ClearField("age_seconds")

    def updated(self, message: internal_pb2.Catalogue) -> "Catalogue":
        """Give the catalogue after the forecaster's answer, which leaves out whatever has not changed."""
        if message.edition != self.edition:
            return Catalogue(message)
        if message.nights_edition == self.nights_edition:
            return self
        later = copy(self)
        later._take_nights(message.nights, message.nights_edition)
        return later

    def cut_off(self, since: datetime) -> "Catalogue":
        """Give this catalogue with its counts marked as stale, for a server that can learn nothing newer."""
        if self.nights_edition == _CUT_OFF or not self._nights:
            return self
        later = copy(self)
        later._nights, later.nights_edition = deepcopy(self._nights), _CUT_OFF
        for night in later._nights:
            if night.counts and not (night.HasField("stale_since") or night.HasField("final_time")):
                night.stale_since.FromDatetime(since)
        return later

    def _series(self, subject: Subject, runs: Iterable[Run] = ()) -> Series:
        acts = (
            act for act in self._acts if (act.cycle, act.office) == (subject.cycle, subject.office.stored)
        )
        return Series.of(subject.product, runs, acts, self._frozen)

    @property
    def frozen_cycles(self) -> list[int]:
        """The real cycles that are frozen for election night."""
        return [
            each.cycle for each, series in self.series.items() if series.frozen_run_id and not each.sample
        ]

    def series_of(self, run: Run) -> Series:
        subject = subject_of(run)
        return self.series.get(subject) or self._series(subject)

    def of_cycle(self, cycle: int, product: Product = FORECAST) -> Series:
        """With cycle 0, give the latest cycle's. The sample stands in only where no real Run was ever published."""
        for subject, series in self.series.items():
            if subject.product == product and cycle in (0, subject.cycle):
                return series
        raise NotFoundError(
            f"no {product.title} is published{f' for {cycle}' if cycle else ''}: start a Run",
            reason=Reason.NOTHING_PUBLISHED,
        )

    def standing(self, cycle: int, day: str = "", product: Product = FORECAST) -> Run:
        """Give the Run that readers get now, or that stands for a day."""
        series = self.of_cycle(cycle, product)
        for run in reversed(series.days):
            if not day or run.as_of <= day:
                return run
        if series.notices and not day:
            raise NotFoundError(_withdrawal(series.notices[0], product), reason=Reason.WITHDRAWN)
        raise NotFoundError(
            f"no {product.title} was published by {day}", reason=Reason.NOTHING_PUBLISHED, field="as_of"
        )

    def is_published(self, run_id: str) -> bool:
        return run_id in self.runs and is_public(self.runs[run_id])

    def published(self, run_id: str, office: Office = Office.PRESIDENT) -> Run:
        run = self.runs.get(run_id)
        if run is None:
            raise NotFoundError(
                f"there is no published Run {run_id!r}", reason=Reason.UNKNOWN_RUN, field="run_id"
            )
        require_office(run, office)
        if is_withdrawn(run):
            raise NotFoundError(_withdrawal(notice_of(run), product_of(run)), reason=Reason.WITHDRAWN)
        return run

    def bulletin(self, cycle: int, product: Product = FORECAST) -> Bulletin:
        """Say what stands now. Where nothing was ever published, only an editor's note can."""
        try:
            series = self.of_cycle(cycle, product)
        except NotFoundError:
            series = self._series(Subject(cycle, product))
        standing, pause = series.standing, notes.pause_shown(series)
        return Bulletin(
            cycle=series.runs[0].cycle if series.runs else cycle,
            office=product.office.stored,
            run_id=standing.id if standing else "",
            as_of=standing.as_of if standing else "",
            editors_note=notes.editors_note(series),
            pause_time=pause.act_time if pause else None,
            notices=series.notices,
            frozen=bool(series.frozen_run_id),
        )

    def night(self, cycle: int, rehearsal: bool = False, *, for_the_desk: bool = False) -> Night:
        """Give a cycle's night, or with cycle 0 the latest cycle's. Only the desk can find a rehearsal."""
        for night in reversed(self._nights if for_the_desk or not rehearsal else []):
            if cycle in (0, night.forecast.cycle) and night.rehearsal == rehearsal:
                return night
        if rehearsal:
            raise NotFoundError(
                "no rehearsal is under way, or you have given no editor's key", reason=Reason.NO_NIGHT
            )
        raise NotFoundError("election night has not begun: no Run is frozen", reason=Reason.NO_NIGHT)


def stamped(forecast: Forecast, run: Run, series: Series) -> Forecast:
    """Copy a Run's Forecast, and add what can change after the Run has finished."""
    forecast, pause = deepcopy(forecast), notes.pause_shown(series)
    forecast.ClearField("editors_note")
    forecast.MergeFrom(
        Forecast(
            age_seconds=age_seconds(run),
            notices=series.notices,
            editors_note=notes.editors_note(series),
            pause_time=pause.act_time if pause else None,
            publish_time=run.publish_time if run.HasField("publish_time") else None,
        )
    )
    return forecast


def require_page(run: Run, *, trial_allowed: bool) -> None:
    """Refuse to write files for a Run that readers may not see. A trial's page is marked as a trial's."""
    if not (is_public(run) or (trial_allowed and run.kind == RUN_KIND_TRIAL)):
        standing = "a trial" if run.kind == RUN_KIND_TRIAL else standing_of(run)
        why = f" ({'; '.join(run.holds)})" if run.holds and not run.reviews else ""
        raise StateError(
            f"Run {run.id} is {standing}{why}, and not published, so its page is not written",
            hint="publish a Run and use `ballotcast export`, or look at a page with `forecast --trial --out`",
        )


def _withdrawal(notice: Notice, product: Product) -> str:
    day = campaign_day(notice.withdraw_time.ToDatetime(UTC))
    return f"the {product.title} of {notice.as_of} was withdrawn on {day}: {notice.note}"
