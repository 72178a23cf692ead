"""The public methods over gRPC, with reflection."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection

from ballotcast.wire.channels import AUTHOR
from ballotcast_services.api.access import Caller, Keys, Role
from ballotcast_services.api.methods import ROLES, Method
from ballotcast_services.api.pace import Pace
from ballotcast_services.api.proxies import grpc_address
from ballotcast_services.runtime.rpc import Context, metadata_of
from ballotcast_services.runtime.service import Service


def _handler(method: Method, keys: Keys, pace: Pace) -> Any:
    role, limited = method.role, method.costly or method.paced

    async def admitted(context: Context) -> Caller:
        metadata = metadata_of(context.invocation_metadata())
        caller = keys.admit(metadata.get("authorization", ""), role)
        if role > Role.READER:
            return replace(caller, author=unquote(metadata.get(AUTHOR, "")))
        if limited:
            address = await grpc_address(context.peer(), metadata.get("x-forwarded-for", ""))
            return replace(caller, address=address)
        return caller

    async def unary(request: Message, context: Context) -> Any:
        return await method.call(request, await admitted(context), pace)

    async def stream(request: Message, context: Context) -> AsyncIterator[Any]:
        async for response in method.stream(request, await admitted(context), pace):
            await admitted(context)  # a stream ends with its key
            yield response

    codec = (method.request_class.FromString, lambda response: response.SerializeToString())
    if method.descriptor.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, *codec)
    return grpc.unary_unary_rpc_method_handler(unary, *codec)


def serve_grpc(service: Service, methods: Mapping[str, Method], keys: Keys, pace: Pace) -> None:
    roles = {path: method.role for path, method in methods.items()}
    service.interceptor.guard = lambda path, metadata: keys.admit(
        metadata.get("authorization", ""), roles.get(path, Role.READER)
    )
    for public in ROLES:
        handlers = {
            each.name: _handler(methods[f"/{public.full_name}/{each.name}"], keys, pace)
            for each in public.methods
        }
        service.server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(public.full_name, handlers)]
        )
    names = [*(public.full_name for public in ROLES), health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, service.server)
