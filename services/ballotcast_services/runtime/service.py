"""The shell of a service: its gRPC server, its connections, its background tasks, and their end."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from grpc import aio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from structlog.contextvars import bound_contextvars

from ballotcast.errors import InputError
from ballotcast_services.runtime import rpc
from ballotcast_services.runtime.broker import Broker, open_broker
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.metrics import READY, metrics_port
from ballotcast_services.runtime.settings import ServiceName, Settings
from ballotcast_services.runtime.tasks import STUCK_SECONDS, Tasks

if TYPE_CHECKING:
    from ballotcast_services.runtime.database import Database

_GRACE_SECONDS = 5


class Service:
    """Each service's package has `service.wire(service)`, which adds its handlers and tasks to this."""

    def __init__(self, name: ServiceName, settings: Settings, port: int) -> None:
        self.name, self.settings = name, settings
        self.interceptor = rpc.Interceptor(name, rpc.internal_guard(settings))
        self.server = aio.server(interceptors=[self.interceptor], options=rpc.SERVER_OPTIONS)
        self.port = rpc.listen(self.server, port, settings)
        self.http_port: int | None = None
        self.link_for: Callable[[str], str] | None = None
        """Given an author, it makes the code of a link that signs in to the console once. Only api has it."""
        self.resources = AsyncExitStack()
        self.checks: list[Callable[[], Awaitable[object]]] = []
        """The service is ready while none of these raises."""
        self.tasks = Tasks(name)
        self.every, self.spawn = self.tasks.every, self.tasks.spawn
        self.stopping = self.tasks.stopping
        """Open-ended streams end when this is set, so that they do not hold up a shutdown."""
        self.ready = False
        self._health = health.aio.HealthServicer()
        self._heartbeat = time.monotonic()
        self._broker: Broker | None = None
        READY.labels(name).set_function(self.serving)

    def faults(self) -> list[str]:
        """Name what only a restart would mend. The service is live while there is nothing."""
        faults = self.tasks.stuck()
        if time.monotonic() - self._heartbeat > STUCK_SECONDS:
            faults.append("the event loop")
        if self._broker and self._broker.closed:
            faults.append("the connection to NATS")
        return faults

    def serving(self) -> bool:
        return self.ready and not self.faults()

    async def database(self, *, essential: bool = True) -> "Database":
        from ballotcast_services.runtime.database import open_database  # simulators have no use for it

        opening = open_database(
            self.settings.secret("database_url"), self.settings.startup_seconds, service=self.name
        )
        database = await self.resources.enter_async_context(opening)
        if essential:
            self.checks.append(lambda: database.value("SELECT 1"))
        return database

    async def broker(self, *, essential: bool = True) -> Broker:
        self._broker = broker = await self.resources.enter_async_context(
            open_broker(self.settings, essential=essential)
        )
        if essential:
            self.checks.append(broker.check)
        if self.name == "forecaster":  # one service is enough, and this one fills the queues
            self.every(5, broker.replicate_queues)
        return broker

    def channel(self, peer: ServiceName) -> aio.Channel:
        channel = rpc.internal_channel(getattr(self.settings, f"{peer}_address"), self.settings)
        self.resources.push_async_callback(channel.close)
        return channel

    async def probe(self) -> bool:
        self._heartbeat = time.monotonic()
        try:
            async with asyncio.timeout(rpc.QUICK_SECONDS):
                for check in self.checks:
                    await check()
        except Exception as failure:
            if self.ready:
                log.warning("not ready", error=str(rpc.as_error(failure)))
            await self._set_ready(False)
        else:
            if (faults := self.faults()) and self.ready:
                log.error("not live", stuck=faults)
            await self._set_ready(not faults)
        return self.ready

    async def _set_ready(self, ready: bool) -> None:
        self.ready = ready
        statuses = health_pb2.HealthCheckResponse
        await self._health.set("", statuses.SERVING if ready else statuses.NOT_SERVING)

    async def start(self, wire: Callable[["Service"], Awaitable[None]]) -> None:
        with bound_contextvars(service=self.name):
            await wire(self)
            health_pb2_grpc.add_HealthServicer_to_server(self._health, self.server)
            await self.probe()
            self.every(1, self.probe)
            await self.server.start()
            log.info("serving", port=self.port)

    def begin_work(self) -> None:
        self.tasks.started.set()

    async def stop(self) -> None:
        """Refuse new calls, let those under way finish, then drop the work: all of it can be resumed."""
        self.stopping.set()
        await self._health.enter_graceful_shutdown()
        self.ready = False
        await asyncio.gather(self.tasks.stop(), self.server.stop(_GRACE_SECONDS), return_exceptions=True)
        await self.resources.aclose()
        log.info("stopped", service=self.name)


@asynccontextmanager
async def running(services: list[Service]) -> AsyncIterator[None]:
    """Background work begins only once every service answers, since those in one process call each other."""
    try:
        # Importing blocks the loop, so it all comes before any connection's clock starts.
        modules = [import_module(f"ballotcast_services.{service.name}.service") for service in services]
        try:
            async with asyncio.TaskGroup() as group:
                for service, module in zip(services, modules, strict=True):
                    group.create_task(service.start(module.wire))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        for service in services:
            service.begin_work()
        yield
    finally:
        await asyncio.gather(*(service.stop() for service in services))


@contextmanager
def observed(settings: Settings, services: list[Service], port: int) -> Iterator[int]:
    """Metrics and probes for the services of this process. Gives the port."""
    token = settings.metrics_token.get_secret_value() if settings.metrics_token else None
    if not (settings.on_loopback or token):
        raise InputError(
            f"metrics will not listen on {settings.host} without a key: set BALLOTCAST_METRICS_TOKEN"
        )
    probes = {
        "/livez": lambda: not any(service.faults() for service in services),
        "/readyz": lambda: all(service.serving() for service in services),
    }
    with metrics_port(settings.host, port, token, probes) as bound:
        log.info("serving metrics", port=bound)
        yield bound


async def until_signalled(work: Coroutine[Any, Any, None]) -> None:
    """Do the work until SIGTERM or SIGINT cancels it. Later signals leave its clean stop alone."""
    task = asyncio.create_task(work)
    for each in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(each, lambda: task.cancelling() or task.cancel())
    try:
        await task
    except asyncio.CancelledError:
        if not task.cancelling():  # nobody asked for it, so it is no clean stop
            raise


async def serve(name: ServiceName, settings: Settings) -> None:
    """One service, until cancelled."""
    grpc_port, port_for_metrics = settings.ports(name)
    services = [Service(name, settings, grpc_port)]
    with observed(settings, services, port_for_metrics):
        async with running(services):
            await asyncio.Event().wait()
