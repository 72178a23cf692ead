"""`ballotcast scenario --counts`: the estimate from a file of counts, made in this process."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Self

from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.counts import COUNTS, Count
from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.units import NAME_OF, parse_unit
from ballotcast.errors import InputError
from ballotcast.runs.night.clock import time_of_night
from ballotcast.runs.night.replay import calls_among, replayed_night
from ballotcast.simulation.night.count_screen import Screening, screen
from ballotcast.simulation.night.estimate import estimate
from ballotcast.simulation.night.faults import yardsticks
from ballotcast.simulation.night.toy_counts import scaled, toy_scales
from ballotcast.simulation.outlook import Outlook
from ballotcast.sources.counts import CountReading
from ballotcast.sources.dates import read_instant
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.sample import SAMPLE_YEAR
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.run_service_pb2 import StartRunRequest
from ballotcast.wire.files import read_count_file
from ballotcast_services.cli.file_checks import warn_of_trial_polls
from ballotcast_services.cli.in_process import run_here
from ballotcast_services.cli.proposals import read_here
from ballotcast_services.cli.terminal import count, progress, tell
from ballotcast_services.local.sessions import desk_settings
from ballotcast_services.runtime.settings import Settings

_MOST_LISTED = 10
_SHIFT = re.compile(r"([dr]\+|[+-]?)(\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class Counted:
    counts: tuple[Count, ...]
    expected: dict[str, float]

    @classmethod
    def read(cls, file: File, year: int | None, at: str, expect: Sequence[str]) -> Self:
        """Read the file's counts up to a time, and tell the user of the lines that could not be read."""
        until, expected = _time(at, file.day_first), dict(map(_expectation, expect))
        cycle = built_in_cycle(year or SAMPLE_YEAR)
        arrival = until or time_of_night(cycle.election_day, datetime.now(UTC))

        def read() -> CountReading:
            reading = read_count_file(file, cycle, arrival)
            if not reading.counts and (faults := [each for each in reading.rejected if not each.routine]):
                first = f"line {faults[0].line}: {faults[0].reason}"
                raise MappingNeededError(f"{file.name} has no count that can be read ({first})")
            return reading

        reading = read_here(COUNTS, file, None, read)
        faults = [
            f"Line {each.line} is left out: {each.reason}" for each in reading.rejected if not each.routine
        ]
        _tell_some([*reading.notes, *faults])
        return cls(tuple(each for each in reading.counts if not until or each.time <= until), expected)

    def estimate(
        self, request: StartRunRequest, model: str, given: Sequence[str], out: Path | None
    ) -> Forecast:
        """Make the forecast that the request asks for, and return its estimate. With `out`, write the page too."""
        with progress():
            if request.HasField("polls"):
                warn_of_trial_polls(request, None)
            run = run_here(request, model, Settings.load(), every_model=bool(out))
        outlook, forecast = run.outlook(), run.forecast()
        seen = self._screened(outlook, forecast)
        answer = estimate(outlook, forecast, seen, given, self.expected)[0]
        if out:
            calls = calls_among(given, outlook)
            if calls is None:
                run.write_page(out, desk_settings(), scenario=answer)
            else:
                run.write_page(
                    out, desk_settings(), night=replayed_night(outlook, forecast, seen, calls, self.expected)
                )
            tell(f"The page is {out / 'index.html'}")
        return answer

    def _screened(self, outlook: Outlook, forecast: Forecast) -> Screening:
        """Screen the counts, and tell the user which of them stand."""
        election_day = date.fromisoformat(forecast.election_day)
        years = {each.time.year for each in self.counts}
        if years and election_day.year not in years:
            raise InputError(
                f"the counts are from {min(years)}, but the forecast is of {forecast.cycle}: give --cycle"
            )
        if scales := toy_scales(self.counts, yardsticks(outlook, election_day)):
            tell(
                f"The vote totals of {', '.join(scales)} look made up, so they are scaled to the last election's"
                " turnout. Their margins and percents count as given."
            )
        counts = [scaled(each, scales.get(each.unit, 1)) for each in self.counts]
        seen = screen(counts, outlook, election_day)
        _tell_some(
            [
                f"Set aside: {NAME_OF[s.count.unit]} at {_clock(s.count.time)}: {s.reason}"
                for s in seen.waiting
            ]
        )
        newest = max((each.time for each in seen.latest.values()), default=None)
        tell(
            f"Counts from {count(len(seen.good), 'unit')}{f', to {_clock(newest)}' if newest else ''}."
            f" {len(seen.set_aside):,} set aside, of which {len(seen.waiting)} not yet replaced."
        )
        if not seen.good:
            cause = "every one is empty or set aside" if counts else "the file has none up to that time"
            tell(f"No count moves the forecast: {cause}.")
        return seen


def _time(text: str, day_first: bool) -> datetime | None:
    if not text:
        return None
    instant = read_instant(text, day_first)
    if instant is None or not re.search(r"\d:\d\d|\d ?[ap]\.?m", text.lower()):
        raise InputError(f"cannot read --at {text!r}: give a day and a time, such as 2028-11-07T23:00-05:00")
    return instant.replace(tzinfo=UTC)


def _expectation(text: str) -> tuple[str, float]:
    place, _, shift = text.partition("=")
    if not (place.strip() and (match := _SHIFT.fullmatch(shift.lower().replace(" ", "")))):
        raise InputError(f"cannot read --expect {text!r}: write it as PA=D+20 or AZ=R+10")
    return parse_unit(place), float(match[2]) * (-1 if match[1] in ("r+", "-") else 1)


def _clock(time: datetime) -> str:
    return f"{time.astimezone(CAMPAIGN_ZONE):%Y-%m-%d %H:%M} Eastern"


def _tell_some(lines: Sequence[str]) -> None:
    for line in lines[:_MOST_LISTED]:
        tell(line)
    if len(lines) > _MOST_LISTED:
        tell(f"And {len(lines) - _MOST_LISTED:,} more.")
