"""Playing a past night through the real services, unseen by readers."""

import time
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from ballotcast.client import Client
from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.counts import COUNTS, Count
from ballotcast.errors import InputError, StateError, UnavailableError
from ballotcast.runs.night.clock import night_begins
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.night_pb2 import AddCountsRequest, ChangeNightRequest, NightDesk
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from ballotcast.wire.counts import MOST_VOTES
from ballotcast.wording import percent
from ballotcast_services.cli.night.view_commands import show_heading, show_waiting
from ballotcast_services.cli.options import Mapping, connect, file_message
from ballotcast_services.cli.proposals import add_saved_mapping
from ballotcast_services.cli.served_run import run_served
from ballotcast_services.cli.terminal import count, progress, say, tell

app = Typer()

_YEAR = 2020
_TICK_SECONDS = 1


def _own_counts(file: File, client: Client, run: str) -> list[Count]:
    """A count with no time is played when its last polls close."""
    from ballotcast.runs.night.intake import night_cycle
    from ballotcast.wire.electorates import electorate_of
    from ballotcast.wire.files import no_usable_rows, read_count_file

    add_saved_mapping(COUNTS, file, client)
    forecast = client.forecast(run_id=run)
    reading, contest = read_count_file(file, cycle := night_cycle(forecast)), electorate_of(forecast).contest
    if not reading.counts:
        raise no_usable_rows(reading.rejected)
    for note in reading.notes:
        tell(f"{file.name}: {note}")
    counts = (
        each if reading.timed else replace(each, time=contest(each.unit).last_closing(cycle.election_day))
        for each in reading.counts
        if max(each.dem, each.rep) <= MOST_VOTES
    )
    return sorted(counts, key=lambda each: each.time)


def _archive_counts() -> list[Count]:
    from ballotcast.sources.archive.counts import night_counts
    from ballotcast.sources.archive.files import Archive

    return night_counts(Archive.from_environment(), _YEAR)


def _as_file(counts: Sequence[Count]) -> File:
    """They go as a file, and not as typed counts, so that editors can practise holding a state's feed."""
    rows = (
        f"{each.time.isoformat()},{each.unit},{each.dem},{each.rep},{each.percent_in},"
        f"{'' if each.other is None else each.other}"
        for each in counts
    )
    return File(
        name="the rehearsal", content="\n".join(["time,state,dem,rep,percent_in,other", *rows]).encode()
    )


def _line(clock: datetime, view: NightDesk) -> str:
    counting = sum(bool(each.dem + each.rep) for each in view.night.counts)
    return (
        f"Rehearsal, {clock.astimezone(CAMPAIGN_ZONE):%a %H:%M} Eastern: {counting} counting,"
        f" {sum(unit.HasField('set_aside') for unit in view.units)} set aside,"
        f" {count(len(view.night.calls), 'call')}, {percent(view.estimate.dem_win_probability)} for the Democrat"
    )


def _play(
    client: Client, cycle: int, counts: Sequence[Count], span: tuple[datetime, datetime], speed: float
) -> NightDesk:
    """Send what has come due each second. Counts that an outage held up are sent again, which is harmless."""
    (start, end), began, sent, view = span, time.monotonic(), 0, NightDesk()
    while sent < len(counts):
        seconds = min(speed * (time.monotonic() - began), (end - start).total_seconds())
        clock = start + timedelta(seconds=seconds)
        due = bisect_right(counts, clock, key=lambda each: each.time)
        if due > sent:
            request = AddCountsRequest(cycle=cycle, rehearsal=True, file=_as_file(counts[sent:due]))
            try:
                view, sent = client.runs.AddCounts(request).desk, due
                say(_line(clock, view))
            except UnavailableError as error:
                tell(f"Trying again: {error}")
        time.sleep(_TICK_SECONDS * (sent < len(counts)))
    return view


@app.command()
def rehearse(
    speed: Annotated[
        float, Option(min=0.01, max=1e9, metavar="TIMES", help="60 plays an hour in a minute.")
    ] = 60,
    hours: Annotated[
        float, Option(min=0, max=10_000, metavar="N", help="From the first polls' closing.")
    ] = 12,
    run: Annotated[
        str, Option(metavar="RUN", show_default=False, help="Rehearse on this Run, not on a trial of 2020.")
    ] = "",
    counts: Annotated[Path | None, Option(metavar="FILE", help="Play these counts, not 2020's.")] = None,
    mapping: Mapping = "",
) -> None:
    """Play 2020's counts through the real services. Add --rehearsal to the other commands to practise on it."""
    if mapping and not counts:
        raise InputError("--mapping goes only with --counts")
    file = file_message(counts, mapping=mapping) if counts else None
    with connect() as client:
        with progress() as step:
            if run:
                cycle = client.runs.GetRun(GetRunRequest(run_id=run)).cycle
            else:
                cycle, run = (
                    _YEAR,
                    run_served(client, StartRunRequest(cycle=_YEAR, trial=True), "", step).run.id,
                )
            step("Reading the counts")
            script = _own_counts(file, client, run) if file else _archive_counts() if cycle == _YEAR else []
        night = client.runs.StartRehearsal(GetRunRequest(run_id=run))
        night = client.runs.ChangeNight(
            ChangeNightRequest(cycle=cycle, rehearsal=True, estimate_on_air=True)
        ).night
        show_heading(night)
        if not (counts or cycle == _YEAR):
            return say("Give it counts with `night feed`, `night counts` or `night count`, and --rehearsal.")
        start = night_begins(date.fromisoformat(night.forecast.election_day))
        end = start + timedelta(hours=hours)
        if not (script := [each for each in script if each.time <= end]):
            raise InputError(
                f"no count comes within {hours:g} hours of the first polls' closing, {start:%Y-%m-%d %H:%M %Z}"
            )
        try:
            show_waiting(_play(client, cycle, script, (start, end), speed))
        except StateError:
            return say("The rehearsal was ended, or declared final.")
    return say("Every count is played. To end the rehearsal: ballotcast night thaw --rehearsal")
