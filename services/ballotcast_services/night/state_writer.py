"""The one writer of a night. Every change goes through its `transaction`, which fails once its lease is lost.

A forecast is reckoned outside any transaction, and stored with the act that needs it. So readers never get a call
beside a forecast that ignores it. Counts are stored at once and reckoned together, so they never queue.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from copy import deepcopy
from uuid import UUID

from ballotcast.election.offices import Office
from ballotcast.errors import UnavailableError
from ballotcast.runs.night.acts.acted import Acted
from ballotcast.runs.night.events import Event, events
from ballotcast.runs.night.reckoner import Reckoning, premises
from ballotcast.runs.night.views import readers_night
from ballotcast.v1.night_pb2 import NightState
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.replies import Answer, Reply
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.database import Connection

Edit = Callable[[NightState], Acted]
"""An act, given all but the state. It may be applied more than once."""

_FENCE = "SELECT true FROM night.leases WHERE term = $1 FOR KEY SHARE"
"""Until the transaction ends, this lock lets the lease be renewed but not taken, since `term` is a key."""


class LeaseLostError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("another replica has just taken the night over: try again")


class Writer:
    """Writes a cycle's night, or its rehearsal, for one term of the lease."""

    def __init__(self, desk: Desk, cycle: int, rehearsal: bool, term: UUID) -> None:
        self._desk, self.cycle, self.rehearsal, self.term = desk, cycle, rehearsal, term
        self._writing, self._reckoning, self._has_news = asyncio.Lock(), asyncio.Lock(), False
        self.freezing = asyncio.Lock()
        """Held while a night is begun or ended, which the forecaster must hear of in the same order."""

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """Open the writer's only transaction, and send its events afterwards."""
        async with self._writing:
            async with self._desk.database.transaction() as connection:
                if not await connection.fetchval(_FENCE, self.term):
                    raise LeaseLostError
                yield connection
            if self._has_news:
                self._has_news = False
                self._desk.outbox.send()

    async def change(self, night: StoredNight, edit: Edit, reply: Reply[Answer]) -> Answer:
        """Do an act. One that needs no reckoning, such as taking the estimate off the air, waits for none."""
        result = await self._commit(night.id, edit, reply)
        if not isinstance(result, NightState):
            return result
        async with self._reckoning:
            result = await self._commit(night.id, edit, reply)
            while isinstance(result, NightState):  # twice only if the AP's proposals change meanwhile
                reckoned = premises(result), await self._desk.reckonings.reckon(night, result)
                result = await self._commit(night.id, edit, reply, reckoned)
            return result

    async def catch_up(self, night_id: int) -> StoredNight:
        """Reckon the counts that are stored by now. Callers that come together share one reckoning."""
        through = (await self._load(night_id)).last_count
        async with self._reckoning:
            night = await self._load(night_id)
            while night.state.counted_through < through:
                reckoned, reckoning = (
                    premises(night.state),
                    await self._desk.reckonings.reckon(night, night.state),
                )
                async with self.transaction() as connection:
                    night = await store.get(connection, night_id, for_update=True)
                    if (
                        premises(night.state) == reckoned
                    ):  # unless an act that was cancelled has committed late
                        reckoning.apply(state := deepcopy(night.state))
                        night = await self.save(connection, night, state)
            return night

    async def _load(self, night_id: int) -> StoredNight:
        async with self._desk.database.transaction() as connection:
            return await store.get(connection, night_id)

    async def _commit(
        self,
        night_id: int,
        edit: Edit,
        reply: Reply[Answer],
        reckoned: tuple[object, Reckoning] | None = None,
    ) -> Answer | NightState:
        """Store an act and answer it. If it needs a reckoning other than the one given, return the state to reckon."""
        async with self.transaction() as connection:
            night = await store.get(connection, night_id, for_update=True)
            if first := await reply.first(connection):
                return first
            acted = edit(night.state)
            state, told = acted.state, reply.asked.told(acted.outcome)
            if told.validate_only:
                return await reply.answer(connection, night, told)
            if premises(state) != premises(night.state):
                if not reckoned or reckoned[0] != premises(state):
                    return state
                reckoned[1].apply(state)
            return await reply.conclude(connection, await self.save(connection, night, state), acted)

    async def save(self, connection: Connection, night: StoredNight, state: NightState) -> StoredNight:
        """Store a night's new state. api and the webhook are told what has changed."""
        if state == night.state:
            return night
        if readers_night(state, 0) != readers_night(night.state, 0):
            state.update_time.GetCurrentTime()
            await self.advance(connection, night)
        for event in events(night.state, state):
            await self.tell(connection, night, event)
        await connection.execute(
            "UPDATE night.nights SET state = $2 WHERE id = $1", night.id, state.SerializeToString()
        )
        return await store.get(connection, night.id)

    async def advance(self, connection: Connection, night: StoredNight) -> None:
        """Give a night its next sequence, since what readers see of it has changed."""
        await connection.execute(
            f"UPDATE night.nights SET sequence = {store.NEXT_SEQUENCE} WHERE id = $1", night.id
        )
        await self.tell(connection, night, Event("night.changed", ""))

    async def tell(self, connection: Connection, night: StoredNight, event: Event) -> None:
        """Add an event. The webhook never hears of a rehearsal, nor of the sample once a real cycle has a Run."""
        quiet = night.state.rehearsal or (night.state.forecast.sample and night.has_real_runs)
        quiet = quiet or Office.PRESIDENT not in self._desk.settings.webhook_offices
        text = f"Election night {night.cycle}: {event.text}" if event.text and not quiet else ""
        await self._desk.outbox.add(
            connection, "nights", event.name, text, f"{night.cycle}/night", cycle=night.cycle, **event.facts
        )
        self._has_news = True
