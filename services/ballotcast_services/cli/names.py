"""`ballotcast names`: the candidates' names that wait for an editor."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.errors import InputError
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.cli.corrections import Reason, correct
from ballotcast_services.cli.declared import Check
from ballotcast_services.cli.options import Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json, say, table

app = Typer()
_POLLSTERS_SHOWN = 3


def show_new_names(names: Iterable[pb.NewName]) -> None:
    def pollsters(name: pb.NewName) -> str:
        more = len(name.pollsters) - _POLLSTERS_SHOWN
        return "; ".join(name.pollsters[:_POLLSTERS_SHOWN]) + f"; and {more:,} more" * (more > 0)

    rows = ((each.name, each.likely, each.rows, pollsters(each)) for each in names)
    table("Name|Likely match|>Rows|~Pollsters", rows, "No name waits.")


def _listed(cycle: int) -> pb.ListNewNamesResponse:
    with connect() as client:
        listed: pb.ListNewNamesResponse = client.inputs.ListNewNames(pb.ListNewNamesRequest(cycle=cycle))
    return listed


@app.command("list")
def list_names(cycle: Cycle, as_json: Json = False) -> None:
    """List the names that wait, each with its likely match."""
    listed = _listed(cycle)
    if as_json:
        return print_json(listed)
    show_new_names(listed.names)
    if any(not each.likely for each in listed.names):
        say(f"If all those with no likely match are people: ballotcast names confirm --all --cycle {cycle}")
    if any(each.likely for each in listed.names):
        say(f"If the likely matches are right: ballotcast names confirm --likely --cycle {cycle}")
    if listed.names:
        say(f'For one name: ballotcast names confirm "NAME" --cycle {cycle}, or --same "SPELLING=NAME"')
    return None


@app.command()
def confirm(
    cycle: Cycle,
    people: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", show_default=False, help="Each is a new person.")
    ] = None,
    same: Annotated[
        list[str] | None,
        Option(metavar="SPELLING=NAME", help="A spelling of someone's name. It can be repeated."),
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Every other name that has no likely match is a new person.")
    ] = False,
    likely: Annotated[bool, Option("--likely", help="Every other near miss is its likely match.")] = False,
    reason: Reason = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Settle names for every row of the cycle that has them, now and later."""
    answers = [pb.ConfirmedName(name=name) for name in people or ()]
    for name, _, same_as in (each.partition("=") for each in same or ()):
        if not (name.strip() and same_as.strip()):
            raise InputError("write --same as SPELLING=NAME")
        answers.append(pb.ConfirmedName(name=name.strip(), same_as=same_as.strip()))
    if every or likely:
        waiting = _listed(cycle).names
        given = {name.casefold() for each in answers for name in (each.name, each.same_as)}
        # Of two names that are equally common, each is the other's likely match, and only an editor can choose.
        near = {each.name for each in waiting if each.likely}
        answers += [
            pb.ConfirmedName(name=each.name, same_as=each.likely)
            for each in waiting
            if each.name.casefold() not in given
            and (likely and each.likely not in near if each.likely else every)
        ]
        if not answers:
            raise InputError("no such name waits", hint=f"see `ballotcast names list --cycle {cycle}`")
    correct(cycle, pb.Correction(confirm=pb.NameConfirmation(names=answers), reason=reason), check, as_json)
