"""Beginning and ending nights and rehearsals.

The forecaster must hold later Runs for as long as a night is open. So it is told of a freeze before the night is
stored, and of a thaw afterwards, again and again until it has heard.
"""

from contextlib import suppress
from dataclasses import replace

from grpc import aio

from ballotcast.errors import UnavailableError
from ballotcast.runs.night import events
from ballotcast.runs.night.acts import freezes
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.v1.internal_pb2 import SetFreezeRequest, SetFreezeResponse
from ballotcast.v1.night_pb2 import Rehearsal
from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.player import store_script, write_script
from ballotcast_services.night.replies import Answer, Reply
from ballotcast_services.night.state_writer import Writer
from ballotcast_services.night.store import StoredNight

_NO_NIGHT = "NOT EXISTS (SELECT FROM night.nights WHERE open AND NOT rehearsal AND cycle = leases.cycle)"
_NEXT_VERSION = "UPDATE night.leases SET freeze_version = freeze_version + 1"


class Freezes:
    def __init__(self, desk: Desk, leases: Leases) -> None:
        self._desk, self._leases = desk, leases

    async def begin(
        self, run_id: str, hand: Hand, reply: Reply[Answer], *, rehearsal: bool, play: Rehearsal | None = None
    ) -> Answer:
        """Freeze the readers' Run, or start a rehearsal on any Run in place of the cycle's last rehearsal."""
        async with self._desk.database.transaction() as connection:
            if first := await reply.first(connection):
                return first
        run = await self._desk.forecaster.finished_run(run_id)
        writer = self._leases.writer(run.cycle, rehearsal)
        try:
            return await self._begin(writer, run, hand, reply, play)
        finally:  # a freeze that was refused may have reached the forecaster
            await self._try_release(writer)

    async def _begin(
        self, writer: Writer, run: Run, hand: Hand, reply: Reply[Answer], play: Rehearsal | None
    ) -> Answer:
        desk, dry_run = self._desk, reply.asked.validate_only
        frozen = await desk.forecaster.figures(run)
        opening = await desk.reckonings.opening_state(frozen, writer.rehearsal)
        script = None
        if play is not None:
            script = await desk.scripts_lane.run(write_script, frozen, play.speed, desk.settings.archive)
        async with writer.freezing:
            standing = await self._hold_later_runs(writer, run, dry_run)
            catalogue = await desk.forecaster.catalogue()
            async with writer.transaction() as connection:
                if first := await reply.first(connection):
                    return first
                clauses = "AND (cycle, rehearsal) = ($1, $2) FOR NO KEY UPDATE"
                present = next(
                    iter(await store.select(connection, clauses, run.cycle, writer.rehearsal)), None
                )
                state = present.state if present else None
                if writer.rehearsal:
                    acted = freezes.rehearse(state, opening, script, hand)
                else:
                    acted = freezes.freeze(state, opening, standing.readers_run_id, hand, standing.held)
                if present and not acted.outcome.changed:
                    return await reply.conclude(connection, present, acted)
                if dry_run:
                    return await reply.conclude(connection, StoredNight(0, run.cycle, acted.state), acted)
                if present:
                    ended = freezes.thaw(present.state, True, hand)
                    await store.close(connection, replace(present, state=ended.state))
                    await store.log(connection, present, ended.entries, hand.author)
                night = await store.create(connection, run, acted.state, frozen, catalogue)
                if script:
                    await store_script(connection, night.id, script)
                await writer.tell(connection, night, events.FROZEN)
                return await reply.conclude(connection, night, acted)

    async def _hold_later_runs(self, writer: Writer, run: Run, dry_run: bool) -> SetFreezeResponse:
        """Ask the forecaster to freeze on a Run. A rehearsal, or a cycle that has a night, needs nothing of it."""
        async with writer.transaction() as connection:
            version = await connection.fetchval(
                f"{_NEXT_VERSION}, holds_runs = holds_runs OR NOT $2"
                f" WHERE term = $1 AND NOT rehearsal AND {_NO_NIGHT} RETURNING freeze_version",
                *(writer.term, dry_run),
            )
        if not version:
            return SetFreezeResponse()
        request = SetFreezeRequest(cycle=run.cycle, run_id=run.id, version=version, validate_only=dry_run)
        return await self._desk.forecaster.set_freeze(request)

    async def thaw(self, cycle: int, rehearsal: bool, hand: Hand, reply: Reply[Answer]) -> Answer:
        async with self._desk.database.transaction() as connection:
            writer = self._leases.writer((await store.latest(connection, cycle, rehearsal)).cycle, rehearsal)
        async with writer.freezing, writer.transaction() as connection:
            if first := await reply.first(connection):
                return first
            night = await store.latest(connection, writer.cycle, rehearsal, for_update=True)
            acted = freezes.thaw(night.state, night.open, hand)
            if acted.outcome.changed and not reply.asked.validate_only:
                await store.close(connection, replace(night, state=acted.state))
                await writer.tell(connection, night, events.THAWED)
            answer = await reply.conclude(connection, night, acted)
        await self._try_release(writer)
        return answer

    async def release_runs(self) -> None:
        """Tell the forecaster of each thaw that it has not yet heard of."""
        for writer in list(self._leases.writers.values()):
            if not (writer.rehearsal or writer.freezing.locked()):
                await self._release(writer)

    async def _try_release(self, writer: Writer) -> None:
        with suppress(aio.AioRpcError, UnavailableError):  # `release_runs` tries again
            await self._release(writer)

    async def _release(self, writer: Writer) -> None:
        async with writer.freezing:
            async with writer.transaction() as connection:
                version = await connection.fetchval(
                    f"{_NEXT_VERSION} WHERE term = $1 AND holds_runs AND {_NO_NIGHT} RETURNING freeze_version",
                    writer.term,
                )
            if version:
                await self._desk.forecaster.set_freeze(SetFreezeRequest(cycle=writer.cycle, version=version))
                async with writer.transaction() as connection:
                    await connection.execute(
                        "UPDATE night.leases SET holds_runs = false WHERE term = $1", writer.term
                    )
