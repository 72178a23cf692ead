"""How a simple act is declared. What it will do is not said here: that comes from the API's Outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf.message import Message


@dataclass(frozen=True)
class Field:
    """One thing that the editor gives. A number that is left out is None, and a day is text, as YYYY-MM-DD."""

    name: str
    """The option's name, and the keyword by which the act's `request` is given the value."""
    label: str
    hint: str = ""
    kind: Literal["line", "paragraph", "whole", "number", "day", "flag"] = "line"
    required: bool = False
    choices: tuple[tuple[str, str], ...] = ()
    """Each value with its label, for the console's menu. The API judges what a command gives."""
    metavar: str = ""
    argument: bool = False
    """True if a command takes it by position."""
    parameter: str = ""
    """The parameter of the address from which the console takes it, in place of asking."""


@dataclass(frozen=True)
class SimpleAct:
    title: str
    purpose: str
    """The command's help."""
    button: str
    method: Callable[[Any], Any]
    """Picks the API's method from a client, as in `lambda api: api.runs.ChangePublishing`."""
    request: Callable[..., Message]
    """Makes the request from `cycle` and the fields' values, by keyword."""
    fields: tuple[Field, ...]
    cycle: Literal["required", "optional", "none"] = "required"
    """Whether the command takes --cycle. Without it, the request is given 0."""


def reason(*, required: bool = True) -> Field:
    return Field(
        "reason", "Reason", "It goes in the log with your name. Readers do not see it.", required=required
    )
