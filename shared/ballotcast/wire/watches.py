"""What a client's watch yields, and what it remembers so as to go on after a broken connection."""

import asyncio
import copy
import logging
import math
import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ballotcast.errors import BallotcastError, LimitError, NotFoundError, UnavailableError
from ballotcast.v1.forecast_pb2 import Forecast, Notice
from ballotcast.v1.forecast_service_pb2 import (
    Call,
    GetNightRequest,
    Night,
    PublishedChange,
    WatchChangesRequest,
)
from ballotcast.v1.tracker_pb2 import Tracker, TrackerHeading
from ballotcast.v1.tracker_service_pb2 import WatchTrackerRequest
from ballotcast.wire.retries import pauses

T = TypeVar("T", covariant=True)
OnOutage = Callable[[BallotcastError], object]


@dataclass(frozen=True)
class ForecastChange:
    forecast: Forecast | None
    """What to show after this change. None means that nothing stands, so take yours down."""
    withdrawn: Notice | None
    """The Run and the desk's note, if the change is a withdrawal."""
    cursor: str
    """Pass it to a later `watch` as `after`, to go on from here."""
    history_as_of: str = ""
    """The earlier day whose forecast was published, if that is the change."""


@dataclass(frozen=True)
class NightChange:
    night: Night | None
    """The night as it stands. None means that the desk has ended it, so take yours down."""
    called: tuple[Call, ...]
    retracted: tuple[Call, ...]
    """Calls that the last change showed, and that no longer stand."""


class Watch(Protocol[T]):
    def request(self) -> Any:
        """Give the request that opens the stream where it left off."""

    def heard(self, message: Any) -> Iterator[T]:
        """Give the changes that a message of the stream brings."""

    def ended(self, error: NotFoundError) -> Iterator[T]:
        """Give the changes that the stream's ending with NOT_FOUND brings, or raise it."""


class ForecastWatch:
    def __init__(self, request: WatchChangesRequest) -> None:
        self._request = request

    def request(self) -> WatchChangesRequest:
        return self._request

    def heard(self, message: PublishedChange) -> Iterator[ForecastChange]:
        first, self._request.after = not self._request.after, message.cursor
        forecast = message.forecast if message.HasField("forecast") else None
        withdrawn = message.withdrawn if message.HasField("withdrawn") else None
        if forecast or withdrawn or not first:
            yield ForecastChange(forecast, withdrawn, message.cursor, message.history_as_of)

    def ended(self, error: NotFoundError) -> Iterator[ForecastChange]:
        raise error


def _is_older(night: Night, than: Night) -> bool:
    """A replica can lag. After a restore the sequence goes back too, but the time goes on."""
    return night.sequence < than.sequence and night.update_time.ToDatetime() <= than.update_time.ToDatetime()


class NightWatch:
    def __init__(self, cycle: int) -> None:
        self._cycle = cycle
        self._last: Night | None = None

    def request(self) -> GetNightRequest:
        return GetNightRequest(cycle=self._cycle, resume=self._last is not None)

    def heard(self, message: Night | None) -> Iterator[NightChange]:
        if message and self._last and _is_older(message, self._last):
            return
        ageless = copy.deepcopy(message)
        if ageless:
            ageless.forecast.ClearField("age_seconds")
        if ageless != self._last:
            before, now = (list(each.calls) if each else [] for each in (self._last, message))
            self._last = ageless
            called = tuple(call for call in now if call not in before)
            yield NightChange(message, called, tuple(call for call in before if call not in now))

    def ended(self, error: NotFoundError) -> Iterator[NightChange]:
        if self._last is None:
            raise error
        return self.heard(None)


class TrackerWatch:
    """Each message holds the whole series, so a resumed stream need only skip what was already seen."""

    def __init__(self, request: WatchTrackerRequest) -> None:
        self._request = request
        self._last: TrackerHeading | None = None

    def request(self) -> WatchTrackerRequest:
        return self._request

    def heard(self, message: Tracker) -> Iterator[Tracker]:
        if message.heading != self._last:
            self._last = copy.deepcopy(message.heading)
            yield message

    def ended(self, error: NotFoundError) -> Iterator[Tracker]:
        raise error


def log_outage(error: BallotcastError) -> None:
    logging.getLogger("ballotcast.client").warning("the watch is interrupted, and will resume: %s", error)


def watching(
    watch: Watch[T], stream: Callable[[Any], Iterator[Any]], on_outage: OnOutage, closed: threading.Event
) -> Iterator[T]:
    """Yield the watch's changes, opening its stream again whenever it breaks, until the client is closed."""
    waits = pauses(math.inf)
    while not closed.is_set():
        try:
            for message in stream(watch.request()):
                waits = pauses(math.inf)
                yield from watch.heard(message)
        except NotFoundError as error:
            yield from watch.ended(error)
        except (UnavailableError, LimitError) as error:
            if not closed.is_set():
                on_outage(error)
        except ValueError:  # gRPC's refusal of a call on a channel that another thread has just closed
            if not closed.is_set():
                raise
        closed.wait(next(waits))


async def watching_async(
    watch: Watch[T], stream: Callable[[Any], AsyncIterable[Any]], on_outage: OnOutage, closed: asyncio.Event
) -> AsyncIterator[T]:
    """Do the same as `watching`, on an event loop."""
    waits = pauses(math.inf)
    while not closed.is_set():
        try:
            async for message in stream(watch.request()):
                waits = pauses(math.inf)
                for change in watch.heard(message):
                    yield change
        except NotFoundError as error:
            for change in watch.ended(error):
                yield change
        except (UnavailableError, LimitError) as error:
            on_outage(error)
        except asyncio.CancelledError:  # which is how grpc.aio ends the calls of a closed channel
            task = asyncio.current_task()
            if not closed.is_set() or (task and task.cancelling()):
                raise
        await asyncio.sleep(0 if closed.is_set() else next(waits))
