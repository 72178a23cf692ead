"""The desk's corrections: each with who made it and why, and none ever erased."""

import asyncio
from datetime import datetime

from ballotcast.errors import NotFoundError, StateError
from ballotcast.inputs.holdings import Holdings
from ballotcast.runs.acts.outcome import required_reason
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import embargo_time
from ballotcast.wire.targets import repeated_correction, settled_correction
from ballotcast_services.ingest.entries import correction_entries, write_log
from ballotcast_services.ingest.store import Decision, Store
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.requests import Asked


async def create_correction(store: Store, request: pb.CreateCorrectionRequest, act: Asked) -> pb.Correction:
    required_reason(request.correction.reason)

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Correction]:
        correction = await asyncio.to_thread(
            settled_correction, request.correction, request.etag, holdings, now
        )
        correction.author = act.author
        answer = repeated_correction(correction, await list_corrections(store, request.cycle)) or correction
        return Decision(answer, lambda connection: write(connection, answer))

    async def write(connection: Connection, correction: pb.Correction) -> None:
        if not correction.id:
            embargo = correction.embargo
            correction.id = await connection.fetchval(
                "INSERT INTO ingest.corrections (cycle, record, lift_time) VALUES ($1, '', $2) RETURNING id",
                *(
                    request.cycle,
                    embargo_time(embargo.until_time) if embargo.HasField("until_time") else None,
                ),
            )
            await _save(connection, request.cycle, correction)

    return await store.change(request.cycle, act, pb.Correction, decide)


async def undo_correction(store: Store, request: pb.UndoCorrectionRequest, act: Asked) -> pb.Correction:
    year = await store.database.value("SELECT cycle FROM ingest.corrections WHERE id = $1", request.id)
    if year is None:
        raise NotFoundError(f"there is no correction {request.id}: see `ballotcast corrections list`")

    async def decide(_: Holdings, now: datetime) -> Decision[pb.Correction]:
        record = await store.database.value("SELECT record FROM ingest.corrections WHERE id = $1", request.id)
        correction = pb.Correction.FromString(record)
        if correction.HasField("undo_time"):
            raise StateError(f"correction {request.id} was already undone by {correction.undo_author}")
        correction.undo_reason, correction.undo_author = required_reason(request.reason), act.author
        correction.undo_time.FromDatetime(now)
        answer = correction
        return Decision(answer, lambda connection: write(connection, answer))

    async def write(connection: Connection, correction: pb.Correction) -> None:
        await _save(connection, year, correction)

    return await store.change(year, act, pb.Correction, decide)


async def list_corrections(store: Store, year: int) -> list[pb.Correction]:
    async with store.database.transaction() as connection:
        await store.cycle(connection, year)
        rows = await connection.fetch(
            "SELECT record FROM ingest.corrections WHERE cycle = $1 ORDER BY id", year
        )
    return [pb.Correction.FromString(row["record"]) for row in rows]


async def _save(connection: Connection, year: int, correction: pb.Correction) -> None:
    await connection.execute(
        "UPDATE ingest.corrections SET record = $2, undone = $3 WHERE id = $1",
        *(correction.id, correction.SerializeToString(), correction.HasField("undo_time")),
    )
    await write_log(connection, *correction_entries(year, correction))
