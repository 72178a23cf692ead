"""Changing a night. Its forecasts are reckoned in a lane, outside any lock, and stored with the act that needs them.

So readers never get a call beside a forecast that ignores it. Counts are stored at once and reckoned together,
however many have come, so they never queue.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

from cachetools import LRUCache

from ballotcast.models.registry import HEADLINE
from ballotcast.runs.night.acts.acted import Acted
from ballotcast.runs.night.events import Event, events
from ballotcast.runs.night.reckoner import Reckoner, Reckoning, premises
from ballotcast.runs.night.views import readers_night
from ballotcast.runs.subject import Subject
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.wire.outlooks import decode_outlook
from ballotcast_services.forecaster import records
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.night import store
from ballotcast_services.night.replies import Answer, Reply
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.memo import Memo
from ballotcast_services.runtime.service import Service

Edit = Callable[[NightState], Acted]
"""An act, given all but the state. It may be applied more than once."""

_RECKONERS: LRUCache[int, Reckoner] = LRUCache(4)
"""By night, in the lane's process."""


def _reckon(
    night_id: int, frozen: tuple[Outlook, Forecast], state: NightState, after: int, new: Sequence[StoredCount]
) -> Reckoning | None:
    """Give None if this process has not got exactly the counts through `after`, as after a restart."""
    if not after:
        _RECKONERS[night_id] = Reckoner(*frozen)
    reckoner = _RECKONERS.get(night_id)
    return reckoner.reckon(state, new) if reckoner and reckoner.counts.through == after else None


class Keeper:
    def __init__(self, service: Service, desk: Desk) -> None:
        self._desk = desk
        self._lane = service.resources.enter_context(closing(Lane("night", niceness=0, job_seconds=60)))
        self.files_lane = service.resources.enter_context(closing(Lane("counts", niceness=0)))
        """Reads files of counts, so that none waits behind the desk's long computations or holds up a call."""
        self._frozen = Memo[tuple[Outlook, Forecast]](4)
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._sent: dict[int, int] = {}
        """By night: the id of the last count that the lane was given."""
        self.counts_added = asyncio.Event()

    async def opening_state(self, run_id: str, rehearsal: bool) -> NightState:
        """Reckon a night that has no calls or counts yet."""
        state = NightState(rehearsal=rehearsal)
        reckoning = await self._lane.run(_reckon, 0, await self.frozen_run(run_id), state, 0, [])
        assert reckoning
        reckoning.apply(state)
        return state

    async def change(self, night: StoredNight, edit: Edit, reply: Reply[Answer]) -> Answer:
        """Do an act. One that needs no reckoning, such as taking the estimate off the air, waits for none."""
        if done := await self._commit(night.id, edit, reply):
            return done
        async with self._turns[night.id]:
            while True:
                async with self._desk.database.transaction() as connection:
                    night = await store.get(connection, night.id)
                    if first := await reply.first(connection):
                        return first
                night = replace(night, state=edit(night.state).state)
                reckoned = premises(night.state), await self._reckoning(night)
                if done := await self._commit(night.id, edit, reply, reckoned):
                    return done

    async def try_out(self, night: StoredNight, state: NightState) -> None:
        """Reckon a state and store nothing, so that a dry run of calls that contradict fails as the act would."""
        async with self._turns[night.id]:
            await self._reckoning(replace(night, state=state))

    async def catch_up(self, night: StoredNight, through: int) -> StoredNight:
        """Reckon until the count with this id is in the night. Callers that come together share one reckoning."""
        while True:
            async with self._turns[night.id]:
                async with self._desk.database.transaction() as connection:
                    night = await store.get(connection, night.id)
                if night.state.counted_through >= through:
                    return night
                if not night.reserved:
                    await self._store_reckoning(night, await self._reckoning(night))
                    continue
            await asyncio.sleep(0.1)

    async def warm_up(self, night: StoredNight) -> None:
        """Have the lane ready for a night, so that the first count after a restart does not wait for it."""
        if night.id not in self._sent:
            async with self._turns[night.id]:
                await self._reckoning(night)

    async def _commit(
        self,
        night_id: int,
        edit: Edit,
        reply: Reply[Answer],
        reckoned: tuple[object, Reckoning] | None = None,
    ) -> Answer | None:
        """Store an act, unless it needs a reckoning other than the one given."""
        async with self._desk.database.transaction() as connection:
            night = await store.get(connection, night_id, for_update=True)
            if first := await reply.first(connection):
                return first
            acted = edit(night.state)
            state, told = acted.state, reply.asked.told(acted.outcome)
            if told.validate_only:
                return await reply.answer(connection, night, told)
            if premises(state) != premises(night.state):
                if not reckoned:
                    return None
                if reckoned[0] != premises(state) or reckoned[1].counted_through < state.counted_through:
                    # Another replica got in first. It must now give way, or a stream of counts could starve an editor.
                    reserving = (
                        "UPDATE forecaster.nights SET reserved_until = now() + interval '5 s' WHERE id = $1"
                    )
                    await connection.execute(reserving, night_id)
                    return None
                reckoned[1].apply(state)
            answer = await reply.conclude(connection, await self.save(connection, night, state), acted)
        self._desk.outbox.send()
        return answer

    async def _store_reckoning(self, reckoned: StoredNight, reckoning: Reckoning) -> None:
        async with self._desk.database.transaction() as connection:
            night = await store.get(connection, reckoned.id, for_update=True)
            state = deepcopy(night.state)
            current = premises(state) == premises(reckoned.state) and not night.reserved
            if current and reckoning.counted_through > state.counted_through:
                reckoning.apply(state)
                await self.save(connection, night, state)
        self._desk.outbox.send()

    async def save(self, connection: Connection, night: StoredNight, state: NightState) -> StoredNight:
        """Store the new state of a night whose row is locked. api and the webhook are told what has changed."""
        if state == night.state:
            return night
        changed = readers_night(state, 0) != readers_night(night.state, 0)
        if changed:
            state.update_time.GetCurrentTime()
            await self._desk.outbox.add(connection, "runs", "night.changed", cycle=night.cycle)
        for event in events(night.state, state):
            await self.tell(connection, night, event)
        await connection.execute(
            f"UPDATE forecaster.nights SET state = $2, sequence = CASE WHEN $3 THEN {store.NEXT_SEQUENCE} ELSE sequence"
            " END, reserved_until = CASE WHEN $4 THEN '-infinity' ELSE reserved_until END WHERE id = $1",
            *(night.id, state.SerializeToString(), changed, premises(state) != premises(night.state)),
        )
        return await store.get(connection, night.id)

    async def tell(self, connection: Connection, night: StoredNight, event: Event) -> None:
        """The webhook never hears of a rehearsal."""
        text = "" if night.state.rehearsal else f"Election night {night.cycle}: {event.text}"
        sample, facts = night.state.forecast.sample, {"cycle": night.cycle, **event.facts}
        await self._desk.tell(
            connection, Subject(night.cycle, sample=sample), event.name, text, f"{night.cycle}/night", **facts
        )

    async def frozen_run(self, run_id: str) -> tuple[Outlook, Forecast]:
        async def fetch() -> tuple[Outlook, Forecast]:
            forecast = await self._desk.forecast(await self._desk.run(run_id), HEADLINE)
            async with self._desk.database.transaction() as connection:
                outlook = await records.outlook(connection, run_id=run_id, model=HEADLINE)
            return decode_outlook(outlook), forecast

        return await self._frozen.get(run_id, fetch)

    async def _reckoning(self, night: StoredNight) -> Reckoning:
        frozen, after = await self.frozen_run(night.state.forecast.run_id), self._sent.get(night.id, 0)
        while True:
            async with self._desk.database.transaction() as connection:
                rows = await store.count_rows(connection, night.id, after)
            new = await asyncio.to_thread(store.stored_counts, rows)
            self._sent[night.id] = new[-1].id if new else after
            if reckoning := await self._lane.run(_reckon, night.id, frozen, night.state, after, new):
                return reckoning
            after = 0
