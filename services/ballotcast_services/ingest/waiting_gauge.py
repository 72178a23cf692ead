"""The gauge of the rows that wait for an editor."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from prometheus_client import Gauge

from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLL_KINDS
from ballotcast.inputs.row_lists import held_back, held_for_names
from ballotcast_services.ingest.store import Store

WAITING = Gauge(
    "ballotcast_waiting_rows", "Polls that wait for an editor, for their figures or for a name", ["cycle"]
)

_RECENT_CYCLES = """
    SELECT DISTINCT cycle FROM ingest.imports WHERE rows IS NOT NULL AND create_time > now() - interval '1 year'
"""
"""A cycle that the desk has left is not loaded for the gauge's sake."""


def _count_waiting(holdings: Holdings) -> int:
    total = 0
    for kind in POLL_KINDS:
        suspect, named = held_back(kind, holdings, datetime.now(UTC)), held_for_names(kind, holdings)
        total += len(
            {*suspect["serial"][suspect["waiting"] != ""], *named["serial"][named["left_out"] == ""]}
        )
    return total


@dataclass(frozen=True)
class WaitingGauge:
    store: Store

    async def measure_waiting(self) -> None:
        for (year,) in await self.store.database.fetch(_RECENT_CYCLES):
            WAITING.labels(year).set(await asyncio.to_thread(_count_waiting, await self.store.holdings(year)))
