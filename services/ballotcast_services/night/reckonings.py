"""Reckoning a night's forecasts in a lane, whose process remembers the counts that it has screened."""

import asyncio
from collections.abc import Sequence
from functools import partial

from cachetools import LRUCache

from ballotcast.runs.night.reckoner import Reckoner, Reckoning
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.wire.outlooks import decode_outlook
from ballotcast_services.night import store
from ballotcast_services.night.store import FrozenRun, StoredNight
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.memo import Memo

_RECKONERS: LRUCache[int, Reckoner] = LRUCache(4)
"""By night, in the lane's process."""


def _reckon(
    night_id: int, frozen: FrozenRun, state: NightState, after: int, new: Sequence[StoredCount]
) -> Reckoning | None:
    """Give None if this process has not got exactly the counts through `after`, as after a restart."""
    if not after:
        _RECKONERS[night_id] = Reckoner(decode_outlook(frozen.outlook), frozen.forecast)
    reckoner = _RECKONERS.get(night_id)
    return reckoner.reckon(state, new) if reckoner and reckoner.counts.through == after else None


class Reckonings:
    def __init__(self, database: Database, lane: Lane) -> None:
        self._database, self._lane = database, lane
        self._frozen = Memo[FrozenRun](4)
        self._sent: dict[int, int] = {}
        """By night: the id of the last count that the lane was given."""
        self._turn = asyncio.Lock()
        """Two reckonings that sent the same counts would make the lane screen the whole night again."""

    async def frozen_run(self, night: StoredNight) -> FrozenRun:
        return await self._frozen.get(night.id, partial(store.frozen_run, self._database, night.id))

    async def opening_state(self, frozen: FrozenRun, rehearsal: bool) -> NightState:
        """Reckon a night that has no calls or counts yet."""
        state = NightState(rehearsal=rehearsal)
        reckoning = await self._lane.run(_reckon, 0, frozen, state, 0, [])
        assert reckoning
        reckoning.apply(state)
        return state

    async def reckon(self, night: StoredNight, state: NightState) -> Reckoning:
        """Reckon a state of this night with all the counts that are stored. Calls that contradict raise."""
        frozen = await self.frozen_run(night)
        async with self._turn:
            after = self._sent.get(night.id, 0)
            while True:
                async with self._database.transaction() as connection:
                    rows = await store.count_rows(connection, night.id, after)
                new = await asyncio.to_thread(store.stored_counts, rows)
                self._sent[night.id] = new[-1].id if new else after
                if reckoning := await self._lane.run(_reckon, night.id, frozen, state, after, new):
                    return reckoning
                after = 0

    async def warm_up(self, night: StoredNight) -> None:
        """Have the lane ready for a night, so that the first count after a restart or a takeover does not wait."""
        if night.id not in self._sent:
            await self.reckon(night, night.state)
