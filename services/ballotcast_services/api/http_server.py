"""The HTTP server, on the service's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import BaseRoute

from ballotcast.errors import UnavailableError
from ballotcast_services.api.documents import COMPRESSION_LEVEL
from ballotcast_services.api.proxies import trusted_proxies
from ballotcast_services.runtime.settings import Settings
from ballotcast_services.runtime.tasks import Tasks


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The service decides when to stop."""
        yield


@asynccontextmanager
async def http_server(routes: Sequence[BaseRoute], settings: Settings, tasks: Tasks) -> AsyncIterator[int]:
    """Gives the port. Other sites' scripts may read only where the operator has opened reads."""
    middleware = [Middleware(GZipMiddleware, compresslevel=COMPRESSION_LEVEL)]
    if settings.open_reads:
        middleware.append(
            Middleware(
                CORSMiddleware,
                allow_origins=["*"],
                allow_methods=["GET", "HEAD"],
                allow_headers=["If-None-Match", "Cache-Control"],
                expose_headers=["ETag", "Retry-After"],
            )
        )
    config = uvicorn.Config(
        Starlette(routes=routes, middleware=middleware),
        ssl_certfile=settings.tls_cert_file,
        ssl_keyfile=settings.tls_key_file,
        forwarded_allow_ips=trusted_proxies(),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.http_port), family=family)
    except OSError as error:
        raise UnavailableError(
            f"cannot listen on {settings.host}:{settings.http_port}: is it in use? Set BALLOTCAST_HTTP_PORT"
        ) from error
    # Without this, a short body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    tasks.require("http_server", serving)
    try:
        yield listener.getsockname()[1]
    finally:
        server.should_exit = True
        await serving
