"""Getting each request to its night's writer. Another replica leaves it in PostgreSQL, and waits for the answer.

So replicas need not know where each other are. A request that is left has a request id, so if the writer dies,
the next one can take the request up again with no second effect.
"""

import asyncio
import uuid
from contextlib import suppress
from typing import Any

import msgspec
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from ballotcast import errors
from ballotcast.v1.run_service_pb2 import DESCRIPTOR
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import HeldElsewhereError, Leases
from ballotcast_services.night.methods import NightMethods
from ballotcast_services.night.state_writer import LeaseLostError
from ballotcast_services.runtime.rpc import DEADLINE_SECONDS, Context, as_error, author_of
from ballotcast_services.runtime.service import Service

_METHODS = DESCRIPTOR.services_by_name["RunService"].methods_by_name
_LOOK_SECONDS = 0.02
_WAITING = """
    SELECT id, method, author, request FROM night.inbox JOIN night.leases USING (cycle, rehearsal)
    WHERE term = ANY($1) AND id <> ALL($2) AND answer IS NULL AND create_time > now() - interval '30 s'
    ORDER BY create_time
"""
"""An older request is not taken up, since whoever left it may have died and told the editor that it failed."""


def _packed(error: errors.BallotcastError) -> bytes:
    kind = next(each for each in type(error).__mro__ if each.__module__ == errors.__name__)
    return msgspec.msgpack.encode((kind.__name__, str(error), error.reason.name, error.field, error.hint))


def _unpacked(packed: bytes) -> errors.BallotcastError:
    name, message, reason, field, hint = msgspec.msgpack.decode(packed)
    kind: type[errors.BallotcastError] = getattr(errors, name, errors.BallotcastError)
    return kind(message, reason=errors.Reason.__members__.get(reason), field=field, hint=hint)


class Inbox:
    def __init__(self, service: Service, desk: Desk, leases: Leases) -> None:
        self._service, self._desk, self._leases = service, desk, leases
        self._methods = NightMethods(desk, leases)
        self._answering: dict[uuid.UUID, asyncio.Task[None]] = {}

    async def answer(self, method: str, request: Any, context: Context) -> Any:
        """Answer a call of one of the night's methods, here or through the replica that holds the night."""
        try:
            return await getattr(self._methods, method)(request, author_of(context))
        except HeldElsewhereError as elsewhere:
            night = elsewhere.cycle, elsewhere.rehearsal
        identity, database = uuid.uuid4(), self._desk.database
        if "request_id" in request.DESCRIPTOR.fields_by_name:
            request.request_id = request.request_id or identity.hex
        try:
            is_first = await database.value(
                "WITH left_for_the_writer AS (INSERT INTO night.inbox VALUES ($1, $2, $3, $4, $5, $6))"
                " INSERT INTO night.leases VALUES ($2, $3) ON CONFLICT DO NOTHING RETURNING true",
                *(identity, *night, method, author_of(context), request.SerializeToString()),
            )
            await self._desk.broker.announce("leases" if is_first else "inbox")
            return GetMessageClass(_METHODS[method].output_type).FromString(await self._answer_to(identity))
        finally:
            with suppress(errors.UnavailableError):
                await database.value("DELETE FROM night.inbox WHERE id = $1", identity)

    async def _answer_to(self, identity: uuid.UUID) -> bytes:
        query = "SELECT answer, failed FROM night.inbox WHERE id = $1"
        while rows := await self._desk.database.fetch(query, identity):
            answer, failed = rows[0]
            if failed:
                raise _unpacked(answer)
            if answer is not None:
                return bytes(answer)
            await asyncio.sleep(_LOOK_SECONDS)
        raise errors.UnavailableError("PostgreSQL was restarted before the answer came: try again")

    async def take_requests(self) -> None:
        """Start on each request that was left for a night of this replica's."""
        self._answering = {identity: task for identity, task in self._answering.items() if not task.done()}
        if terms := [writer.term for writer in self._leases.writers.values()]:
            for row in await self._desk.database.fetch(_WAITING, terms, list(self._answering)):
                self._answering[row["id"]] = self._service.spawn(self._answer_request(*row))

    async def _answer_request(self, identity: uuid.UUID, method: str, author: str, content: bytes) -> None:
        request = GetMessageClass(_METHODS[method].input_type).FromString(content)
        try:
            response: Message = await getattr(self._methods, method)(request, author)
            answer, failed = response.SerializeToString(), False
        except (HeldElsewhereError, LeaseLostError):
            return  # the next writer takes it up
        except Exception as failure:
            answer, failed = _packed(as_error(failure)), True
        await self._desk.database.value(
            "UPDATE night.inbox SET answer = $2, failed = $3 WHERE id = $1 AND answer IS NULL",
            *(identity, answer, failed),
        )

    async def clear_inbox(self) -> None:
        """Delete what was left by a replica that died while it waited."""
        await self._desk.database.value(
            "DELETE FROM night.inbox WHERE create_time < now() - make_interval(secs => $1)", DEADLINE_SECONDS
        )
