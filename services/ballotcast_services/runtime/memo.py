"""A cache for values that never change, fetched once however many ask at the same time."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from ballotcast_services.runtime.failures import ordinary_failures

T = TypeVar("T")
_FETCH_SECONDS = 300


@dataclass
class _Fetch(Generic[T]):
    task: asyncio.Task[T]
    callers: int = 0


async def _fetched(fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """A fetch that hung would be shared by every later caller, so it has a limit of its own."""
    with ordinary_failures():
        async with asyncio.timeout(_FETCH_SECONDS):
            return await fetch()


class Memo(Generic[T]):
    def __init__(
        self, size: int, *, weigh: Callable[[T], int] | None = None, drop_abandoned: bool = False
    ) -> None:
        """Keep `size` values or, with `weigh`, values whose weights add up to `size`.

        With `drop_abandoned`, a fetch is cancelled when the last caller that waits for it is cancelled.
        """
        self._values: LRUCache[Hashable, T] = LRUCache(size, weigh)
        self._fetches: dict[Hashable, _Fetch[T]] = {}
        self._drop_abandoned = drop_abandoned

    def peek(self, key: Hashable) -> T | None:
        """Give the value only if it is here already."""
        return self._values.get(key)

    async def get(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A failure is not remembered, and one caller's cancellation does not fail the others."""
        if key in self._values:
            return self._values[key]
        shared = self._fetches.get(key)
        if shared is None or shared.task.cancelling():
            shared = self._fetches[key] = _Fetch(asyncio.create_task(_fetched(fetch)))
            shared.task.add_done_callback(partial(self._keep, key, shared))
        shared.callers += 1
        try:
            return await asyncio.shield(shared.task)
        finally:
            shared.callers -= 1
            if self._drop_abandoned and not shared.callers:
                shared.task.cancel()

    def _keep(self, key: Hashable, shared: _Fetch[T], task: asyncio.Task[T]) -> None:
        if self._fetches.get(key) is shared:
            del self._fetches[key]
        if not task.cancelled() and task.exception() is None:
            with suppress(ValueError):  # the value is heavier than the whole cache
                self._values[key] = task.result()
