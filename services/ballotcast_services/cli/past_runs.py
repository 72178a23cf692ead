"""`ballotcast backfill` and `ballotcast reproduce`."""

from typing import Annotated

from typer import Exit, Option

from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.cli.options import Json, RunId, connect
from ballotcast_services.cli.terminal import count, print_json, progress, say, table


def backfill(
    cycle: Annotated[
        int, Option(min=0, max=9999, metavar="YEAR", show_default=False, help="By default the sample.")
    ] = 0,
    first: Annotated[str, Option("--from", metavar="DATE", help="By default 200 days in all.")] = "",
    last: Annotated[str, Option("--to", metavar="DATE", help="By default yesterday, or election day.")] = "",
) -> None:
    """Recompute and publish a cycle's daily history, marked as recomputed. A day with a live Run keeps it."""
    made, days = [], 0
    with connect() as client, progress() as step:
        for done in client.runs.Backfill(pb.BackfillRequest(cycle=cycle, first_day=first, last_day=last)):
            step("Recomputing", done.days_done, days := done.days_total)
            made += [done.run] if done.HasField("run") else []
    held = sum(run.publication == pb.PUBLICATION_HELD for run in made)
    say(
        f"{count(days, 'day')}: {len(made) - held:,} published, {held:,} held, {days - len(made):,} already there"
    )
    if reasons := [reason for run in made for reason in run.holds]:
        say(f"The first is held because {reasons[0]}. See `ballotcast runs list --held`.")


def reproduce(run_id: RunId, as_json: Json = False) -> None:
    """Compute a Run again from what was stored with it. Exits with 1 if a number differs."""
    with connect() as client:
        result = client.runs.ReproduceRun(pb.GetRunRequest(run_id=run_id))
    if as_json:
        print_json(result)
    elif result.matches:
        say(f"Run {run_id} matches: every number of every model is identical.")
    else:
        say(
            f"Run {run_id} differs. Release {result.stored_version} made it, and this is {result.current_version}."
        )
        rows = (
            (
                each.model,
                each.field,
                *(
                    f"{getattr(each, side):.6g}" if each.HasField(side) else "not run"
                    for side in ("stored", "recomputed")
                ),
            )
            for each in result.differences
        )
        table("Model|Number|>Stored|>Recomputed", rows)
    if not result.matches:
        raise Exit(1)
