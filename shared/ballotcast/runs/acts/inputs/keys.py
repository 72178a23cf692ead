"""Making a key, and revoking one."""

from dataclasses import dataclass, replace
from datetime import datetime

from ballotcast.errors import InputError, NotFoundError
from ballotcast.runs.acts.outcome import Outcome, Precedent, effect, unchanged
from ballotcast.v1 import key_service_pb2 as pb

ADMIN = "admin"
"""The name of the key that the settings give."""
_POWERS = {
    "reader": "read what is published",
    "editor": "run the desk",
    "admin": "run the desk, and manage keys and feeds",
}


@dataclass(frozen=True)
class KeyRecord:
    name: str
    role: str
    made: Precedent
    revoked: Precedent | None = None

    @property
    def summary(self) -> str:
        return f"{self.name}, with the role {self.role}"


def create_key(
    keys: dict[str, KeyRecord], request: pb.CreateKeyRequest, author: str, now: datetime
) -> tuple[KeyRecord, Outcome]:
    """A name that is taken is an error, since the caller cannot be given that key's secret."""
    name, role = request.name.strip(), request.role.lower()
    if role not in _POWERS:
        raise InputError("a key's role is reader, editor or admin", field="role")
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise InputError("a key needs a name of up to 64 characters", field="name")
    if name == ADMIN or name in keys:
        maker = f" by a key from {keys[name].made}" if name in keys and keys[name].made.author else ""
        raise InputError(
            f"the name {name!r} is taken{maker}, and stays so after its key is revoked: choose another",
            field="name",
        )
    key = KeyRecord(name, role, Precedent(author, now))
    template = "The {role} key {name} [will let|lets] its holder {powers}. Its secret is shown only once."
    return key, Outcome(
        "create key", key.summary, (effect(template, role=role, name=name, powers=_POWERS[role]),)
    )


def revoke_key(
    keys: dict[str, KeyRecord], request: pb.RevokeKeyRequest, author: str, now: datetime
) -> tuple[KeyRecord, Outcome]:
    if not (key := keys.get(request.name)):
        raise NotFoundError(
            f"there is no key {request.name!r}", field="name", hint="see `ballotcast keys list`"
        )
    if key.revoked:
        return key, unchanged("revoke key", key.summary, "the key was already revoked", key.revoked)
    template = "The key {name} [will be|is] revoked for good, and whoever uses it [will be|is] signed out."
    outcome = Outcome("revoke key", key.summary, (effect(template, name=key.name),))
    return replace(key, revoked=Precedent(author, now)), outcome
