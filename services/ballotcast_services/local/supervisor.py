"""Starting a private server again when it dies, and saying so."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from ballotcast_services.runtime.tasks import background


@dataclass(frozen=True)
class Server:
    url: str
    process: asyncio.subprocess.Process


Starting = AbstractAsyncContextManager[Server]


@asynccontextmanager
async def kept_running(
    name: str, first: Starting, again: Callable[[], Starting], tell: Callable[[str], object]
) -> AsyncIterator[str]:
    """Give the server's URL. `again` starts it at the same URL, and is tried for as long as it takes."""

    server: Server | None = None
    failures = 0

    def say(news: str) -> None:
        with suppress(OSError):  # the terminal may be gone, or be a file on the disk that is full
            tell(news)

    async def keep_server() -> None:
        nonlocal server, failures
        if server:
            status, server, failures = await server.process.wait(), None, 0
            say(f"{name} stopped with status {status}, so Ballotcast cannot publish. Starting it again.")
        await current.aclose()
        await asyncio.sleep(0.5)
        try:
            server = await current.enter_async_context(again())
        except Exception as failure:
            if (failures := failures + 1) == 1:
                say(f"{name} is still down: {failure}. Trying again every second.")
            raise
        say(f"{name} is running again.")

    async with AsyncExitStack() as current, background(name) as tasks:
        server = await current.enter_async_context(first)
        tasks.every(0, keep_server, limit_seconds=math.inf)
        yield server.url
