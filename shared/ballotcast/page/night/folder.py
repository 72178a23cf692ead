"""A folder that follows election night, for a web server or a CDN to read."""

import time
from datetime import UTC, datetime
from pathlib import Path

from ballotcast.election.states import NATION
from ballotcast.errors import InputError, StateError
from ballotcast.page import paths
from ballotcast.page.builder import SiteBuilder
from ballotcast.page.folder_writer import Update, sole_writer, write_files
from ballotcast.page.night.site import NightSite, acts_of
from ballotcast.page.pulses import Pulse, read_pulse
from ballotcast.v1.forecast_service_pb2 import Night

PICTURE_SECONDS = 20
"""A new count redraws a picture no more often than this. A call or the switch redraws it as soon as can be."""
_PICTURES = (".svg", ".png")


def night_update(folder: Path, site: NightSite) -> Update:
    """Make every file of the night, and its pulse."""
    if site.night.sequence < _sequence_in(folder, site.night):
        raise StateError(f"{folder} has a later night than this one: choose another folder")
    return site.update(folder) | Pulse.of_night(site.night, datetime.now(UTC)).update()


def write_site(folder: Path, site: SiteBuilder, night: NightSite | None = None) -> None:
    """Write a Run's page once, together with the night's if the Run is frozen for one."""
    with sole_writer(folder):
        nightly = night_update(folder, night) if night else Update()
        (site.update(folder) | nightly).write(folder)


def _sequence_in(folder: Path, night: Night) -> int:
    """Give the sequence that the folder has of this night, or 0. A rehearsal cannot have a real page's folder."""
    pulse = read_pulse(folder)
    if night.rehearsal and not (pulse and pulse.rehearsal) and Path(folder, paths.INDEX).exists():
        raise InputError(f"{folder} has a page that readers may see: give the rehearsal a new folder")
    is_its_own = pulse and (pulse.cycle, pulse.rehearsal) == (night.forecast.cycle, night.rehearsal)
    return pulse.sequence if pulse and is_its_own else 0


class NightFolder:
    """Each file is made from the newest night at the time, so none goes back, and no work ever queues up."""

    def __init__(self, folder: Path, highest: int = 0) -> None:
        self._folder, self.highest = Path(folder), highest
        """The sequence below which no night is shown."""
        self._site: NightSite | None = None
        self._owed: list[str] = []
        """The pictures that are behind the night, in the order in which to draw them."""
        self._drawn: dict[str, float] = {}
        """When each picture was drawn, if that was since the desk's last act."""

    def show(self, site: NightSite, now: datetime) -> bool:
        """Write the pages, frames and exports, and then the pulse. Refuse a night older than the folder's."""
        night, pulse = site.night, read_pulse(self._folder)
        if self._site and self._site.night.forecast.cycle != night.forecast.cycle:
            self.highest = 0
        self.highest = max(self.highest, _sequence_in(self._folder, night))
        if night.sequence < self.highest:
            return False
        self.highest, beat = night.sequence, Pulse.of_night(night, now).update()
        last = self._site if pulse else None  # somebody may have emptied the folder
        if last and night == last.night:
            beat.write(self._folder)
            return True
        files = [path for path in site.paths() if not (last and path.startswith("assets/"))]
        pictures = [path for path in files if path.endswith(_PICTURES) and not path.startswith("assets/")]
        (Update({path: site.read(path) for path in files if path not in pictures}) | beat).write(self._folder)
        if not last or acts_of(night) != acts_of(last.night):
            self._drawn.clear()
        self._site, self._owed = site, self._in_turn(pictures, site, last)
        return True

    def draw(self, seconds: float = float("inf")) -> None:
        """Redraw the pictures that are due, and start none once so many seconds have passed."""
        start = time.monotonic()
        for path in list(self._owed):
            now = time.monotonic()
            if not self._site or now - start >= seconds:
                return
            if path not in self._drawn or now - self._drawn[path] >= PICTURE_SECONDS:
                write_files(self._folder, [(path, self._site.read(path))])
                self._owed.remove(path)
                self._drawn[path] = now

    def _in_turn(self, pictures: list[str], site: NightSite, last: NightSite | None) -> list[str]:
        """Order pictures by how long they have waited, but after an act put first those that it makes wrong."""
        if last and acts_of(site.night) == acts_of(last.night):
            return [*self._owed, *(path for path in pictures if path not in self._owed)]
        before, after = (
            {(c.unit, c.party) for c in each.night.calls} if each else set() for each in (last, site)
        )
        touched = {paths.card(code) for code in (NATION, *(unit for unit, _ in before ^ after))}
        urgent = [path for path in pictures if path in touched or path.startswith("charts/")]
        return list(dict.fromkeys([*urgent, *self._owed, *pictures]))
