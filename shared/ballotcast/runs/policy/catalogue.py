"""What readers get. The page, its frames and pictures, exports, history, `why` and the streams all ask here."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime

from ballotcast.election.calendar import campaign_day
from ballotcast.election.offices import Office
from ballotcast.errors import NotFoundError, Reason, StateError, UnavailableError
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
"""An edition that the night service never has, so that the nights are fetched again."""


@dataclass(frozen=True)
class Nights:
    """The open nights and rehearsals, as the night service last gave them. By default it has not been heard."""

    open: tuple[Night, ...] = ()
    edition: int = _CUT_OFF

    def updated(self, answer: internal_pb2.ListNightsResponse) -> "Nights":
        return self if answer.edition == self.edition else Nights(tuple(answer.nights), answer.edition)

    def cut_off(self, since: datetime) -> "Nights":
        """Give these nights with their counts marked as stale, for a server that can learn nothing newer."""
        if self.edition == _CUT_OFF:
            return self
        nights = deepcopy(self.open)
        for night in nights:
            if night.counts and not (night.HasField("stale_since") or night.HasField("final_time")):
                night.stale_since.FromDatetime(since)
        return Nights(nights)

    def frozen_run_ids(self, message: internal_pb2.Catalogue) -> set[str]:
        """Name the frozen Runs. The forecaster's word counts only while the night service is out of reach."""
        frozen = {night.forecast.run_id for night in self.open if not night.rehearsal}
        return frozen | set(message.frozen_run_ids if self.edition == _CUT_OFF else ())


NO_NIGHTS = Nights((), 0)


class Catalogue:
    """The published and withdrawn Runs, the desk's notes, and the nights. It ignores any other Run."""

    def __init__(self, message: internal_pb2.Catalogue, nights: Nights = NO_NIGHTS) -> None:
        self._message, self.edition = message, message.edition
        self.runs = {run.id: run for run in message.runs if is_public(run) or is_withdrawn(run)}
        self._acts = list(message.acts)
        self._frozen = nights.frozen_run_ids(message)
        grouped: defaultdict[Subject, list[Run]] = defaultdict(list)
        for run in self.runs.values():
            grouped[subject_of(run)].append(run)
        subjects = sorted(grouped, key=lambda subject: (subject.sample, -subject.cycle))
        self.series = {subject: self._series(subject, grouped[subject]) for subject in subjects}
        """Of every office. For each product, the Series that readers get by default comes first."""
        self._take_nights(nights)

    def _take_nights(self, nights: Nights) -> None:
        self._heard, self._nights = nights, deepcopy(nights.open)
        for night in self._nights:
            if not night.rehearsal and (run := self.runs.get(night.forecast.run_id)):
                night.forecast.CopyFrom(stamped(night.forecast, run, self.series_of(run)))
                night.forecast.ClearField("age_seconds")

    def updated(self, message: internal_pb2.Catalogue) -> "Catalogue":
        """Give the catalogue after the forecaster's answer, which is empty if nothing has changed."""
        return self if message.edition == self.edition else Catalogue(message, self._heard)

    def with_nights(self, nights: Nights) -> "Catalogue":
        if nights is self._heard:
            return self
        if nights.frozen_run_ids(self._message) != self._frozen:
            return Catalogue(self._message, nights)
        later = copy(self)
        later._take_nights(nights)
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
        frozen = any(cycle in (0, self.runs[each].cycle) for each in self._frozen & self.runs.keys())
        if self._heard.edition == _CUT_OFF and (for_the_desk if rehearsal else frozen):
            raise UnavailableError("api has not heard from the night service: try again")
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
