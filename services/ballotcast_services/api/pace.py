"""How often costly calls may be made: by one caller in a minute, and by all readers in a second.

Even a stored answer or a refusal takes the event loop's time. How much work may wait is a Lane's limit.
"""

import asyncio
import time
from collections import defaultdict

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from ballotcast.errors import LimitError, Reason
from ballotcast_services.api.access import Caller, Role

_SECONDS_A_CALL, _BYTES_A_SECOND = 0.005, 4e6
"""Copying and sending an answer takes the event loop about a tenth of the time that these allow for it."""
_MOST_WAITING, _LONGEST_WAIT_SECONDS = 200, 30


class _Queue:
    """Lets callers through one at a time, with a rest between them."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._free_time = self._last_rest = 0.0
        self._waiting = 0

    async def wait(self) -> None:
        if self._waiting >= _MOST_WAITING or self._waiting * self._last_rest > _LONGEST_WAIT_SECONDS:
            raise LimitError(
                "too many costly requests are waiting: try again in a few seconds", reason=Reason.BUSY
            )
        self._waiting += 1
        try:
            async with self._turn:
                while (left := self._free_time - time.monotonic()) > 0:  # noqa: ASYNC110
                    await asyncio.sleep(left)
                self._free_time = time.monotonic() + _SECONDS_A_CALL
        finally:
            self._waiting -= 1

    def rest(self, seconds: float) -> None:
        self._free_time, self._last_rest = max(self._free_time, time.monotonic()) + seconds, seconds


class Pace:
    """Each kind of call has a queue of its own, so that a short answer never waits behind long ones."""

    def __init__(self, calls_per_minute: int) -> None:
        self._all, self._kinds = _Queue(), defaultdict[str, _Queue](_Queue)
        self._allowance = RateLimitItemPerMinute(calls_per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def charge(self, caller: Caller) -> None:
        """Count a costly call against the caller's allowance."""
        if not self._limiter.hit(self._allowance, caller.identity):
            message = f"more than {self._allowance.amount} costly calls in a minute: wait, and try again"
            raise LimitError(message, reason=Reason.RATE_LIMITED)

    async def wait(self, caller: Caller, kind: str = "") -> None:
        """Wait for a reader's turn. An editor does not wait."""
        if caller.role == Role.READER:
            await self._kinds[kind].wait()
            await self._all.wait()

    def count(self, kind: str, answer_bytes: int) -> None:
        """Make the next call of this kind wait longer after a long answer."""
        self._kinds[kind].rest(answer_bytes / _BYTES_A_SECOND)
