"""Cycles, candidates and conventions as data. Every definition is kept, with its author."""

from datetime import UTC, datetime

import msgspec

from ballotcast.election.calendar import campaign_day
from ballotcast.errors import NotFoundError, StateError
from ballotcast.v1.input_service_pb2 import CycleDefinition
from ballotcast.wire.cycles import CycleEdit, encode_cycle
from ballotcast_services.ingest.entries import cycle_entry, write_log
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.requests import Asked


async def get_cycle(store: Store, year: int) -> CycleDefinition:
    async with store.database.transaction() as connection:
        return encode_cycle(await store.cycle(connection, year))


async def change_cycle(store: Store, edit: CycleEdit, etag: str, act: Asked) -> CycleDefinition:
    async with store.database.transaction(lock=f"inputs {edit.year}") as connection:
        if first := await act.first_answer(connection, CycleDefinition):
            return first
        try:
            before = await store.cycle(connection, edit.year)
        except NotFoundError:
            if not edit.definition:
                raise
            before = None
        now = datetime.now(UTC)
        cycle, summary = edit.apply(before, campaign_day(now))
        if before and etag and cycle != before and etag != encode_cycle(before).etag:
            author = await connection.fetchval(
                "SELECT author FROM ingest.cycles WHERE cycle = $1 ORDER BY id DESC LIMIT 1", edit.year
            )
            raise StateError(
                f"{author or 'someone'} has changed the {edit.year} cycle since you saw it: look again"
            )
        if cycle != before or edit.definition:
            number = await connection.fetchval(
                "INSERT INTO ingest.cycles (cycle, definition, author) VALUES ($1, $2, $3) RETURNING id",
                *(cycle.year, msgspec.json.encode(cycle).decode(), act.author),
            )
            await write_log(
                connection, cycle_entry(number, cycle.year, edit.action, summary, act.author, now)
            )
            await store.outbox.add(connection, "inputs", "inputs.changed", cycle=cycle.year)
        answer = encode_cycle(cycle)
        await act.remember(connection, answer)
    store.outbox.send()
    return answer
