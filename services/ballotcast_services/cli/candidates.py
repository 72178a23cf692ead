"""`ballotcast candidates`."""

from typing import Annotated, Any

import msgspec
from typer import Argument, Option, Typer

from ballotcast.election.cycles import Cycle as CycleFacts
from ballotcast.election.cycles import ThirdCandidate
from ballotcast.errors import InputError
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.cli.corrections import Reason, say_how_to_undo
from ballotcast_services.cli.declared import Check, command, perform
from ballotcast_services.cli.options import Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json, table
from ballotcast_services.declared.corrections import STRIKE

app = Typer()

Name = Annotated[str, Argument(metavar="NAME")]
Since = Annotated[str, Option(metavar="DATE", show_default=False, help="The first day. By default today.")]
On = Annotated[str | None, Option(metavar="STATES", help="The only ballots that have the name, as UT,ID,CO.")]
Off = Annotated[str | None, Option(metavar="STATES", help="The only ballots that lack the name.")]


def _ballots(candidate: ThirdCandidate) -> str:
    if candidate.on_ballot is not None:
        return " ".join(each for each in candidate.on_ballot if candidate.is_on_ballot(each)) or "none"
    return f"all but {' '.join(candidate.off_ballot)}" if candidate.off_ballot else "all"


def _show(definition: pb.CycleDefinition, as_json: bool = False) -> None:
    cycle = msgspec.toml.decode(definition.toml, type=CycleFacts)
    thirds = cycle.third_candidates_on(cycle.election_day)
    if as_json:
        return print_json(
            {"third_candidates": [msgspec.to_builtins(msgspec.structs.asdict(each)) for each in thirds]}
        )
    rows = (
        (each.name, each.home, "withdrawn" if each.withdrawn else "running", each.since, _ballots(each))
        for each in thirds
    )
    return table(
        "Third candidate|Home|State of the campaign|Last change|~Ballots", rows, "No third candidates."
    )


def _set(on: str | None, off: str | None, check: bool, as_json: bool, **fields: Any) -> None:
    if on is not None and off is not None:
        raise InputError("give either --on or --off")
    for name, text in (("on_ballot", on), ("off_ballot", off)):
        if text is not None:
            codes = text.split("," if "," in text or not text.isupper() else None)
            fields[name] = pb.States(codes=[code for code in codes if code.strip()])
    request = pb.SetThirdCandidateRequest(**fields)
    answer = perform(lambda api: api.inputs.SetThirdCandidate, request, check=check, as_json=as_json)
    if not (check or as_json):
        _show(answer)


@app.command("list")
def list_candidates(cycle: Cycle, as_json: Json = False) -> None:
    """List the third candidates."""
    with connect() as client:
        _show(client.inputs.GetCycle(pb.GetCycleRequest(cycle=cycle)), as_json)


@app.command()
def add(
    name: Name,
    cycle: Cycle,
    since: Since = "",
    home: Annotated[str | None, Option(metavar="STATE", help="A postal code.")] = None,
    on: On = None,
    off: Off = None,
    reason: Reason = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Add a third candidate, who is taken to be on every ballot unless you say otherwise."""
    _set(
        on,
        off,
        check,
        as_json,
        reason=reason,
        cycle=cycle,
        name=name,
        since=since,
        home=home,
        withdrawn=False,
    )


@app.command()
def ballot(
    name: Name,
    cycle: Cycle,
    since: Since = "",
    on: On = None,
    off: Off = None,
    everywhere: Annotated[bool, Option("--everywhere", help="Every ballot has the name.")] = False,
    reason: Reason = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Say where a third candidate is on the ballot."""
    if everywhere + (on is not None) + (off is not None) != 1:
        raise InputError("give one of --on, --off and --everywhere")
    _set(on, "" if everywhere else off, check, as_json, reason=reason, cycle=cycle, name=name, since=since)


@app.command()
def withdraw(
    name: Name,
    cycle: Cycle,
    since: Since = "",
    reason: Reason = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Enter the end of a third candidate's campaign. `candidates add` takes it back."""
    _set(None, None, check, as_json, reason=reason, cycle=cycle, name=name, since=since, withdrawn=True)


app.command("strike")(command(STRIKE, say_how_to_undo))
