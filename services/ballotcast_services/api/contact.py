"""Whether api is in touch with the forecaster, and so how long a reader may be kept waiting."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ballotcast.errors import UnavailableError
from ballotcast_services.runtime.rpc import QUICK_SECONDS

_OUTAGE_SECONDS = 1


class Contact:
    """api asks for the catalogue every two seconds, so it knows of an outage sooner than a reader's call would."""

    def __init__(self) -> None:
        self._lost = False
        self._waits: set[asyncio.Timeout] = set()

    @property
    def lookup_seconds(self) -> float:
        """The deadline of a call that only looks something up."""
        return _OUTAGE_SECONDS if self._lost else QUICK_SECONDS

    def regain(self) -> None:
        self._lost = False

    def lose(self) -> None:
        self._lost = True
        while self._waits:
            if not (wait := self._waits.pop()).expired():
                wait.reschedule(0)

    @asynccontextmanager
    async def while_it_lasts(self) -> AsyncIterator[None]:
        """Let a long computation of the forecaster's take its time, unless contact is lost."""
        try:
            async with asyncio.timeout(_OUTAGE_SECONDS if self._lost else None) as wait:
                self._waits.add(wait)
                try:
                    yield
                finally:
                    self._waits.discard(wait)
        except TimeoutError:
            raise UnavailableError("the forecaster or its database does not answer: try again") from None
