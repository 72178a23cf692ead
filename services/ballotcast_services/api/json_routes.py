"""The public methods, streams apart, as JSON over HTTP."""

import asyncio
from collections.abc import Iterable
from functools import partial

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ballotcast.errors import InputError, LimitError, NotFoundError
from ballotcast.wire.channels import MAX_MESSAGE_BYTES
from ballotcast_services.api.access import Keys
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.documents import Document
from ballotcast_services.api.json_answers import JSON, JsonAnswers, encoded
from ballotcast_services.api.methods import Method
from ballotcast_services.api.openapi import READ_PATHS, describe
from ballotcast_services.api.responses import admitted, measured, sent
from ballotcast_services.runtime.memo import Memo


def _from_query(request: Request, message: Message) -> Message:
    fields, query = message.DESCRIPTOR.fields_by_name, request.query_params
    if unknown := set(query) - set(fields):
        raise InputError(f"unknown parameter {min(unknown)!r}: use {', '.join(fields)}")
    values = {name: query.getlist(name) if fields[name].is_repeated else query[name] for name in query}
    return json_format.ParseDict(values, message)


async def _from_body(request: Request, message: Message) -> Message:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            raise LimitError(f"the request is over the limit of {MAX_MESSAGE_BYTES // 2**20} MiB")
    return await asyncio.to_thread(json_format.Parse, bytes(body) or b"{}", message)


def json_routes(methods: Iterable[Method], keys: Keys, capacity: Capacity) -> list[Route]:
    unary = [method for method in methods if not method.descriptor.server_streaming]
    answers, described = JsonAnswers(capacity), Memo[Document](1)

    async def answer(method: Method, request: Request) -> Response:
        caller = admitted(request, keys, method.role)
        writing, message = request.method == "POST", method.request_class()
        try:
            message = await _from_body(request, message) if writing else _from_query(request, message)
        except (json_format.ParseError, UnicodeError) as error:
            raise InputError(str(error).splitlines()[0]) from error
        response = await method.call(message, caller, capacity.pace)
        if writing:
            return Response(await asyncio.to_thread(encoded, response), media_type=JSON)
        return await answers.response(request, response, caller, paced=method.paced)

    def openapi() -> Document:
        return Document.of(msgspec.json.encode(describe(unary)), JSON)

    async def description(request: Request) -> Response:
        return sent(request, await described.get("", lambda: asyncio.to_thread(openapi)))

    routes = [Route("/openapi.json", measured("OpenAPI", description))]
    for method in unary:
        name = method.descriptor.name
        endpoint = measured(name, partial(answer, method))
        routes.append(
            Route(
                READ_PATHS.get(name, method.path), endpoint, methods=["GET" if name in READ_PATHS else "POST"]
            )
        )

    async def unknown(request: Request) -> Response:
        raise NotFoundError(f"there is no {request.method} {request.url.path}: see /openapi.json")

    paths = ("/v1/{rest:path}", "/ballotcast.v1.{rest:path}")
    return routes + [Route(path, measured("Unknown", unknown), methods=["GET", "POST"]) for path in paths]
