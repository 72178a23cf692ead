"""What the client adds to every call: the key, retries where they are safe, and errors of our own."""

import asyncio
import copy
import random
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import grpc
from grpc import StatusCode, aio

from ballotcast.errors import BallotcastError, Reason, UnavailableError
from ballotcast.wire.status import error_of, is_answer

_REPEATABLE = ("Get", "List", "Check", "Compare", "Export", "PreviewPoll", "Propose", "ReproduceRun")
"""Calls whose names begin so change nothing, or nothing more the second time."""


def _is_cut(failure: Any) -> bool:
    """Say whether the code is one that gRPC gives when a connection fails, or when a proxy resets a call."""
    reset = failure.code() == StatusCode.INTERNAL and "RST_STREAM" in (failure.details() or "")
    return reset or failure.code() in (StatusCode.UNAVAILABLE, StatusCode.UNKNOWN)


def pauses(seconds: float) -> Iterator[float]:
    """Give the waits between attempts until `seconds` have passed. They grow to about two seconds, at random."""
    end, longest = time.monotonic() + seconds, 0.1

    def waits() -> Iterator[float]:
        nonlocal longest
        while (left := end - time.monotonic()) > 0:
            longest = min(2 * longest, 2)
            yield min(random.uniform(longest / 2, longest), left)

    return waits()


@dataclass(frozen=True)
class CallRules:
    """The rules of one client's calls."""

    address: str
    metadata: tuple[tuple[str, str], ...] = field(repr=False)
    """It holds the key."""
    retry_seconds: float

    def plan(self, path: str, request: Any, timeout: float | None) -> tuple[Any, Iterator[float]]:
        """Give the request to send, with a request id if it takes one, and the waits before each retry."""
        if hasattr(request, "request_id"):
            request = copy.deepcopy(request)
            request.request_id = request.request_id or str(uuid.uuid4())
        elif not path.rpartition("/")[2].startswith(_REPEATABLE):
            return request, iter(())
        return request, pauses(min(self.retry_seconds, timeout or self.retry_seconds))

    def error(self, failure: Any) -> BallotcastError:
        error = error_of(failure)
        if not is_answer(failure) and (isinstance(error, UnavailableError) or _is_cut(failure)):
            return UnavailableError(
                f"no answer from the API at {self.address}: is it running? ({error})", reason=Reason.NO_ANSWER
            )
        return error

    def pause_after(self, failure: Any, waits: Iterator[float]) -> float:
        """Give the wait before the next attempt, or raise the error if there is to be none."""
        error = self.error(failure)
        passing = isinstance(error, UnavailableError) and _is_cut(failure)
        if not passing or (pause := next(waits, None)) is None:
            raise error from None
        return pause


def _countdown(timeout: float | None) -> Callable[[], float | None]:
    """Give a function that says how much of a call's own timeout is left."""
    started = time.monotonic()
    return lambda: None if timeout is None else timeout - (time.monotonic() - started)


class Interceptor(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    def __init__(self, rules: CallRules) -> None:
        self._rules = rules

    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        details = client_call_details._replace(metadata=self._rules.metadata)
        request, waits = self._rules.plan(details.method, request, details.timeout)
        left = _countdown(details.timeout)
        while (call := continuation(details._replace(timeout=left()), request)).code() != StatusCode.OK:
            if not isinstance(call.exception(), grpc.RpcError):  # such as a call on a closed client
                break
            time.sleep(self._rules.pause_after(call, waits))
        return call

    def intercept_unary_stream(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        call = continuation(client_call_details._replace(metadata=self._rules.metadata), request)
        try:
            yield from call
        except grpc.RpcError:
            raise self._rules.error(call) from None
        finally:
            call.cancel()


class AsyncChannel:
    """Stands for the channel in a stub, since grpc.aio's interceptors cannot raise errors of their own."""

    def __init__(self, channel: aio.Channel, rules: CallRules) -> None:
        self._channel, self._rules = channel, rules

    def unary_unary(self, path: str, **codec: Any) -> Any:
        method, rules = self._channel.unary_unary(path, **codec), self._rules

        async def call(request: Any, *, timeout: float | None = None) -> Any:
            (request, waits), left = rules.plan(path, request, timeout), _countdown(timeout)
            while True:
                try:
                    return await method(request, timeout=left(), metadata=rules.metadata)
                except aio.AioRpcError as failure:
                    await asyncio.sleep(rules.pause_after(failure, waits))

        return call

    def unary_stream(self, path: str, **codec: Any) -> Any:
        method, rules = self._channel.unary_stream(path, **codec), self._rules

        async def stream(request: Any, *, timeout: float | None = None) -> AsyncIterator[Any]:
            call = method(request, timeout=timeout, metadata=rules.metadata)
            try:
                async for response in call:
                    yield response
            except aio.AioRpcError as failure:
                raise rules.error(failure) from None
            finally:
                call.cancel()

        return stream
