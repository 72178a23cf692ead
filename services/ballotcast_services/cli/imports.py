"""`ballotcast imports`."""

from typing import Annotated

from typer import Option, Typer

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.cli.declared import command
from ballotcast_services.cli.options import LARGEST, Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json, say, table, when
from ballotcast_services.declared.corrections import UNDO_IMPORT

app = Typer()


@app.command("list")
def list_imports(
    cycle: Cycle,
    kind: Annotated[str, Option(show_default=False, help="Only this kind of input.")] = "",
    limit: Annotated[int, Option(min=1, max=LARGEST, metavar="N", help="How many to show.")] = 25,
    as_json: Json = False,
) -> None:
    """List the imports, newest first. `rows list --import ID` shows what one stored."""
    listed = pb.ListImportsResponse()
    with connect() as client:
        while len(listed.imports) < limit:
            request = pb.ListImportsRequest(
                cycle=cycle,
                kind=kind.lower(),
                page_size=limit - len(listed.imports),
                page_token=listed.next_page_token,
            )
            listed.ClearField("next_page_token")
            listed.MergeFrom(client.inputs.ListImports(request))
            if not listed.next_page_token:
                break
    if as_json:
        return print_json(listed)
    rows = (
        (each.id, when(each.create_time), each.author, each.kind, each.source, each.new, each.changed,
         len(each.rejected), each.undo_author and f"{each.undo_author}: {each.undo_reason}")
        for each in listed.imports
    )  # fmt: skip
    return table(">Id|When|~By|Kind|~Source|>New|>Changed|>Rejected|~Undone", rows, "No imports.")


def _say_how_to_withdraw(undone: pb.Import) -> None:
    if undone.outcome.changed and not undone.outcome.validate_only:
        say(
            f"To take those Runs back: ballotcast runs withdraw --import {undone.id} --cycle {undone.cycle} --note TEXT"
        )


app.command("undo")(command(UNDO_IMPORT, _say_how_to_withdraw))
