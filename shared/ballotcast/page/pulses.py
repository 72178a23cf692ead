"""The file by which a folder tells its pages that a command still keeps it current."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from ballotcast.page import paths
from ballotcast.page.folder_writer import Update
from ballotcast.v1.forecast_service_pb2 import Night

STALE_SECONDS = 60
"""A pulse comes every few seconds, but an upload and a cache both lie between it and the reader."""


class Pulse(msgspec.Struct, frozen=True):
    """What a folder has, and when that was last known to be the latest."""

    time: datetime
    cycle: int
    sequence: int = 0
    """The night's, or 0 if the folder has none."""
    rehearsal: bool = False
    stale_seconds: int | None = STALE_SECONDS
    """The age at which pages say that they may be out of date. A night that is final has none."""

    @classmethod
    def of_night(cls, night: Night, now: datetime) -> "Pulse":
        stale_seconds = None if night.HasField("final_time") else STALE_SECONDS
        return cls(now, night.forecast.cycle, night.sequence, night.rehearsal, stale_seconds)

    def update(self, home: str = "") -> Update:
        return Update({home + paths.PULSE: msgspec.json.encode(self)})


def read_pulse(folder: Path) -> Pulse | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(Path(folder, paths.PULSE).read_bytes(), type=Pulse)
    return None
