"""The desk's corrections: each with who made it and why, and none ever erased."""

import asyncio
from datetime import UTC, datetime

from ballotcast.errors import NotFoundError, Reason
from ballotcast.inputs.holdings import Holdings
from ballotcast.runs.acts.inputs import corrections as acts
from ballotcast.runs.acts.inputs.state import Change
from ballotcast.runs.acts.waiting_notices import renewed_notice
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import embargo_time
from ballotcast.wire.rows import row_details
from ballotcast_services.ingest.store import Decision, Store
from ballotcast_services.ingest.waiting_event import announce_waiting
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.journal import Asked, entry_name, log_act


async def create_correction(store: Store, request: pb.CreateCorrectionRequest, asked: Asked) -> pb.Correction:
    year, sent = request.cycle, request.correction
    if not year and sent.HasField("accept"):
        year = await _year_holding(store, sent.accept)

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Correction]:
        change = await asyncio.to_thread(
            acts.make_correction, await store.inputs(holdings), request, asked.author, now
        )
        return await _decision(store, holdings, change, "correction", year, asked, now, sent.reason)

    return await store.change(year, asked, pb.Correction, decide)


async def _year_holding(store: Store, acceptance: pb.Acceptance) -> int:
    for year in await store.years_with_imports():
        holdings = await store.holdings(year)
        try:
            await asyncio.to_thread(
                row_details, holdings, acceptance.kind, acceptance.row_id, datetime.now(UTC)
            )
        except NotFoundError:
            continue
        return year
    raise NotFoundError(
        f"no cycle has a row {acceptance.row_id!r}",
        reason=Reason.UNKNOWN_ROW,
        field="correction.accept.row_id",
        hint="see `ballotcast rows list --waiting`",
    )


async def undo_correction(store: Store, request: pb.UndoCorrectionRequest, asked: Asked) -> pb.Correction:
    year = await store.database.value("SELECT cycle FROM ingest.corrections WHERE id = $1", request.id)
    if year is None:
        raise acts.no_such_correction(request.id)

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Correction]:
        change = await asyncio.to_thread(
            acts.undo_correction, await store.inputs(holdings), request, asked.author, now
        )
        return await _decision(store, holdings, change, "undo correction", year, asked, now, request.reason)

    return await store.change(year, asked, pb.Correction, decide)


async def _decision(
    store: Store,
    before: Holdings,
    change: Change,
    thing: str,
    year: int,
    asked: Asked,
    now: datetime,
    reason: str,
) -> Decision[pb.Correction]:
    correction, answer = change.correction, pb.Correction()
    assert correction is not None
    answer.CopyFrom(correction)
    answer.outcome.CopyFrom(asked.told(change.outcome))
    notice = await asyncio.to_thread(renewed_notice, before, change.inputs.holdings, now)

    async def write(connection: Connection) -> None:
        if change.outcome.changed:
            answer.id = await save_correction(connection, year, correction)
            await announce_waiting(store, connection, year, notice)
        name = entry_name(thing, answer.id * change.outcome.changed)
        await log_act(connection, name, year, answer.outcome, asked.author, now, reason.strip())

    return Decision(answer, write)


async def save_correction(connection: Connection, year: int, correction: pb.Correction) -> int:
    """Store a new correction or an undone one, and return its id."""
    if not correction.id:
        embargo = correction.embargo
        correction.id = await connection.fetchval(
            "INSERT INTO ingest.corrections (cycle, record, lift_time) VALUES ($1, '', $2) RETURNING id",
            *(year, embargo_time(embargo.until_time) if embargo.HasField("until_time") else None),
        )
    await connection.execute(
        "UPDATE ingest.corrections SET record = $2, undone = $3 WHERE id = $1",
        *(correction.id, correction.SerializeToString(), correction.HasField("undo_time")),
    )
    return correction.id


async def list_corrections(store: Store, year: int) -> list[pb.Correction]:
    async with store.database.transaction() as connection:
        await store.cycle(connection, year)
    return await store.corrections(year)
