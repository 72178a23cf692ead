"""Readers' answers as JSON, each encoded once."""

import asyncio
from collections.abc import Sequence
from copy import deepcopy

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
    """Give the message with an age of 0, and its age. That changes every second, and the rest seldom does."""
    if not (forecasts := _with_ages(message)):
        return message, 0
    copy = deepcopy(message)
    for forecast in _with_ages(copy):
        forecast.age_seconds = 0
    return copy, forecasts[0].age_seconds


def _aged(text: bytes, age: int) -> bytes:
    """Set the age in a Forecast's or a Report's JSON. All other values are copied without being decoded."""
    fields: dict[str, object] = {**msgspec.json.decode(text, type=dict[str, msgspec.Raw])}
    if isinstance(listed := fields.get("forecasts"), msgspec.Raw):
        forecasts = msgspec.json.decode(listed, type=list[dict[str, msgspec.Raw]])
        return msgspec.json.encode(
            fields | {"forecasts": [each | {"age_seconds": age} for each in forecasts]}
        )
    return msgspec.json.encode(fields | {"age_seconds": age})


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
            return await asyncio.to_thread(lambda: Document.of(_aged(text, age) if age else text, JSON, tag))

        return unchanged(request, tag) or sent(
            request, await self._documents.get((tag, age, caller.role), document)
        )
