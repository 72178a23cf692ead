"""How a command gets its services: those configured, those of `ballotcast up`, or its own for as long as it runs."""

import asyncio
import getpass
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, contextmanager, suppress
from typing import TypeVar

from ballotcast.client import DEFAULT_ADDRESS, Client
from ballotcast.errors import StateError
from ballotcast.sources.home import home_folder
from ballotcast_services.local.home import Home
from ballotcast_services.local.servers import private_servers, with_credentials
from ballotcast_services.local.system import System, joining, shared_settings, whole_system
from ballotcast_services.runtime.logs import configure_logs
from ballotcast_services.runtime.settings import Settings

T = TypeVar("T")
Tell = Callable[[str], object]
DEFAULT_WORKERS = 2
_PATIENCE_SECONDS = 600
_RETRY_SECONDS = 3
"""Somebody is waiting at a terminal, and should soon hear that nothing answers."""


@contextmanager
def claimed_or_running(home: Home, tell: Tell) -> Iterator[int | dict[str, str]]:
    """The folder's lock or, if a lasting process has it, that one's settings. A passing command is waited for."""
    for attempt in range(_PATIENCE_SECONDS * 10):
        with home.claim() as lock:
            found = home.advertisement() if lock is None else lock
            if found is not None:
                yield found
                return
        if attempt == 5:
            tell("Waiting for another ballotcast command to finish")
        time.sleep(0.1)
    raise StateError(
        f"another ballotcast command is still using {home.folder}: run `ballotcast up` to share it"
    )


@contextmanager
def in_background(lifetime: AbstractAsyncContextManager[T]) -> Iterator[T]:
    """Hold an async context open on an event loop in another thread."""
    entered: Future[T] = Future()
    ended: Future[None] = Future()

    async def hold() -> None:
        try:
            async with lifetime as value:
                entered.set_result(value)
                await asyncio.wrap_future(ended)
        except BaseException as failure:
            if entered.done():
                raise
            entered.set_exception(failure)

    thread = threading.Thread(target=asyncio.run, args=(hold(),), daemon=True)
    thread.start()
    try:
        yield entered.result()
    finally:
        ended.set_result(None)
        thread.join()


def _client(settings: Settings) -> Client:
    key, author = settings.key or settings.admin_key, settings.author
    with suppress(KeyError, OSError):  # a container's user can have no name
        author = author or getpass.getuser()
    return Client(
        str(settings.api_address),
        key.get_secret_value() if key else None,
        tls=settings.api_tls,
        ca_file=settings.tls_ca_file,
        author=author,
        retry_seconds=_RETRY_SECONDS,
    )


@contextmanager
def session(settings: Settings, tell: Tell, workers: int | None = None) -> Iterator[Client]:
    """Services that a command starts for itself do only what it asks: no schedule, no feeds and no page."""
    with ExitStack() as stack:
        if not settings.api_address:
            home = Home()
            found = stack.enter_context(claimed_or_running(home, tell))
            if isinstance(found, dict):
                settings = joining(settings, found)
            else:
                configure_logs(settings.log_level, stack.enter_context(home.log_file("services").open("a")))
                passing = settings.model_copy(
                    update={"automatic": False, "http": False, "grpc_port": 0, "host": "127.0.0.1"}
                )
                system = whole_system(
                    passing, home, found, DEFAULT_WORKERS if workers is None else workers, tell
                )
                settings = stack.enter_context(in_background(system)).settings
        yield stack.enter_context(_client(settings))


@asynccontextmanager
async def lasting_system(settings: Settings, workers: int, tell: Tell) -> AsyncIterator[System]:
    home = Home()
    with claimed_or_running(home, tell) as found:
        if isinstance(found, dict):
            raise StateError(f"Ballotcast is already running from {home.folder}, at {found['api_address']}")
        async with whole_system(settings, home, found, workers, tell) as system:
            with home.advertised(shared_settings(system.settings)):
                yield system


@asynccontextmanager
async def servers_for_one_service(settings: Settings, tell: Tell) -> AsyncIterator[Settings]:
    """The first service to start keeps the private servers, and the others join it."""
    home = Home()
    with claimed_or_running(home, tell) as found:
        if isinstance(found, dict):
            yield joining(settings, found)
            return
        async with private_servers(with_credentials(settings, home), home, found, tell) as own:
            with home.advertised({"api_address": DEFAULT_ADDRESS} | shared_settings(own)):
                yield own


def desk_settings() -> Settings:
    """With the zone, name and address of what is running on this machine, which another terminal has not set."""
    settings = Settings.load()
    if settings.api_address or not (home_folder() / "private").is_dir():
        return settings
    return joining(settings, Home().advertisement() or {})


def is_running() -> bool:
    """Whether a command can reach services without starting its own."""
    return bool(desk_settings().api_address)


def has_desk() -> bool:
    """Whether there is a desk to ask: one that is running, or one that has stored something on this machine."""
    return is_running() or (home_folder() / "private").is_dir()
