"""The loop behind `ballotcast export --watch` and `ballotcast night export`."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ballotcast.errors import BallotcastError, LimitError, NotFoundError, UnavailableError
from ballotcast.page.folder_writer import FullDiskError, sole_writer
from ballotcast.page.pulses import STALE_SECONDS
from ballotcast_services.cli.static.exporter import Exporter
from ballotcast_services.cli.static.keeper import Keeper
from ballotcast_services.cli.static.readers_view import ask_night, ask_standing
from ballotcast_services.cli.terminal import say, tell
from ballotcast_services.local.sessions import desk_settings, session

ROUND_SECONDS = 1.0
_THREADS = 3
"""Enough for a forecast, the trackers, and work that a withdrawal has overtaken. Other sections take turns."""


@dataclass(frozen=True)
class Watch:
    """What a command has asked to keep. `night_first` is as `ask_standing` has it."""

    folder: Path
    cycle: int = 0
    model: str = ""
    state_pictures: bool = False
    upload_minutes: int = 0
    night_first: bool = False
    rehearsal: bool = False


class Loop:
    def __init__(self, watch: Watch, keeper: Keeper) -> None:
        self._watch, self._keeper, self._told = watch, keeper, ""

    def run(self) -> None:
        """Go on until a rehearsal ends. Once the folder has been written, no error ends it."""
        while True:
            try:
                return self._follow()
            except Exception as error:
                self._note(error)
                time.sleep(ROUND_SECONDS)

    def _follow(self) -> None:
        """Run rounds on one connection. This never starts services, which would keep `ballotcast up` out."""
        watch, settings = self._watch, desk_settings()
        if not settings.api_address:
            raise UnavailableError(
                "Ballotcast is not running: start `ballotcast up`, or set BALLOTCAST_API_ADDRESS"
            )
        with session(settings, tell) as client:
            exporter = Exporter(client, settings, watch.folder, watch.model, watch.state_pictures, kept=True)
            while True:
                start = time.monotonic()
                if watch.rehearsal:
                    if not self._rehearse(exporter):
                        return
                else:
                    standing = ask_standing(client, watch.cycle, watch.model, night_first=watch.night_first)
                    try:  # the connection is sound whatever fails here, and work in the background is using it
                        self._tell(self._keeper.keep_all(exporter, standing))
                    except Exception as error:
                        self._note(error)
                time.sleep(max(ROUND_SECONDS - (time.monotonic() - start), 0))

    def _rehearse(self, exporter: Exporter) -> bool:
        """Show the rehearsal, and say whether it goes on."""
        try:
            night = ask_night(exporter.client, self._watch.cycle, rehearsal=True)
        except NotFoundError:
            if not self._keeper.has_written:
                raise
            return not self._keeper.is_thawed()
        self._tell(self._keeper.show_night(exporter, night))
        return True

    def _note(self, error: Exception) -> None:
        """Say what is wrong. An error before the first write is a mistake in the command, unless it can pass."""
        if not (self._keeper.has_written or isinstance(error, UnavailableError | LimitError | FullDiskError)):
            raise error
        error.__traceback__ = None  # the same error may be raised again every round
        cause = error.with_hint if isinstance(error, BallotcastError) else repr(error)
        self._tell(f"The folder is NOT being updated, and this will keep trying: {cause}")

    def _tell(self, news: str) -> None:
        """Say how things stand, if that has changed."""
        if news and news != self._told:
            with suppress(OSError):  # the command's output may go to the disk that is full
                tell(f"{datetime.now(UTC).astimezone():%Y-%m-%d %H:%M:%S} {news}")
            self._told = news


def keep_current(watch: Watch) -> None:
    stale_seconds = STALE_SECONDS + 60 * watch.upload_minutes
    with sole_writer(watch.folder), ThreadPoolExecutor(_THREADS) as background:
        Loop(watch, Keeper(watch.folder, background, stale_seconds)).run()
    say("The rehearsal has ended.")
