"""The public KeyService."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from ballotcast.runs.acts.inputs.keys import KeyRecord, create_key, revoke_key
from ballotcast.runs.acts.outcome import Outcome, Precedent, checked_text
from ballotcast.v1 import key_service_pb2 as pb
from ballotcast.wire.times import timestamp
from ballotcast_services.api.access import Caller, Keys, secret_hash
from ballotcast_services.runtime.database import Connection, Database
from ballotcast_services.runtime.journal import Asked, entry_name, log_act


async def _stored_keys(connection: "Connection | Database") -> dict[str, KeyRecord]:
    return {
        row["name"]: KeyRecord(
            row["name"],
            row["role"],
            Precedent(row["create_author"], row["create_time"]),
            row["revoke_time"] and Precedent(row["revoke_author"], row["revoke_time"]),
        )
        for row in await connection.fetch("SELECT * FROM api.keys ORDER BY name")
    }


def _message(key: KeyRecord) -> pb.Key:
    revoked = timestamp(key.revoked.time) if key.revoked else None
    return pb.Key(name=key.name, role=key.role, create_time=timestamp(key.made.time), revoke_time=revoked)


class KeyService:
    def __init__(self, database: Database, keys: Keys) -> None:
        self._database, self._keys = database, keys

    async def CreateKey(self, request: pb.CreateKeyRequest, caller: Caller) -> pb.Key:
        return await self._act(create_key, request, caller, f"bc_{secrets.token_urlsafe(32)}")

    async def ListKeys(self, request: pb.ListKeysRequest, _: Caller) -> pb.ListKeysResponse:
        return pb.ListKeysResponse(keys=map(_message, (await _stored_keys(self._database)).values()))

    async def RevokeKey(self, request: pb.RevokeKeyRequest, caller: Caller) -> pb.Key:
        return await self._act(revoke_key, request, caller)

    async def _act(
        self, act: Callable[..., tuple[KeyRecord, Outcome]], request: Any, caller: Caller, secret: str = ""
    ) -> pb.Key:
        asked, now = Asked.of("api", request, caller.signature), datetime.now(UTC)
        reason = checked_text(request.reason)
        async with self._database.transaction(lock="keys") as connection:
            if first := await asked.first_answer(connection, pb.Key):
                return first
            key, outcome = act(await _stored_keys(connection), request, asked.author, now)
            answer = _message(key)
            answer.outcome.CopyFrom(asked.told(outcome))
            if asked.validate_only:
                return answer
            if key.revoked:
                await connection.execute(
                    "UPDATE api.keys SET revoke_time = $2, revoke_author = $3 WHERE name = $1",
                    *(key.name, key.revoked.time, key.revoked.author),
                )
            else:
                await connection.execute(
                    "INSERT INTO api.keys (name, role, hash, create_time, create_author) VALUES ($1, $2, $3, $4, $5)",
                    *(key.name, key.role, secret_hash(secret), now, asked.author),
                )
            name = f"{outcome.action} {key.name}" if outcome.changed else entry_name("key")
            await log_act(connection, name, 0, answer.outcome, asked.author, now, reason)
            await asked.remember(connection, answer)  # before the secret is added, since that is never stored
        await self._keys.load_keys()
        answer.secret = secret
        return answer
