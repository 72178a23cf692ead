"""Who a caller is, and what each may do."""

import hashlib
import hmac
from dataclasses import dataclass
from enum import IntEnum

from ballotcast.errors import ForbiddenError, Reason, UnauthenticatedError
from ballotcast.runs.acts.inputs.keys import ADMIN
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.settings import Settings


class Role(IntEnum):
    READER = 1
    EDITOR = 2
    ADMIN = 3


@dataclass(frozen=True)
class Caller:
    role: Role
    key_name: str = ""
    """Empty for a reader with no key."""
    author: str = ""
    """Who the key's holder says is acting."""
    address: str = ""

    @property
    def identity(self) -> str:
        """Name what limits are counted against: the key or, with no key, the address."""
        return f"key {self.key_name}" if self.key_name else self.address

    @property
    def signature(self) -> str:
        return f"{self.author[:100]} (key {self.key_name})" if self.author else f"key {self.key_name}"

    def require(self, needed: Role) -> None:
        if self.role < needed:
            raise ForbiddenError(f"this call needs an {needed.name.lower()}'s key")


_ANYONE = Caller(Role.READER)


def secret_hash(secret: str) -> str:
    """Hash a key. Keys are long and random, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Keys:
    """Checks keys against a copy in memory, so that reading goes on while PostgreSQL is down."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._open = settings.open_reads or settings.on_loopback
        self._admin_hash = secret_hash(settings.admin_key.get_secret_value()) if settings.admin_key else ""
        self._callers: dict[str, Caller] = {}

    async def load_keys(self) -> None:
        rows = await self._database.fetch("SELECT hash, name, role FROM api.keys WHERE revoke_time IS NULL")
        self._callers = {hashed: Caller(Role[role.upper()], name) for hashed, name, role in rows}

    def admit(self, authorization: str, needed: Role) -> Caller:
        if not authorization:
            if self._open and needed == Role.READER:
                return _ANYONE
            raise UnauthenticatedError(
                "this call needs a key: set BALLOTCAST_KEY, or send `authorization: Bearer KEY`"
            )
        caller = self.holder(secret_hash(authorization.partition(" ")[2].strip()))
        if caller is None:
            raise UnauthenticatedError("the key is unknown or revoked", reason=Reason.UNKNOWN_KEY)
        caller.require(needed)
        return caller

    def holder(self, hashed: str) -> Caller | None:
        """Give the holder of the key that has this hash, unless it is unknown or revoked."""
        if hmac.compare_digest(hashed, self._admin_hash):
            return Caller(Role.ADMIN, ADMIN)
        return self._callers.get(hashed)
