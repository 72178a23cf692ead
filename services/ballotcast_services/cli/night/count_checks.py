"""`ballotcast night counts --check`: what a file of counts gives, whether or not a night has begun."""

from contextlib import nullcontext, suppress
from copy import copy
from datetime import UTC, datetime

from ballotcast.client import Client
from ballotcast.election.calendar import coming_election_year, eastern_time
from ballotcast.election.counts import COUNTS
from ballotcast.election.cycles import Cycle
from ballotcast.errors import StateError
from ballotcast.runs.mappings.proposals import count_values
from ballotcast.runs.night.intake import night_cycle
from ballotcast.sources.counts import CountReading
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.mapping_service_pb2 import ProposeMappingRequest
from ballotcast.v1.night_pb2 import AddCountsRequest, AddCountsResponse
from ballotcast.wire.files import no_usable_rows, read_count_file
from ballotcast.wire.imports import encode_rejections
from ballotcast.wire.json import as_json_value
from ballotcast_services.cli.file_checks import desk_rules
from ballotcast_services.cli.import_command import show_left_out
from ballotcast_services.cli.night.view_commands import show_added
from ballotcast_services.cli.options import connect
from ballotcast_services.cli.proposals import add_saved_mapping, proposal_on_refusal
from ballotcast_services.cli.terminal import count, print_json, say, table
from ballotcast_services.local.sessions import has_desk

_ROWS_SHOWN = 10


def _night_cycle(request: AddCountsRequest, client: Client | None) -> Cycle | None:
    with suppress(StateError):  # no night has begun
        if client:
            named = GetNightRequest(cycle=request.cycle, rehearsal=request.rehearsal)
            return night_cycle(client.runs.GetNightDesk(named).night.forecast)
    return None


def check_counts(request: AddCountsRequest, as_json: bool) -> None:
    with connect() if has_desk() else nullcontext() as client:
        of_night = _night_cycle(request, client)
        cycle = of_night or desk_rules(request.cycle or coming_election_year(datetime.now(UTC)), client).cycle
        asked = ProposeMappingRequest(
            cycle=cycle.year, kind=COUNTS, file=request.file, rehearsal=request.rehearsal
        )
        with proposal_on_refusal(asked, client, as_json):
            add_saved_mapping(COUNTS, file := copy(request.file), client)
            reading = read_count_file(file, cycle)
            if reading.rejected and not reading.counts:
                raise no_usable_rows(reading.rejected)
        tried = client.runs.AddCounts(request) if client and of_night else None
    if as_json:
        answer = tried or AddCountsResponse(
            rejected=encode_rejections(reading.rejected), notes=reading.notes, mapping_name=file.mapping_name
        )
        accepted = [count_values(each, timed=reading.timed) for each in reading.counts]
        return print_json(as_json_value(answer) | {"accepted": accepted})
    _show_counts(request.file.name, reading)
    if tried:
        return show_added(tried, as_json=False)
    for note in reading.notes:
        say(f"Note: {note}")
    show_left_out("Rejected", reading.rejected)
    return say("No night has begun, so the counts were read but not screened. Nothing was stored.")


def _show_counts(name: str, reading: CountReading) -> None:
    say(f"{name}: {count(len(reading.counts), 'count')} read, {len(reading.rejected):,} rejected")
    rows = (
        (
            eastern_time(each.time) if reading.timed else "on arrival",
            each.unit,
            f"{each.dem:,}",
            f"{each.rep:,}",
            "" if each.other is None else f"{each.other:,}",
            f"{each.percent_in:.4g}%",
        )
        for each in reading.counts[-_ROWS_SHOWN:]
    )
    table("Time|State|>Democratic|>Republican|>Other|>In", rows)
    if len(reading.counts) > _ROWS_SHOWN:
        say(f"These are the last {_ROWS_SHOWN}: --json lists every one.")
