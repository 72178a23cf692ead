"""Readers' answers as JSON, each encoded once."""

import asyncio
from collections.abc import Sequence

import msgspec
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import Response

from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.report_pb2 import Report
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.json import as_json_value
from ballotcast_services.api.access import Caller
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.documents import Document
from ballotcast_services.api.responses import sent, unchanged
from ballotcast_services.runtime.memo import Memo

JSON = "application/json"
_ANY_AGE = 2**32 - 1
"""Stands for the age, which changes every second and is no reason to encode or send an answer again."""
_SMALL_BYTES = 64 * 2**10
_KEPT_BYTES = 32 * 2**20


def encoded(message: Message) -> bytes:
    return msgspec.json.encode(as_json_value(message))


def _document(message: Message, tag: str) -> Document:
    return Document.of(encoded(message), JSON, tag)


def _with_ages(message: Message) -> Sequence[Forecast]:
    if isinstance(message, Report):
        return message.forecasts
    return [message] if isinstance(message, Forecast) else []


def _ageless(message: Message) -> tuple[Message, int]:
    """Give the message with `_ANY_AGE` in place of its age, and that age."""
    if not (forecasts := _with_ages(message)):
        return message, 0
    copy = type(message)()
    copy.CopyFrom(message)
    for forecast in _with_ages(copy):
        forecast.age_seconds = _ANY_AGE
    return copy, forecasts[0].age_seconds


class JsonAnswers:
    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity
        self._texts = Memo[bytes](_KEPT_BYTES, weigh=len)
        self._documents = Memo[Document](_KEPT_BYTES, weigh=lambda each: each.size, drop_abandoned=True)

    async def response(self, request: Request, answer: Message, caller: Caller, *, paced: bool) -> Response:
        """Encoding is slow in Python, so the large answer of a `paced` method is encoded as costly work."""
        ageless, age = _ageless(answer)
        wire = ageless.SerializeToString(deterministic=True)
        tag = content_hash(answer.DESCRIPTOR.name.encode() + wire)

        async def document() -> Document:
            costly = paced and len(wire) > _SMALL_BYTES
            if costly and not _with_ages(answer):
                return await self._capacity.compute(caller, (JSON, tag), _document, answer, tag)
            if costly:
                text = await self._capacity.compute(caller, (JSON, tag), encoded, ageless)
            else:
                text = await self._texts.get(tag, lambda: asyncio.to_thread(encoded, ageless))
            if _with_ages(answer):
                text = text.replace(b'"age_seconds":%d' % _ANY_AGE, b'"age_seconds":%d' % age)
            return await asyncio.to_thread(Document.of, text, JSON, tag)

        return unchanged(request, tag) or sent(
            request, await self._documents.get((tag, age, caller.role), document)
        )
