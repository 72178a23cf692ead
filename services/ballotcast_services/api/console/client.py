"""The public API as one signed-in editor calls it, with the roles and limits that every other caller has."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from google.protobuf.message import Message
from grpc import aio

from ballotcast.errors import NotFoundError, StateError
from ballotcast.v1.forecast_service_pb2_grpc import ForecastServiceStub
from ballotcast.v1.input_service_pb2_grpc import InputServiceStub
from ballotcast.v1.key_service_pb2_grpc import KeyServiceStub
from ballotcast.v1.log_service_pb2_grpc import LogServiceStub
from ballotcast.v1.mapping_service_pb2_grpc import MappingServiceStub
from ballotcast.v1.run_service_pb2_grpc import RunServiceStub
from ballotcast.v1.tracker_service_pb2_grpc import TrackerServiceStub
from ballotcast_services.api.access import Caller
from ballotcast_services.api.methods import Method
from ballotcast_services.api.pace import Pace
from ballotcast_services.runtime.rpc import as_error

T = TypeVar("T")
_PATIENCE_SECONDS = 170


@dataclass(frozen=True)
class Channel:
    """Stands in for a gRPC channel, so that the generated stubs call the table of public methods directly."""

    methods: Mapping[str, Method]
    pace: Pace
    caller: Caller

    def unary_unary(self, path: str, **_: object) -> Callable[[Message], Awaitable[Any]]:
        async def call(request: Message) -> Any:
            self.caller.require(self.methods[path].role)
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    return await self.methods[path].call(request, self.caller, self.pace)
            except (TimeoutError, aio.AioRpcError) as failure:
                raise as_error(failure) from failure

        return call

    def unary_stream(self, path: str, **_: object) -> Callable[[Message], AsyncIterator[Any]]:
        async def call(request: Message) -> AsyncIterator[Any]:
            self.caller.require(self.methods[path].role)
            try:
                async for answer in self.methods[path].stream(request, self.caller, self.pace):
                    yield answer
            except aio.AioRpcError as failure:
                raise as_error(failure) from failure

        return call


class Api:
    """The same stubs that `ballotcast.client` has."""

    def __init__(self, direct: Channel) -> None:
        channel = cast(aio.Channel, direct)
        self.caller = direct.caller
        self.forecasts, self.trackers = ForecastServiceStub(channel), TrackerServiceStub(channel)
        self.runs, self.inputs = RunServiceStub(channel), InputServiceStub(channel)
        self.keys, self.log = KeyServiceStub(channel), LogServiceStub(channel)
        self.mappings = MappingServiceStub(channel)


async def if_found(call: Awaitable[T]) -> T | None:
    """Give a call's answer, or None if there is no such thing just now, such as a night or a Run's figures."""
    try:
        return await call
    except (NotFoundError, StateError):
        return None
