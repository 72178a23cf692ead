"""Freezing and thawing, calls and retractions, and the switches."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer, confirm

from ballotcast.errors import InputError, StateError
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, Night
from ballotcast.v1.night_pb2 import CallUnitsRequest, CallUnitsResponse
from ballotcast_services.cli.declared import Check, Why, command, say_outcome
from ballotcast_services.cli.night.view_commands import Rehearsal, show_night
from ballotcast_services.cli.options import AnyCycle, Json, connect
from ballotcast_services.cli.terminal import print_json, say, tell
from ballotcast_services.declared import night

app = Typer()


for _name, _act in {
    "retract": night.RETRACT,
    "estimate": night.ESTIMATE,
    "follow": night.FOLLOW,
    "decline": night.DECLINE,
    "final": night.FINAL,
    "reopen": night.REOPEN,
    "thaw": night.THAW,
}.items():
    app.command(_name)(command(_act))


def _show(answer: Night | CallUnitsResponse, as_json: bool) -> None:
    """Print what the act did and, if it changed the night, the night."""
    shown = answer if isinstance(answer, Night) else answer.night
    if as_json:
        shown.outcome.CopyFrom(answer.outcome)
        return print_json(shown)
    say_outcome(answer.outcome)
    if answer.outcome.changed and not answer.outcome.validate_only:
        say()
        show_night(shown, as_json)
    return None


@app.command()
def freeze(
    run_id: Annotated[
        str, Argument(metavar="[RUN]", show_default=False, help="By default the one that readers get.")
    ] = "",
    reason: Why = "",
    cycle: AnyCycle = 0,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Make the published Run the final one, on which counts and calls build. Later Runs are held."""
    with connect() as client:
        run_id = run_id or client.forecast(cycle).run_id
        answer = client.runs.FreezeRun(pb.GetRunRequest(run_id=run_id, reason=reason, validate_only=check))
    _show(answer, as_json)


def calls_in(words: list[str]) -> list[Call]:
    """Read `PA MI dem`, or `PA=dem FL=rep`."""
    if all("=" in word for word in words):
        return [Call(unit=word.partition("=")[0], party=word.partition("=")[2]) for word in words]
    if len(words) < 2 or any("=" in word for word in words):
        raise InputError(
            "write the states and then the winner, as in `PA MI dem`, or pairs, as in `PA=dem FL=rep`"
        )
    return [Call(unit=unit, party=words[-1]) for word in words[:-1] for unit in word.split(",") if unit]


@app.command()
def call(
    words: Annotated[
        list[str], Argument(metavar="STATE... dem|rep", help="Or pairs, such as PA=dem FL=rep.")
    ],
    yes: Annotated[bool, Option("--yes", help="The second yes, for a call that is in doubt.")] = False,
    change: Annotated[
        bool,
        Option("--change", help="Retract a call for another candidate in the same step. It needs --reason."),
    ] = False,
    reason: Why = "",
    cycle: AnyCycle = 0,
    rehearsal: Rehearsal = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Call states. A call against the estimate, before polls close, or that decides the presidency asks again."""
    request = CallUnitsRequest(
        cycle=cycle, rehearsal=rehearsal, calls=calls_in(words), change=change, reason=reason
    )
    request.confirmed, request.validate_only = yes and not check, check
    with connect() as client:
        answer = client.runs.CallUnits(request)
        while answer.doubts and not check:
            if not sys.stdin.isatty():
                raise StateError(
                    f"nothing was called: {'; '.join(answer.doubts)}. If you are sure, add --yes"
                )
            for line in (*answer.outcome.effects, *answer.doubts):
                tell(line)
            confirm("Make the call?", abort=True, err=True)
            request.confirmed, request.outcome_etag = True, answer.outcome.etag
            request.doubt_ids[:] = answer.doubt_ids
            answer = client.runs.CallUnits(request)
    for doubt in answer.doubts:
        tell(f"This needs a second yes: {doubt}.")
    _show(answer, as_json)
