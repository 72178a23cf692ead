"""gRPC as every service speaks it: credentials, deadlines, status codes and metrics."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeAlias
from urllib.parse import quote, unquote

import grpc
from grpc import aio

from ballotcast.errors import BallotcastError, Reason, UnauthenticatedError, UnavailableError
from ballotcast.wire.channels import AUTHOR, FROZEN, MAX_MESSAGE_BYTES, channel_options
from ballotcast.wire.status import code_of, error_of, is_answer, status_of
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.metrics import LATENCY, REQUESTS
from ballotcast_services.runtime.settings import Settings

INTERNAL_TOKEN = "ballotcast-token"
DEADLINE_SECONDS = 150
QUICK_SECONDS = 5
"""The deadline of a call that only looks something up, and that its caller will repeat."""

NIGHT_METHODS = frozenset({
    "AddCounts", "CallUnit", "CallUnits", "ChangeNight", "FreezeRun", "GetNightDesk", "GetNightLog", "ListCounts",
    "RetractCall", "SetNightFeed", "StartRehearsal", "ThawCycle",
})  # fmt: skip
"""The methods of RunService that night serves. The forecaster serves the rest."""

Context: TypeAlias = "aio.ServicerContext[Any, Any]"
Guard: TypeAlias = Callable[[str, Mapping[str, str]], object]
"""Given a method's path and the call's metadata, raises if the call may not go ahead."""

SERVER_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),
    ("grpc.max_connection_age_ms", 300_000),  # callers then look for new replicas; calls under way go on
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
]


def as_error(failure: Exception) -> BallotcastError:
    """Give the error to tell a caller of. A fault of ours is logged in full, and not shown."""
    if isinstance(failure, BallotcastError):
        return failure
    if isinstance(failure, aio.AioRpcError):
        error = error_of(failure)
        # During a rolling upgrade, an older replica may lack a method that the next one has.
        outdated = failure.code() == grpc.StatusCode.UNIMPLEMENTED
        if (outdated or isinstance(error, UnavailableError)) and not is_answer(failure):
            late = failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED
            return UnavailableError(
                f"a service did not answer: try again, or check that all are up ({error})",
                reason=Reason.TIMED_OUT if late else Reason.UNAVAILABLE,
            )
        if not isinstance(error, UnauthenticatedError):
            return error
        return UnavailableError("the services refuse each other: give all the same BALLOTCAST_INTERNAL_TOKEN")
    if isinstance(failure, TimeoutError):
        return UnavailableError(
            "the work took too long, and was given up: try again", reason=Reason.TIMED_OUT
        )
    log.error("unexpected failure", exc_info=failure)
    return BallotcastError(f"internal error ({type(failure).__name__}): the service's log has the details")


def metadata_of(pairs: Iterable[Any] | None) -> dict[str, str]:
    return {key: value for key, value in pairs or () if isinstance(value, str)}


def author_of(context: Context) -> str:
    """Name who made the call. api has checked their key, and passed the name on."""
    return unquote(metadata_of(context.invocation_metadata()).get(AUTHOR, ""))


def frozen_cycles_of(context: Context) -> list[int]:
    """Give the cycles that api knew to be frozen when it passed the call on."""
    return [int(each) for each in metadata_of(context.invocation_metadata()).get(FROZEN, "").split()]


def _token_header(settings: Settings) -> str:
    return quote(settings.secret("internal_token"))


def internal_guard(settings: Settings) -> Guard:
    token = _token_header(settings)

    def guard(_: str, metadata: Mapping[str, str]) -> None:
        if not hmac.compare_digest(metadata.get(INTERNAL_TOKEN, "").encode(), token.encode()):
            raise UnauthenticatedError("this is an internal service: call the API")

    return guard


class Interceptor(aio.ServerInterceptor):
    """Guards every call but health checks, turns errors into status codes, and counts."""

    def __init__(self, service: str, guard: Guard) -> None:
        self._service, self.guard = service, guard
        self._wrapped: dict[str, Any] = {}

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        path = handler_call_details.method
        if path not in self._wrapped:
            handler = await continuation(handler_call_details)
            if handler is None or path.startswith("/grpc.health."):
                return handler
            self._wrapped[path] = self._wrap(handler, path.rpartition("/")[2])
        try:
            self.guard(path, metadata_of(handler_call_details.invocation_metadata))
        except BallotcastError as error:
            return self._refusal(error, path.rpartition("/")[2])
        return self._wrapped[path]

    def _refusal(self, error: BallotcastError, method: str) -> Any:
        async def refuse(_: object, context: Context) -> None:
            await self._abort(error, method, context)

        # As a stream's handler, it answers without reading the request, however large that is.
        return grpc.stream_unary_rpc_method_handler(refuse)

    def _wrap(self, handler: Any, method: str) -> Any:
        answered = REQUESTS.labels(self._service, "grpc", method, "OK")

        async def unary(request: object, context: Context) -> object:
            started = time.perf_counter()
            try:
                response = await handler.unary_unary(request, context)
            except Exception as failure:
                await self._abort(as_error(failure), method, context)
            finally:
                latency.observe(time.perf_counter() - started)
            answered.inc()
            return response

        async def stream(request: object, context: Context) -> AsyncIterator[object]:
            try:
                async for response in handler.unary_stream(request, context):
                    yield response
            except asyncio.CancelledError:
                answered.inc()
                raise
            except Exception as failure:
                await self._abort(as_error(failure), method, context)
            answered.inc()

        if handler.unary_unary:
            latency = LATENCY.labels(self._service, "grpc", method)
            return handler._replace(unary_unary=unary)
        return handler._replace(unary_stream=stream) if handler.unary_stream else handler

    async def _abort(self, error: BallotcastError, method: str, context: Context) -> NoReturn:
        REQUESTS.labels(self._service, "grpc", method, code_of(error).name).inc()
        await context.abort(*status_of(error))


class _Token:
    def __init__(self, token: str) -> None:
        self._token = token

    async def _call(self, continuation: Any, details: Any, request: object) -> Any:
        metadata = aio.Metadata(*(details.metadata or ()), (INTERNAL_TOKEN, self._token))
        return await continuation(details._replace(metadata=metadata), request)


class _UnaryToken(_Token, aio.UnaryUnaryClientInterceptor):
    intercept_unary_unary = _Token._call  # type: ignore[assignment]


class _StreamToken(_Token, aio.UnaryStreamClientInterceptor):
    intercept_unary_stream = _Token._call  # type: ignore[assignment]


def internal_channel(address: str, settings: Settings) -> aio.Channel:
    token = _token_header(settings)
    options = channel_options(DEADLINE_SECONDS)
    tokens: list[aio.ClientInterceptor] = [_UnaryToken(token), _StreamToken(token)]
    if not settings.tls_cert_file:
        return aio.insecure_channel(address, options, interceptors=tokens)
    authority = settings.tls_ca_file.read_bytes() if settings.tls_ca_file else None
    return aio.secure_channel(address, grpc.ssl_channel_credentials(authority), options, interceptors=tokens)


def listen(server: aio.Server, port: int, settings: Settings) -> int:
    address = f"[{settings.host}]:{port}" if ":" in settings.host else f"{settings.host}:{port}"
    try:
        if settings.tls_cert_file and settings.tls_key_file:
            pair = (settings.tls_key_file.read_bytes(), settings.tls_cert_file.read_bytes())
            return server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        return server.add_insecure_port(address)
    except RuntimeError:
        raise UnavailableError(
            f"cannot listen on {address}: is it in use? Set BALLOTCAST_GRPC_PORT"
        ) from None
