"""One round of keeping a folder current. It asks what stands now, so it never has a backlog to work off."""

import time
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from ballotcast.errors import LimitError, UnavailableError
from ballotcast.page import paths
from ballotcast.page.error_page import notices_in_place_of
from ballotcast.page.folder_writer import Update
from ballotcast.page.night.folder import NightFolder
from ballotcast.page.night.site import NightSite
from ballotcast.page.pulses import STALE_SECONDS, Pulse, read_pulse
from ballotcast.page.trackers.folders import tracker_absence
from ballotcast.page.trackers.paths import FRONT, folder_of
from ballotcast.trackers.names import TRACKERS
from ballotcast.v1.forecast_service_pb2 import Bulletin, Night
from ballotcast_services.cli.static.exporter import Exporter
from ballotcast_services.cli.static.part import Edition, Part
from ballotcast_services.cli.static.readers_view import Standing, ask_days
from ballotcast_services.cli.terminal import count

THAW_SECONDS = 5.0
"""A replica that lags may not know of the freeze, so the night is taken down only once it has been gone this long."""
PULSE_SECONDS = 5.0
"""Between pulses, except for the night's, which comes with every round."""
DAYS_SECONDS = 10.0
"""Between looks for backfilled days."""
_DRAWING_SECONDS = 0.5


class Keeper:
    """Its methods give a sentence on what the folder has, or raise whatever keeps a part of it from being current."""

    def __init__(self, folder: Path, background: Executor, stale_seconds: int = STALE_SECONDS) -> None:
        self._folder, self._stale_seconds = folder, stale_seconds
        self._night = NightFolder(folder)
        self._forecast = Part[tuple[Bulletin, tuple[str, ...]]](background)
        self._trackers = Part[Mapping[str, Bulletin]](background)
        self._gone_time: float | None = None
        """Since when the API has had no night."""
        self._days: tuple[str, ...] = ()
        self._days_asked: tuple[Bulletin, float] | None = None
        self.has_written = False

    def keep_all(self, exporter: Exporter, standing: Standing) -> str:
        """Keep the night, the forecast and the trackers. Trouble with one does not hold the others up."""
        news, failures = [], []
        for keep in (self._keep_night, self._keep_forecast, self._keep_trackers):
            try:
                news.append(keep(exporter, standing))
            except Exception as failure:
                failures.append(failure)
        if failures:
            raise failures[0]
        return " ".join(filter(None, news))

    def show_night(self, exporter: Exporter, night: Night) -> str:
        self._gone_time = None
        if not self._night.show(NightSite(night, exporter.newsroom, kept=True), datetime.now(UTC)):
            return "The API has an older night than the folder has, so the folder stays as it is."
        self.has_written = True
        self._night.draw(_DRAWING_SECONDS)
        name = "the REHEARSAL" if night.rehearsal else "the night"
        state = f"estimate {'on' if night.estimate_on_air else 'off'}"
        state = "final" if night.HasField("final_time") else state
        return f"{self._folder / paths.INDEX} has {name}: {count(len(night.calls), 'call')}, {state}."

    def is_thawed(self) -> bool:
        """Tell whether a night that the API lacks has been gone for long enough to be taken down."""
        pulse = read_pulse(self._folder)
        self._gone_time = self._gone_time or time.monotonic()
        return not (pulse and pulse.sequence) or time.monotonic() - self._gone_time >= THAW_SECONDS

    def _keep_night(self, exporter: Exporter, standing: Standing) -> str:
        return self.show_night(exporter, standing.night) if standing.night else ""

    def _keep_forecast(self, exporter: Exporter, standing: Standing) -> str:
        folder, part, bulletin = self._folder, self._forecast, standing.forecast
        has_page, pulse = (folder / paths.INDEX).exists(), read_pulse(folder)
        if not standing.night:
            if bulletin.frozen or not self.is_thawed():
                return "Waiting to hear whether the night goes on."
            if has_page and not (standing.has_forecast or standing.trackers or pulse):
                return f"Nothing is published yet, so {folder} keeps the page that it has."
            # A night that came and went before its Run's files were made has still replaced the page.
            if exporter.take_down_forecast(standing) or not pulse or pulse.sequence:
                part.written = None
        elif not (folder / paths.FINAL_FORECAST).exists():
            part.written = None

        def write(update: Update) -> None:
            if standing.night:
                update.write(folder)
            else:
                (update | self._pulse(standing)).write(folder)
                self._night = NightFolder(folder, self._night.highest if pulse and pulse.sequence else 0)
            self.has_written = True

        frozen = standing.night and standing.run_id
        basis = (standing.cycle, frozen, standing.has_forecast, bool(standing.trackers), [*bulletin.notices])
        wanted = Edition(basis, (bulletin, self._published_days(exporter, standing)))
        part.advance(wanted, partial(exporter.make_forecast, standing), write)
        if part.failure:
            raise part.failure
        if standing.night:
            return ""
        if part.is_kept:
            self._beat(standing, "")
        if part.written != wanted:
            return "Writing the forecast." if standing.has_forecast else ""
        return f"{folder / paths.INDEX} has {f'Run {bulletin.run_id}' if bulletin.run_id else 'no forecast'}."

    def _keep_trackers(self, exporter: Exporter, standing: Standing) -> str:
        folder, part, trackers = self._folder, self._trackers, standing.trackers
        self._take_down_earlier_trackers(exporter, standing)
        if not trackers:
            part.written = None
            return ""
        homes = [folder_of(name) for name in trackers]
        is_whole = all((folder / home / paths.INDEX).exists() for home in homes) and (folder / FRONT).exists()
        if exporter.take_down_trackers(standing) or not is_whole:
            part.written = None

        def write(update: Update) -> None:
            for home in homes:
                update |= self._pulse(standing, home)
            update.write(folder)
            self.has_written = True

        links = [(name, bool(each.run_id), [*each.notices]) for name, each in trackers.items()]
        wanted, written = Edition((standing.cycle, standing.has_forecast, links), trackers), part.written
        before = written.news if written and written.basis == wanted.basis else {}
        unchanged = [name for name, each in trackers.items() if each == before.get(name)]
        part.advance(wanted, partial(exporter.make_trackers, standing, unchanged), write)
        if part.failure:
            raise part.failure
        for home in homes if part.is_kept else ():
            self._beat(standing, home)
        if part.written != wanted:
            return "Writing the trackers."
        shown = (f"{name} {each.run_id or 'withdrawn'}" for name, each in trackers.items())
        return f"{folder / FRONT} has {', '.join(shown)}."

    def _take_down_earlier_trackers(self, exporter: Exporter, standing: Standing) -> None:
        """Take down the trackers that were kept for an earlier cycle, and that this one does not have."""
        unkept, update = replace(exporter.newsroom, kept=False), Update()
        for name in TRACKERS:
            pulse = read_pulse(self._folder / folder_of(name))
            if pulse and pulse.cycle < standing.cycle and name not in standing.trackers:
                update |= tracker_absence(self._folder, name, unkept, Bulletin())
                update |= notices_in_place_of([FRONT], unkept, Bulletin())
        if update.files:
            update.write(self._folder)
            self._trackers.written = None

    def _published_days(self, exporter: Exporter, standing: Standing) -> tuple[str, ...]:
        bulletin, asked = standing.forecast, self._days_asked
        is_due = not asked or asked[0] != bulletin or time.monotonic() - asked[1] >= DAYS_SECONDS
        if is_due and bulletin.run_id and not standing.night:  # the night must not wait for them
            with suppress(UnavailableError, LimitError):
                self._days = ask_days(exporter.client, standing.cycle, exporter.model)
            self._days_asked = bulletin, time.monotonic()
        return self._days

    def _pulse(self, standing: Standing, home: str = "") -> Update:
        return Pulse(datetime.now(UTC), standing.cycle, stale_seconds=self._stale_seconds).update(home)

    def _beat(self, standing: Standing, home: str) -> None:
        pulse = read_pulse(self._folder / home)
        if not pulse or abs(datetime.now(UTC) - pulse.time).total_seconds() >= PULSE_SECONDS:
            self._pulse(standing, home).write(self._folder)
