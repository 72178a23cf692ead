"""Cancelling, approving and withdrawing Runs."""

from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.errors import InputError
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.cli.declared import Check, Why, command, perform, say_outcome
from ballotcast_services.cli.options import LARGEST, AnyCycle, Json, connect
from ballotcast_services.cli.runs.view_commands import show_runs
from ballotcast_services.cli.terminal import print_json
from ballotcast_services.declared.publication_acts import CANCEL

app = Typer()
app.command("cancel")(command(CANCEL))


@app.command()
def approve(
    run_ids: Annotated[list[str] | None, Argument(metavar="RUN...", show_default=False)] = None,
    reason: Annotated[
        str, Option("--reason", "--note", metavar="TEXT", show_default=False, help="For the desk's record.")
    ] = "",
    readers_note: Annotated[
        str, Option(metavar="TEXT", show_default=False, help="Readers see it, for a week.")
    ] = "",
    recomputed: Annotated[
        int,
        Option(min=0, max=9999, metavar="YEAR", show_default=False, help="Every held day of its backfills."),
    ] = 0,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Publish held Runs."""
    if bool(run_ids) == bool(recomputed):
        raise InputError("name the Runs to approve, or give --recomputed YEAR")
    if as_json and len(run_ids or ()) > 1:
        raise InputError("--json prints one object, so name one Run")
    with connect() as client:
        for run_id in run_ids or [""]:
            run = client.runs.ApproveRun(
                pb.ReviewRunRequest(
                    run_id=run_id,
                    recomputed_cycle=recomputed,
                    reason=reason,
                    readers_note=readers_note,
                    validate_only=check,
                )
            )
            print_json(run) if as_json else say_outcome(run.outcome)


@app.command()
def withdraw(
    run_id: Annotated[str, Argument(metavar="[RUN]", show_default=False, help="A Run's id.")] = "",
    note: Annotated[
        str | None, Option(metavar="TEXT", help="Readers see it, with the date. Only --check needs none.")
    ] = None,
    poll: Annotated[
        str, Option(metavar="ID", show_default=False, help="Every Run that has this poll's wrong figures.")
    ] = "",
    pollster: Annotated[
        str, Option(metavar="NAME", show_default=False, help="Every Run that has this pollster's polls.")
    ] = "",
    import_id: Annotated[
        int,
        Option(
            "--import", min=0, max=LARGEST, metavar="ID", show_default=False, help="Every Run with its rows."
        ),
    ] = 0,
    since: Annotated[
        str, Option(metavar="RUN", show_default=False, help="This Run and every later one.")
    ] = "",
    outdated: Annotated[
        str,
        Option(
            metavar="RUN", show_default=False, help="Every Run with a row that was taken back from this one."
        ),
    ] = "",
    keep_present: Annotated[
        bool,
        Option("--keep-present", help="The stored figures are right now, so keep the Runs that have them."),
    ] = False,
    all_figures: Annotated[
        bool, Option("--all-figures", help="Even the Runs that have the poll as amended.")
    ] = False,
    cycle: AnyCycle = 0,
    reason: Why = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Take a published Run off the air, or every Run that rests on an input. A held Run is discarded unseen."""
    request = pb.WithdrawInputRequest(
        poll_id=poll, pollster=pollster, import_id=import_id, since_run_id=since, outdated_run_id=outdated
    )
    if bool(run_id) == bool(request.ListFields()):
        raise InputError("name one Run, or an input with --poll, --pollster, --import, --since or --outdated")
    if note is None and not check:
        raise InputError("say why with --note: readers see it")
    if run_id:
        review = pb.ReviewRunRequest(run_id=run_id, note=note or "", reason=reason)
        perform(lambda api: api.runs.WithdrawRun, review, check=check, as_json=as_json)
        return
    with connect() as client:
        if not cycle and (since or outdated):
            cycle = client.runs.GetRun(pb.GetRunRequest(run_id=since or outdated)).cycle
        request.cycle = cycle or client.runs.GetStatus(pb.GetStatusRequest(without_outdated=True)).cycle
        request.MergeFrom(
            pb.WithdrawInputRequest(
                note=note or "",
                reason=reason,
                keep_present=keep_present,
                all_figures=all_figures,
                validate_only=check,
            )
        )
        answer = client.runs.WithdrawInput(request)
    if as_json:
        print_json(answer)
        return
    if answer.runs:
        show_runs(answer.runs)
    say_outcome(answer.outcome)
