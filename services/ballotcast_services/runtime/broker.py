"""NATS: two JetStream work queues, and announcements.

Nothing here has to survive. The queues live in memory, since the forecaster queues again whatever never
arrives. An announcement only wakes a loop early, and each such loop also looks at intervals.
"""

import asyncio
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Literal, TypeVar

import nats
from google.protobuf.message import DecodeError, Message
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext, api
from prometheus_client import Counter

from ballotcast.errors import UnavailableError
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.patience import patiently
from ballotcast_services.runtime.queues import CONSUMER, declare_queue, replicate_queue, stream_of
from ballotcast_services.runtime.settings import Settings

QueueName = Literal["batches", "results"]
QUEUES: tuple[QueueName, ...] = ("batches", "results")
Topic = Literal["inputs", "tallies", "runs", "desk", "nights", "leases", "inbox"]
M = TypeVar("M", bound=Message)
_BRIEF_SECONDS = 2
"""How long a service that can do without NATS waits for it when it starts."""

REDELIVERIES = Counter("ballotcast_queue_redeliveries", "Messages delivered again", ["queue"])
DISCARDED = Counter("ballotcast_queue_discarded", "Messages that could not be understood", ["queue"])


@contextmanager
def _reaching_nats() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, OSError) as error:
        raise UnavailableError(f"NATS is unavailable ({str(error) or type(error).__name__})") from error


class Broker:
    def __init__(self, client: Client, ack_seconds: float) -> None:
        self._client, self._ack_seconds = client, ack_seconds
        self._jetstream = client.jetstream(timeout=5)
        self._pulls: dict[QueueName, JetStreamContext.PullSubscription] = {}
        self._listeners: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self.connecting = True
        """True until the first connection is made or given up. The client looks closed between those attempts."""

    @property
    def closed(self) -> bool:
        """Say whether the client has met a fatal error, after which it never reconnects."""
        return self._client.is_closed and not self.connecting

    async def check(self) -> None:
        if not self._client.is_connected:
            raise UnavailableError("NATS is unavailable (reconnecting)")

    async def declare(self, queue: QueueName) -> api.ConsumerInfo:
        """Make the queue and its one shared consumer if they are missing, and say how it stands."""
        await self.check()
        with _reaching_nats():
            return await declare_queue(self._jetstream, queue, self._ack_seconds)

    async def replicate_queues(self) -> None:
        if self._client.is_connected:
            with _reaching_nats():
                for queue in QUEUES:
                    await replicate_queue(self._jetstream, queue)

    async def backlog(self, queue: QueueName) -> int:
        """Count the messages that wait, or that a worker holds."""
        consumer = await self.declare(queue)
        return (consumer.num_pending or 0) + (consumer.num_ack_pending or 0)

    async def enqueue(self, queue: QueueName, messages: Iterable[Message]) -> None:
        await self.check()
        with _reaching_nats():
            for message in messages:
                await self._client.publish(f"ballotcast.{queue}", message.SerializeToString())

    async def take(self, queue: QueueName, kind: type[M], most: int) -> list[tuple[M, Msg]]:
        """Take waiting messages, each with its delivery to acknowledge. Wait up to a second for the first."""
        await self.check()
        with _reaching_nats():
            if queue not in self._pulls:
                await self.declare(queue)
                self._pulls[queue] = await self._jetstream.pull_subscribe_bind(CONSUMER, stream_of(queue))
            try:
                deliveries = await self._pulls[queue].fetch(most, timeout=1)
            except (TimeoutError, nats.js.errors.APIError):
                await self.declare(queue)  # a queue that was lost looks idle
                return []
        taken = []
        for delivery in deliveries:
            if delivery.metadata.num_delivered > 1:
                REDELIVERIES.labels(queue).inc()
            try:
                taken.append((kind.FromString(delivery.data), delivery))
            except DecodeError:
                await self.discard(queue, delivery)
        return taken

    async def acknowledge(self, deliveries: Iterable[Msg]) -> None:
        with _reaching_nats():
            for delivery in deliveries:
                await delivery.ack()

    async def give_back(self, deliveries: Iterable[Msg]) -> None:
        """Have these delivered again in a second. The pause keeps a worker from spinning through the whole queue."""
        with _reaching_nats():
            for delivery in deliveries:
                await delivery.nak(delay=1)
        await asyncio.sleep(0.2)

    async def discard(self, queue: QueueName, delivery: Msg) -> None:
        DISCARDED.labels(queue).inc()
        log.warning("message discarded", queue=queue, bytes=len(delivery.data))
        await self.acknowledge([delivery])

    async def announce(self, topic: Topic, payload: bytes = b"") -> None:
        with suppress(UnavailableError, nats.errors.Error):
            await self.check()
            await self._client.publish(f"ballotcast.events.{topic}", payload)

    @contextmanager
    def listen(self, *topics: Topic) -> Iterator[asyncio.Event]:
        """Give an event that is set at each announcement on these topics."""
        heard = asyncio.Event()
        for topic in topics:
            self._listeners[topic].add(heard)
        try:
            yield heard
        finally:
            for topic in topics:
                self._listeners[topic].discard(heard)

    async def hear(self, announcement: Msg) -> None:
        for listener in self._listeners.get(announcement.subject.rpartition(".")[2], ()):
            listener.set()


async def woken(event: asyncio.Event, seconds: float) -> None:
    """Wait for the event, or at most so long, and arm it again."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()


@asynccontextmanager
async def open_broker(settings: Settings, *, essential: bool = True) -> AsyncIterator[Broker]:
    """Give a Broker that reconnects for ever. A tls:// URL or BALLOTCAST_NATS_CA_FILE demands TLS.

    Where NATS is `essential`, this waits for it and makes the queues. Otherwise it goes on trying in the background.
    """
    url, client, trouble = settings.secret("nats_url"), Client(), ["no answer"]
    broker, secure = Broker(client, settings.ack_seconds), settings.nats_ca_file or url.startswith("tls://")

    async def note(error: Exception) -> None:
        if (words := str(error) or type(error).__name__) != trouble[-1]:
            trouble[-1] = words
            log.warning("NATS trouble", error=words)

    async def connect() -> None:
        try:
            await client.connect(
                url.split(","),
                tls=ssl.create_default_context(cafile=settings.nats_ca_file) if secure else None,
                error_cb=note,
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.25,  # type: ignore[arg-type]
                ping_interval=10,
            )
            await client.subscribe("ballotcast.events.*", cb=broker.hear)
        except (OSError, ValueError, nats.errors.Error):
            await client.close()
        broker.connecting = False

    connecting = asyncio.create_task(connect())
    try:
        await asyncio.wait([connecting], timeout=settings.startup_seconds if essential else _BRIEF_SECONDS)
        if broker.closed or (essential and broker.connecting):
            raise UnavailableError(
                f"NATS is unavailable ({trouble[-1]}): check the server and BALLOTCAST_NATS_URL"
            )
        for queue in QUEUES if essential else ():
            # This comes before any worker starts, or an autoscaler would find no consumer to measure.
            await patiently(partial(broker.declare, queue), settings.startup_seconds)
            REDELIVERIES.labels(queue), DISCARDED.labels(queue)
        yield broker
    finally:
        connecting.cancel()
        with suppress(nats.errors.Error, OSError):
            await asyncio.wait_for(client.close(), 2)
