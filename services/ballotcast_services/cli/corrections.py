"""`ballotcast pollsters` and `ballotcast corrections`."""

from typing import Annotated

from typer import Option, Typer

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.descriptions import describe_correction
from ballotcast.wording import number, signed
from ballotcast_services.cli.declared import command, perform
from ballotcast_services.cli.options import Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json, say, table, when
from ballotcast_services.declared.corrections import ALIAS, EXCLUDE, GRADE, UNDO_CORRECTION

app, pollsters = Typer(), Typer()


Reason = Annotated[str, Option(metavar="TEXT", show_default=False, help="Why. It is kept, with your name.")]
Public = Annotated[
    bool,
    Option("--public", help="If a revision is under embargo, amend the figures that readers have instead."),
]


def say_how_to_undo(made: pb.Correction) -> None:
    if made.id and made.outcome.changed:
        say(f"Correction {made.id}. To undo it: ballotcast corrections undo {made.id} --reason TEXT")


def correct(cycle: int, correction: pb.Correction, check: bool, as_json: bool) -> None:
    request = pb.CreateCorrectionRequest(cycle=cycle, correction=correction)
    made = perform(lambda api: api.inputs.CreateCorrection, request, check=check, as_json=as_json)
    if not as_json:
        say_how_to_undo(made)


@pollsters.command("list")
def list_pollsters(
    cycle: Cycle,
    search: Annotated[str, Option(metavar="TEXT", show_default=False, help="Part of a name.")] = "",
    as_json: Json = False,
) -> None:
    """List the pollsters that have polls or a rating, the most active first."""
    with connect() as client:
        listed = client.inputs.ListPollsters(pb.ListPollstersRequest(cycle=cycle, query=search))
    if as_json:
        return print_json(listed)
    rows = (
        (
            each.name + f" (also {'; '.join(each.source_names)})" * bool(each.source_names),
            each.polls,
            number(each.score),
            signed(each.bias),
            "excluded" * each.excluded,
        )
        for each in listed.pollsters
    )
    return table("~Pollster|>Polls|>Score|>Bias|Note", rows, "No pollsters.")


pollsters.command("exclude")(command(EXCLUDE, say_how_to_undo))
pollsters.command("grade")(command(GRADE, say_how_to_undo))
pollsters.command("alias")(command(ALIAS, say_how_to_undo))


@app.command("list")
def list_corrections(cycle: Cycle, as_json: Json = False) -> None:
    """Every correction, with who made it and why."""
    with connect() as client:
        listed = client.inputs.ListCorrections(pb.ListCorrectionsRequest(cycle=cycle))
    if as_json:
        return print_json(listed)
    rows = (
        (each.id, describe_correction(each), f"{when(each.create_time)}, {each.author}: {each.reason}",
         each.undo_author and f"{when(each.undo_time)}, {each.undo_author}: {each.undo_reason}")
        for each in listed.corrections
    )  # fmt: skip
    return table(">Id|~Correction|~Made|~Undone", rows, "No corrections.")


app.command("undo")(command(UNDO_CORRECTION))
