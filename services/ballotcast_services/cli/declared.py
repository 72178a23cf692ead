"""Doing an act from the command line, and making a command of a simple act's declaration."""

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Annotated, Any

from typer import Argument, Option

from ballotcast.errors import InputError
from ballotcast.v1.act_pb2 import Outcome
from ballotcast_services.cli.options import LARGEST, AnyCycle, Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json, say
from ballotcast_services.declared.act import Field, SimpleAct

Check = Annotated[bool, Option("--check", help="Only say what would happen.")]
Why = Annotated[str, Option(metavar="TEXT", show_default=False, help="Why, for the desk's own record.")]

_TYPES: dict[str, tuple[Any, object, str]] = {
    "line": (str, "", "TEXT"),
    "paragraph": (str, "", "TEXT"),
    "day": (str, "", "DATE"),
    "whole": (int | None, None, "N"),
    "number": (float | None, None, "NUMBER"),
    "flag": (bool, False, ""),
}
"""For each kind of field: its type, its value if it is left out, and its name in the help."""


def say_outcome(outcome: Outcome) -> None:
    for line in outcome.effects:
        say(line)
    if outcome.note:
        say(f"    “{outcome.note}”")
    if outcome.validate_only:
        say("This was only a check, so nothing was changed.", "dim")


def show_notes(notes: Iterable[str], outcome: Outcome) -> None:
    """Print the notes about a file, other than those that the act's Outcome repeats."""
    for note in notes:
        if note not in outcome.effects:
            say(f"Note: {note}")


def perform(method: Callable[[Any], Any], request: Any, *, check: bool = False, as_json: bool = False) -> Any:
    """Send an act, or with `check` its dry run, and print the outcome. The client gives it a request id."""
    request.validate_only = check
    with connect() as client:
        answer = method(client)(request)
    if as_json:
        print_json(answer)
    else:
        say_outcome(answer.outcome)
    return answer


def _keyword(name: str, annotation: object, default: object = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


_CYCLE_OPTIONS = {
    "required": [_keyword("cycle", Cycle)],
    "optional": [_keyword("cycle", AnyCycle, 0)],
    "none": [],
}


def _parameter(field: Field) -> Parameter:
    kind, default, metavar = _TYPES[field.kind]
    terms: dict[str, Any] = {
        "metavar": field.metavar or "|".join(value for value, _ in field.choices if value) or metavar or None,
        "help": f"{field.label}. {field.hint}".strip(),
        "show_default": False,
    }
    if field.kind == "whole":
        terms |= {"min": 0, "max": LARGEST}
    shape = Argument(**terms) if field.argument else Option(f"--{field.name.replace('_', '-')}", **terms)
    needed = field.required and field.argument
    return _keyword(field.name, Annotated[kind, shape], Parameter.empty if needed else default)


def command(act: SimpleAct, then: Callable[[Any], None] | None = None) -> Callable[..., None]:
    """Make a function for Typer, with an option for each field, and --check and --json.

    `then` is given the answer after its outcome is printed, and adds what only a command line needs.
    """

    def run(*, check: bool, as_json: bool, cycle: int = 0, **values: Any) -> None:
        for each in act.fields:
            if each.required and values[each.name] in ("", None) and not (check and each.name == "reason"):
                raise InputError(f"give {each.label.lower()} with --{each.name.replace('_', '-')}")
        answer = perform(act.method, act.request(cycle=cycle, **values), check=check, as_json=as_json)
        if then and not as_json:
            then(answer)

    parameters = [
        *map(_parameter, act.fields),
        *_CYCLE_OPTIONS[act.cycle],
        _keyword("check", Check, False),
        _keyword("as_json", Json, False),
    ]
    run.__doc__, run.__annotations__ = act.purpose, {each.name: each.annotation for each in parameters}
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run
