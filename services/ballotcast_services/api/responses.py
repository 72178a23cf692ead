"""What all HTTP routes share: who is asking, who may cache the answer, errors and metrics.

A route calls `admitted` and returns `sent(...)`, and `measured` wraps it. Only an answer to a request that was
admitted with no key can be public, so a route that forgets a step gives a private answer.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

import msgspec
from grpc import StatusCode
from starlette.requests import Request
from starlette.responses import Response

from ballotcast.errors import BallotcastError
from ballotcast.wire.status import code_of, json_of
from ballotcast_services.api.access import Caller, Keys, Role
from ballotcast_services.api.documents import Document
from ballotcast_services.runtime.metrics import LATENCY, REQUESTS
from ballotcast_services.runtime.rpc import as_error

Endpoint = Callable[[Request], Awaitable[Response]]
Explain = Callable[[Request, BallotcastError, int], Response]
"""Writes an error for whoever asked, given its HTTP status."""

SHARED_SECONDS = 3
"""How long a CDN may keep a public answer. api learns of a withdrawal within 2 s, and pages ask every few."""
_BRIEFLY = f"public, max-age=0, s-maxage={SHARED_SECONDS}, must-revalidate"
_A_YEAR = "max-age=31536000, immutable"
_CALLER_LEFT = 499
_STATUS = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


def admitted(request: Request, keys: Keys, role: Role = Role.READER) -> Caller:
    """Check the request's key, and note whether the answer is one that anybody could get."""
    caller = keys.admit(request.headers.get("authorization", ""), role)
    request.state.public = request.method in ("GET", "HEAD") and not caller.key_name
    return replace(caller, address=request.client.host if request.client else "")


def _is_public(request: Request) -> bool:
    return getattr(request.state, "public", False)


def _caching(request: Request, tag: str, lasting: bool) -> dict[str, str]:
    if _is_public(request):
        rule = f"public, {_A_YEAR}" if lasting else _BRIEFLY
    else:
        rule = f"private, {_A_YEAR}" if lasting else "private, no-cache"
    return {"ETag": f'W/"{tag}"', "Cache-Control": rule}


def unchanged(request: Request, tag: str, *, lasting: bool = False) -> Response | None:
    """Give the answer 304 if the caller already has the document with this tag."""
    if f'"{tag}"' in request.headers.get("if-none-match", ""):
        return Response(
            status_code=304, headers=_caching(request, tag, lasting) | {"Vary": "Accept-Encoding"}
        )
    return None


def sent(request: Request, document: Document, *, lasting: bool = False) -> Response:
    """Answer with the document. Caches keep a `lasting` one for a year, so it must hold no figures."""
    if response := unchanged(request, document.tag, lasting=lasting):
        return response
    headers = _caching(request, document.tag, lasting)
    if document.compressed and "gzip" in request.headers.get("accept-encoding", ""):
        headers |= {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
        return Response(document.compressed, headers=headers, media_type=document.media_type)
    return Response(document.content, headers=headers, media_type=document.media_type)


def _as_json(_: Request, error: BallotcastError, status: int) -> Response:
    return Response(msgspec.json.encode(json_of(error)), status, media_type="application/json")


async def _unless_abandoned(request: Request, endpoint: Endpoint) -> Response:
    """Cancel a read whose caller hangs up. A write is always carried through."""
    if request.method not in ("GET", "HEAD"):
        return await endpoint(request)

    async def watch(patience: asyncio.Timeout) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        patience.reschedule(0)

    try:
        async with asyncio.timeout(None) as patience:
            watching = asyncio.create_task(watch(patience))
            try:
                return await endpoint(request)
            finally:
                watching.cancel()
    except TimeoutError:
        if patience.expired():
            return Response(status_code=_CALLER_LEFT)
        raise


def measured(name: str, endpoint: Endpoint, explain: Explain = _as_json) -> Endpoint:
    """Wrap a route: count and time its calls, turn its errors into answers, and complete their headers."""

    async def answer(request: Request) -> Response:
        started = time.perf_counter()
        try:
            response = await _unless_abandoned(request, endpoint)
            code = StatusCode.CANCELLED if response.status_code == _CALLER_LEFT else StatusCode.OK
        except Exception as failure:
            error = as_error(failure)
            code = code_of(error)
            response = explain(request, error, _STATUS.get(code, 500))
            response.headers.update(_ADVICE.get(response.status_code, {}))
            # Every open page asks for a night that has not begun, or a forecast that was just withdrawn.
            shared = code == StatusCode.NOT_FOUND and _is_public(request)
            response.headers["Cache-Control"] = _BRIEFLY if shared else "no-store"
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.add_vary_header("Authorization")
        response.headers["X-Content-Type-Options"] = "nosniff"
        REQUESTS.labels("api", "http", name, code.name).inc()
        LATENCY.labels("api", "http", name).observe(time.perf_counter() - started)
        return response

    return answer
