"""`ballotcast keys`."""

from typing import Annotated

from typer import Option, Typer

from ballotcast.v1 import key_service_pb2 as pb
from ballotcast_services.cli.corrections import Reason
from ballotcast_services.cli.declared import Check, command, say_outcome
from ballotcast_services.cli.options import connect
from ballotcast_services.cli.terminal import table, tell, when
from ballotcast_services.declared.keys import REVOKE_KEY

app = Typer()


@app.command()
def create(
    name: str,
    role: Annotated[str, Option(metavar="reader|editor|admin")] = "reader",
    reason: Reason = "",
    check: Check = False,
) -> None:
    """Make a key, and print its secret. It cannot be shown again."""
    with connect() as client:
        key = client.keys.CreateKey(
            pb.CreateKeyRequest(name=name, role=role, reason=reason, validate_only=check)
        )
    if check:
        return say_outcome(key.outcome)
    tell(" ".join(key.outcome.effects))
    return print(key.secret)


@app.command("list")
def list_keys() -> None:
    """All keys, without their secrets."""
    with connect() as client:
        keys = client.keys.ListKeys(pb.ListKeysRequest()).keys
    table(
        "Name|Role|Created|Revoked",
        ((key.name, key.role, when(key.create_time), when(key.revoke_time)) for key in keys),
        "No keys.",
    )


app.command("revoke")(command(REVOKE_KEY))
