"""The bounded capacity for readers' costly work. The desk's work and plain reads never wait for it."""

import asyncio
import pickle
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.pace import Pace
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.memo import Memo

T = TypeVar("T")

_KEPT_BYTES = 64 * 2**20


def _answers() -> Memo[Any]:
    return Memo(_KEPT_BYTES, weigh=lambda answer: len(pickle.dumps(answer)), drop_abandoned=True)


class Capacity:
    def __init__(self, calls_per_minute: int) -> None:
        self.pace = Pace(calls_per_minute)
        self._costly, self._pages = Lane("costly"), Lane("pages")
        self._for_readers, self._for_desk = _answers(), _answers()

    async def compute(
        self,
        caller: Caller,
        key: Hashable,
        function: Callable[..., T],
        *arguments: object,
        page: bool = False,
    ) -> T:
        """Give the function's result, computing it only if no result with this key is stored or on its way.

        The key must name everything that the result depends on. Results are shared, so copy one to change it.
        A reader's work runs in a lane, and an editor's in a thread. With `page`, it takes the lane that is kept
        for the files without which a page cannot be read, so that they never wait behind scenarios or pictures.
        """
        lane = self._pages if page else self._costly
        answer: Any
        if caller.role > Role.READER:
            answer = await self._for_desk.get(key, lambda: asyncio.to_thread(function, *arguments))
        elif (answer := self._for_desk.peek(key)) is None:
            answer = await self._for_readers.get(
                key, lambda: lane.run(function, *arguments, asker=caller.identity)
            )
        return cast(T, answer)

    def close(self) -> None:
        self._costly.close()
        self._pages.close()
