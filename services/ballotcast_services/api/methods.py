"""Every public method in one table, which gRPC and HTTP both serve: who may call it, and what answers it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import aio

from ballotcast.election.counts import COUNTS
from ballotcast.v1 import (
    forecast_service_pb2,
    input_service_pb2,
    key_service_pb2,
    log_service_pb2,
    mapping_service_pb2,
    run_service_pb2,
    tracker_service_pb2,
)
from ballotcast.wire.channels import AUTHOR, FROZEN
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.forecast_service import Reading
from ballotcast_services.api.key_service import KeyService
from ballotcast_services.api.log import Log
from ballotcast_services.api.pace import Pace
from ballotcast_services.api.published_cache import Shelf
from ballotcast_services.runtime.rpc import NIGHT_METHODS

FORECASTS = forecast_service_pb2.DESCRIPTOR.services_by_name["ForecastService"]
TRACKERS = tracker_service_pb2.DESCRIPTOR.services_by_name["TrackerService"]
RUNS = run_service_pb2.DESCRIPTOR.services_by_name["RunService"]
INPUTS = input_service_pb2.DESCRIPTOR.services_by_name["InputService"]
KEYS = key_service_pb2.DESCRIPTOR.services_by_name["KeyService"]
LOG = log_service_pb2.DESCRIPTOR.services_by_name["LogService"]
MAPPINGS = mapping_service_pb2.DESCRIPTOR.services_by_name["MappingService"]
ROLES = {
    FORECASTS: Role.READER,
    TRACKERS: Role.READER,
    RUNS: Role.EDITOR,
    INPUTS: Role.EDITOR,
    MAPPINGS: Role.EDITOR,
    LOG: Role.EDITOR,
    KEYS: Role.ADMIN,
}
_ADMIN_ONLY = {"SetFeed", "SetNightFeed"}
_COSTLY = {
    "CompareTrackers", "GetAverages", "GetDraws", "GetMovement", "GetReport", "GetScenario",
    "Backfill", "CheckFile", "ExportLog", "FetchFeeds", "ImportFile", "PreviewPoll", "ProposeMapping", "ReproduceRun",
    "SaveMapping", "StartRun",
}  # fmt: skip
"""Each caller may make only so many of these calls in a minute."""
_LARGE = {"GetTracker", "GetTrackerReport", "ListHistory"}
"""These reads compute little, but their answers can be long."""


@dataclass(frozen=True)
class Method:
    descriptor: MethodDescriptor
    answer: Callable[[Any, Caller], Any]
    """Gives an awaitable of the response or, for a stream, an async iterator."""

    @property
    def path(self) -> str:
        return f"/{self.descriptor.containing_service.full_name}/{self.descriptor.name}"

    @property
    def request_class(self) -> type[Message]:
        return GetMessageClass(self.descriptor.input_type)

    @property
    def role(self) -> Role:
        return (
            Role.ADMIN if self.descriptor.name in _ADMIN_ONLY else ROLES[self.descriptor.containing_service]
        )

    @property
    def costly(self) -> bool:
        return self.descriptor.name in _COSTLY

    @property
    def paced(self) -> bool:
        """Whether a reader's call takes its turn with costly work. Plain reads do not."""
        return self.role == Role.READER and self.descriptor.name in _COSTLY | _LARGE

    async def call(self, request: Message, caller: Caller, pace: Pace) -> Any:
        """Answer a call that is not a stream, within the caller's limits."""
        if self.paced:
            await pace.wait(caller, self.descriptor.name)
        if self.costly:
            pace.charge(caller)
        response = await self.answer(request, caller)
        if self.paced:
            pace.count(self.descriptor.name, response.ByteSize())
        return response

    def stream(self, request: Message, caller: Caller, pace: Pace) -> Any:
        """Begin a stream, within the caller's limits."""
        if self.costly:
            pace.charge(caller)
        return self.answer(request, caller)


def _passed_on(
    descriptor: MethodDescriptor,
    channel: aio.Channel,
    after: Callable[[], Awaitable[None]] | None = None,
    frozen: Callable[[], list[int]] = list,
) -> Callable[[Message, Caller], Any]:
    """Make the same call to the service that owns it, in the caller's name."""
    call: Any = (channel.unary_stream if descriptor.server_streaming else channel.unary_unary)(
        f"/{descriptor.containing_service.full_name}/{descriptor.name}",
        request_serializer=lambda request: request.SerializeToString(),
        response_deserializer=GetMessageClass(descriptor.output_type).FromString,
    )

    def metadata(caller: Caller) -> tuple[tuple[str, str], ...]:
        return (AUTHOR, quote(caller.signature)), (FROZEN, " ".join(map(str, frozen())))

    async def settle() -> None:
        if after:
            with suppress(aio.AioRpcError):
                await after()

    async def unary(request: Message, caller: Caller) -> Any:
        response = await call(request, metadata=metadata(caller))
        await settle()
        return response

    async def stream(request: Message, caller: Caller) -> AsyncIterator[Any]:
        responses = call(request, metadata=metadata(caller))
        try:
            async for response in responses:
                yield response
        finally:
            responses.cancel()
        await settle()

    return stream if descriptor.server_streaming else unary


def _by_kind(
    descriptor: MethodDescriptor, ingest: aio.Channel, night: aio.Channel
) -> Callable[[Message, Caller], Any]:
    """Pass on a call about mappings. night keeps those of counts, so that it needs nothing of ingest."""
    by_day, by_night = _passed_on(descriptor, ingest), _passed_on(descriptor, night)

    async def answer(request: Any, caller: Caller) -> Any:
        if request.kind or descriptor.name != "ListMappings":
            return await (by_night if request.kind == COUNTS else by_day)(request, caller)
        listed, more = await asyncio.gather(by_day(request, caller), by_night(request, caller))
        listed.MergeFrom(more)
        return listed

    return answer


def _about_runs(descriptor: MethodDescriptor, shelf: Shelf) -> Callable[[Message, Caller], Any]:
    """Pass on a call of RunService, and then refresh what api holds, so that an editor reads what was just done."""
    if descriptor.name in NIGHT_METHODS:
        return _passed_on(descriptor, shelf.night, shelf.refresh_nights)
    return _passed_on(descriptor, shelf.forecaster, shelf.refresh_catalogue)


def public_methods(
    reading: Reading, keys: KeyService, log: Log, shelf: Shelf, ingest: aio.Channel
) -> dict[str, Method]:
    """Give every public method, by its path."""
    answerers: dict[Any, Callable[[MethodDescriptor], Any]] = {
        FORECASTS: lambda descriptor: getattr(reading, descriptor.name),
        TRACKERS: lambda descriptor: getattr(reading.tracking, descriptor.name),
        KEYS: lambda descriptor: getattr(keys, descriptor.name),
        LOG: lambda descriptor: getattr(log, descriptor.name),
        RUNS: partial(_about_runs, shelf=shelf),
        INPUTS: partial(_passed_on, channel=ingest, frozen=shelf.frozen_cycles),
        MAPPINGS: partial(_by_kind, ingest=ingest, night=shelf.night),
    }
    methods = (
        Method(each, answerer(each)) for service, answerer in answerers.items() for each in service.methods
    )
    return {method.path: method for method in methods}
