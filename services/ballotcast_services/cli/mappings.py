"""`ballotcast mappings`."""

from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.election.calendar import coming_election_year
from ballotcast.errors import InputError
from ballotcast.v1 import mapping_service_pb2 as pb
from ballotcast.v1.input_service_pb2 import File
from ballotcast_services.cli.declared import Check, Why, command, say_outcome
from ballotcast_services.cli.options import (
    DayFirst,
    Json,
    Mapping,
    connect,
    file_message,
    mapping_fields,
)
from ballotcast_services.cli.proposals import propose, saved_mappings, show_preview, show_toml
from ballotcast_services.cli.terminal import print_json, table, tell, when
from ballotcast_services.declared.mappings import DELETE_MAPPING
from ballotcast_services.local.sessions import has_desk, is_running

app = Typer()

Kind = Annotated[str, Argument(metavar="KIND", help="A kind of input, such as polls, or counts.")]
Name = Annotated[str, Argument(metavar="NAME", help="The source's name.")]
Year = Annotated[
    int, Option(min=0, max=9999, metavar="YEAR", show_default=False, help="By default the coming election.")
]
Rehearsal = Annotated[bool, Option("--rehearsal", help="The feed is the rehearsal's.")]
Replace = Annotated[bool, Option("--replace", help="Replace the mapping that is saved under this name.")]


@app.command("list")
def list_mappings(
    kind: Annotated[str, Argument(metavar="[KIND]", show_default=False)] = "", as_json: Json = False
) -> None:
    """The saved mappings."""
    saved = saved_mappings(kind.lower(), None)
    if as_json:
        return print_json(pb.ListMappingsResponse(mappings=saved))
    rows = (
        (each.kind, each.name, when(each.save_time), each.author, ", ".join(each.headings)) for each in saved
    )
    return table("Kind|~Name|Saved|~By|~Headings", rows, "No mapping is saved.")


@app.command()
def show(kind: Kind, name: Name, as_json: Json = False) -> None:
    """Print a saved mapping, as a file to edit."""
    from ballotcast.runs.mappings.saved import mapping_named  # pandas is slow to import

    found = mapping_named(saved_mappings(kind.lower(), None), name)
    print_json(found) if as_json else show_toml(found.mapping)


@app.command("propose")
def propose_mapping(
    kind: Kind,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="CSV, TSV, xlsx or JSON.")] = None,
    feed: Annotated[
        str, Option(metavar="NAME", show_default=False, help="In place of a file, a feed that waits.")
    ] = "",
    mapping: Mapping = "",
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the mapping to this new file.")] = None,
    cycle: Year = 0,
    rehearsal: Rehearsal = False,
    day_first: DayFirst = None,
    as_json: Json = False,
) -> None:
    """Propose a mapping, as a file to check and edit, and show what it would store. It stores nothing."""
    if bool(file) == bool(feed):
        raise InputError("give a file, or a waiting feed with --feed")
    sent = file_message(file, day_first, mapping=mapping) if file else File(**mapping_fields(mapping))
    request = pb.ProposeMappingRequest(
        cycle=cycle, kind=kind.lower(), file=sent, feed=feed, rehearsal=rehearsal
    )
    with connect() if feed or has_desk() else nullcontext() as client:
        if not client:
            request.cycle = cycle or coming_election_year(datetime.now(UTC))
        proposal = propose(request, client)
    if out:
        try:
            with out.open("x", encoding="utf-8") as written:
                written.write(proposal.mapping)
        except OSError as error:
            raise InputError(f"cannot write {out}: {error.strerror}") from error
    if as_json:
        return print_json(proposal)
    if not out:
        show_toml(proposal.mapping)
    tell(f"It needs a mapping: {proposal.why}" if proposal.why else "The file can be read as it is.")
    show_preview(proposal, tell)
    if proposal.readable_as_before:
        tell("It can also be read as before: leave --mapping out of `ballotcast mappings confirm`.")
    return tell(f"The mapping is in {out}. Check each role.") if out else None


def _save(request: pb.SaveMappingRequest, replace: bool, as_json: bool) -> None:
    from ballotcast.runs.mappings.saved import find_mapping

    with connect() as client:
        old = find_mapping(saved_mappings(request.kind, client), request.name or request.feed)
        request.etag = old.etag if old and replace else ""
        answer = client.mappings.SaveMapping(request)
    print_json(answer) if as_json else say_outcome(answer.outcome)
    if request.feed and not (request.validate_only or is_running()):
        tell("Feeds are read while `ballotcast up` is running.")


@app.command()
def save(
    kind: Kind,
    name: Name,
    mapping: Annotated[str, Option(metavar="FILE", help="The mapping (TOML).")],
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A file of the source. A new mapping needs one.")
    ] = None,
    replace: Replace = False,
    cycle: Year = 0,
    day_first: DayFirst = None,
    reason: Why = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Save a mapping, so that later files with this file's headings load with no question."""
    sent = file_message(file, day_first, mapping=mapping) if file else File(**mapping_fields(mapping))
    request = pb.SaveMappingRequest(
        cycle=cycle, kind=kind.lower(), name=name, file=sent, reason=reason, validate_only=check
    )
    _save(request, replace, as_json)


@app.command()
def confirm(
    kind: Kind,
    feed: Annotated[str, Argument(metavar="FEED", help="A feed that waits.")],
    mapping: Annotated[
        str, Option(metavar="FILE|NAME", show_default=False, help="By default it is read as before.")
    ] = "",
    name: Annotated[
        str,
        Option(metavar="TEXT", show_default=False, help="The name to save it under; by default the feed's."),
    ] = "",
    replace: Replace = False,
    rehearsal: Rehearsal = False,
    reason: Why = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Say how a waiting feed is read. What it brought is then read at once."""
    request = pb.SaveMappingRequest(
        kind=kind.lower(), name=name, file=File(**mapping_fields(mapping)), feed=feed, rehearsal=rehearsal,
        as_before=not mapping, reason=reason, validate_only=check,
    )  # fmt: skip
    _save(request, replace, as_json)


app.command("remove")(command(DELETE_MAPPING))
