"""What the night's lane is sent. The lane and the database are stand-ins."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import AsyncMock

from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast_services.night import store
from ballotcast_services.night.reckonings import Reckonings


async def test_a_dry_run_beside_a_reckoning_sends_no_count_twice(monkeypatch):
    stored, sent = [StoredCount(id=1), StoredCount(id=2)], []

    async def run(_, night_id, frozen, state, after, new):
        sent.extend(each.id for each in new)
        return "a reckoning"

    async def count_rows(connection, night_id, after):
        return stored[after:]

    monkeypatch.setattr(store, "count_rows", count_rows)
    monkeypatch.setattr(store, "stored_counts", list)
    reckonings = Reckonings(SimpleNamespace(transaction=nullcontext), SimpleNamespace(run=run))
    reckonings.frozen_run = AsyncMock()
    night = store.StoredNight(1, 2020, NightState())
    await asyncio.gather(*(reckonings.reckon(night, night.state) for _ in range(2)))
    assert sent == [1, 2]
