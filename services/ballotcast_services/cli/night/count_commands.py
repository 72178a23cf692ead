"""Counts in: by hand, from a file or from a feed. And what the desk decides about them."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.client import Client
from ballotcast.errors import BallotcastError, InputError, StateError
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Count
from ballotcast_services.cli.declared import Check, Why, command, perform
from ballotcast_services.cli.night.view_commands import Rehearsal, Unit, show_added
from ballotcast_services.cli.options import (
    LARGEST,
    AnyCycle,
    DayFirst,
    InputFile,
    Json,
    Mapping,
    connect,
    file_message,
    mapping_fields,
    read_bytes,
)
from ballotcast_services.cli.terminal import tell
from ballotcast_services.declared import night

app = Typer()

Votes = Annotated[int, Option(min=0, max=LARGEST, metavar="VOTES", help="The votes so far.")]


@app.command()
def count(
    unit: Unit,
    dem: Votes,
    rep: Votes,
    percent_in: Annotated[float, Option(metavar="PERCENT", help="Of the expected vote, from 0 to 100.")],
    other: Annotated[
        int | None, Option(min=0, max=LARGEST, metavar="VOTES", help="The strongest third candidate's.")
    ] = None,
    reason: Why = "",
    cycle: AnyCycle = 0,
    rehearsal: Rehearsal = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Enter one state's count by hand, as of now."""
    typed = Count(unit=unit, dem=dem, rep=rep, other=other, percent_in=percent_in)
    with connect() as client:
        added = client.runs.AddCounts(
            pb.AddCountsRequest(
                cycle=cycle, rehearsal=rehearsal, counts=[typed], reason=reason, validate_only=check
            )
        )
    show_added(added, as_json)


@app.command()
def counts(
    path: InputFile,
    watch: Annotated[
        bool, Option("--watch", help="Send it again whenever it changes, until Ctrl-C.")
    ] = False,
    day_first: DayFirst = None,
    mapping: Mapping = "",
    reason: Why = "",
    cycle: AnyCycle = 0,
    rehearsal: Rehearsal = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Take counts from a file with the columns time, state, dem, rep and percent_in, or through a mapping."""
    request = pb.AddCountsRequest(
        cycle=cycle,
        rehearsal=rehearsal,
        file=file_message(path, day_first, mapping=mapping),
        reason=reason,
        validate_only=check,
    )
    if check and not watch:
        from ballotcast_services.cli.night.count_checks import check_counts  # pandas is slow to import

        return check_counts(request, as_json)
    with connect() as client:
        _send(client, request, as_json)
        return _watch(client, path, request, as_json) if watch else None


def _send(client: Client, request: pb.AddCountsRequest, as_json: bool) -> None:
    show_added(added := client.runs.AddCounts(request), as_json)
    if not added.new + added.repeated and any(each.line for each in added.rejected):
        tell(MappingNeededError(f"{request.file.name} has no usable rows").with_hint)


def _watch(client: Client, path: Path, request: pb.AddCountsRequest, as_json: bool) -> None:
    """A file is sent once it has been the same twice running, so that one which is half written never is."""
    seen, sent, trouble = None, request.file.content, ""
    while True:
        time.sleep(0.5)
        try:
            request.file.content = read_bytes(path)
            settled, seen = request.file.content == seen, request.file.content
            if settled and seen != sent:
                _send(client, request, as_json)
                sent, trouble = seen, ""
        except StateError:
            raise
        except BallotcastError as error:
            if str(error) != trouble:
                tell(f"Not sent, and still watching: {error.with_hint}")
            sent, trouble = (seen or sent) if isinstance(error, InputError) else sent, str(error)


@app.command()
def feed(
    source: Annotated[str, Argument(metavar="ap|file", help="The AP's API, or a file of counts.")],
    url: Annotated[str, Argument(metavar="[URL]", show_default=False, help="The AP needs none.")] = "",
    name: Annotated[
        str, Option(metavar="TEXT", show_default=False, help="For a second feed of a kind.")
    ] = "",
    every: Annotated[int, Option(min=1, max=3600, metavar="SECONDS")] = 10,
    mapping: Mapping = "",
    remove: Annotated[bool, Option("--remove", help="Stop asking this feed.")] = False,
    reason: Why = "",
    cycle: AnyCycle = 0,
    rehearsal: Rehearsal = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Have the running system ask an address for counts. It takes an admin's key."""
    chosen = pb.NightFeed(
        name=name, format=source, url=url, interval_seconds=every, **mapping_fields(mapping)
    )
    request = pb.SetNightFeedRequest(
        cycle=cycle, rehearsal=rehearsal, feed=chosen, remove=remove, reason=reason
    )
    perform(lambda api: api.runs.SetNightFeed, request, check=check, as_json=as_json)


for _name, _act in {
    "accept": night.ACCEPT,
    "dismiss": night.DISMISS,
    "restore": night.RESTORE,
    "hold": night.HOLD,
    "release": night.RELEASE,
    "expect": night.EXPECT,
}.items():
    app.command(_name)(command(_act))
