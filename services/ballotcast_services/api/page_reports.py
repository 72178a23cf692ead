"""The Reports that pages are made from."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress

from cachetools import LRUCache
from grpc.aio import AioRpcError

from ballotcast.errors import LimitError, UnavailableError
from ballotcast.models.registry import HEADLINE
from ballotcast.v1.report_pb2 import Report
from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.forecast_service import Reading
from ballotcast_services.runtime.memo import Memo

API = Caller(Role.EDITOR, "api")
"""api gathers a standing Run's page for itself, as the desk's work, so that readers cannot hold it up."""
_PATIENCE_SECONDS = 3
"""How long a new page waits for the account of what moved. Open pages must get the figures within ten seconds."""


class PageReports:
    """A key names all that a Report depends on. Reports are shared, so copy one to change it."""

    def __init__(self, reading: Reading, capacity: Capacity) -> None:
        self._reading, self._capacity = reading, capacity
        self._asked_for = Memo[Report](4, drop_abandoned=True)
        self._standing = Memo[Report](8)
        self._deadlines: LRUCache[Hashable, float] = LRUCache(8)

    async def of_any_run(self, run: Run, key: Hashable, caller: Caller) -> Report:
        """Gather the whole Report, as the caller's own costly work."""

        async def gather() -> Report:
            await self._capacity.pace.wait(caller)
            self._capacity.pace.charge(caller)
            return await self._reading.report(run, HEADLINE, caller)

        return await self._asked_for.get(key, gather)

    async def of_standing_run(self, run: Run, key: Hashable) -> Report:
        """Gather the Report that readers get now. Until the slow account of what moved is ready, it has none."""
        left = self._deadlines.setdefault(key, time.monotonic() + _PATIENCE_SECONDS) - time.monotonic()
        with suppress(TimeoutError, LimitError, UnavailableError, AioRpcError):
            async with asyncio.timeout(max(left, 0)):
                return await self._standing.get((key, True), lambda: self._reading.report(run, HEADLINE, API))
        return await self._standing.get(
            (key, False), lambda: self._reading.report(run, HEADLINE, API, explained=False)
        )
