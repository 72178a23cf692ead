"""Beginning and ending nights and rehearsals."""

from dataclasses import replace

from ballotcast.runs.night import events
from ballotcast.runs.night.acts import freezes
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.rehearsals import Script
from ballotcast.runs.policy.holds import leads
from ballotcast.runs.subject import subject_of
from ballotcast.v1.run_service_pb2 import PUBLICATION_HELD
from ballotcast_services.forecaster import records
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.night import store
from ballotcast_services.night.player import store_script
from ballotcast_services.night.replies import Answer, Reply
from ballotcast_services.night.state_writer import Keeper
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.database import Connection


class Freezes:
    def __init__(self, desk: Desk, keeper: Keeper) -> None:
        self._desk, self._keeper = desk, keeper

    async def begin(
        self, run_id: str, hand: Hand, reply: Reply[Answer], *, rehearsal: bool, script: Script | None = None
    ) -> Answer:
        """Freeze the readers' Run, or start a rehearsal on any Run in place of the cycle's last rehearsal."""
        run, opening = (
            await self._desk.named_run(run_id, ""),
            await self._keeper.opening_state(run_id, rehearsal),
        )
        async with self._desk.deciding(run.cycle) as (connection, _):
            if first := await reply.first(connection):
                return first
            clauses = "AND (cycle, rehearsal) = ($1, $2) FOR NO KEY UPDATE"
            present = next(iter(await store.select(connection, clauses, run.cycle, rehearsal)), None)
            state = present.state if present else None
            if rehearsal:
                acted = freezes.rehearse(state, opening, script, hand)
            else:
                series = await records.series(connection, subject_of(run))
                held = [
                    each
                    for each in series.runs
                    if each.publication == PUBLICATION_HELD and leads(series, each)
                ]
                acted = freezes.freeze(
                    state, opening, series.standing.id if series.standing else "", hand, held
                )
            if present and not acted.outcome.changed:
                return await reply.conclude(connection, present, acted)
            if reply.asked.validate_only:
                return await reply.conclude(connection, StoredNight(0, run.cycle, acted.state), acted)
            if present:
                ended = freezes.thaw(present.state, True, hand)
                await store.close(connection, replace(present, state=ended.state))
                await store.log(connection, present, ended.entries, hand.author)
            night = await store.create(connection, run.cycle, acted.state)
            if script:
                await store_script(connection, night.id, script)
            await self._announce(connection, night, events.FROZEN)
            return await reply.conclude(connection, night, acted)

    async def thaw(self, cycle: int, rehearsal: bool, hand: Hand, reply: Reply[Answer]) -> Answer:
        async with self._desk.database.transaction() as connection:
            cycle = (await store.latest(connection, cycle, rehearsal)).cycle
        async with self._desk.deciding(cycle) as (connection, _):
            if first := await reply.first(connection):
                return first
            night = await store.latest(connection, cycle, rehearsal, for_update=True)
            acted = freezes.thaw(night.state, night.open, hand)
            if acted.outcome.changed and not reply.asked.validate_only:
                await store.close(connection, replace(night, state=acted.state))
                await self._announce(connection, night, events.THAWED)
            return await reply.conclude(connection, night, acted)

    async def _announce(self, connection: Connection, night: StoredNight, event: events.Event) -> None:
        await records.new_edition(connection)
        await self._keeper.tell(connection, night, event)
