"""Listing and undoing imports. No record is ever erased."""

import asyncio
from datetime import datetime
from typing import Any

from ballotcast.errors import NotFoundError
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import kind_named
from ballotcast.runs.acts.inputs import imports as acts
from ballotcast.runs.acts.waiting_notices import renewed_notice
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.ingest.store import Decision, Store
from ballotcast_services.ingest.waiting_event import announce_waiting
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.journal import Asked, entry_name, log_act
from ballotcast_services.runtime.page_tokens import page_of

WORTH_LISTING = "(rows IS NOT NULL OR NOT from_feed)"
"""Every import but a feed's fetch that brought nothing."""


def stored_import(row: Any) -> pb.Import:
    report = pb.Import.FromString(row["report"])
    report.id = row["id"]
    return report


async def list_imports(store: Store, request: pb.ListImportsRequest) -> pb.ListImportsResponse:
    before, size = page_of(request, 50, 500)
    async with store.database.transaction() as connection:
        await store.cycle(connection, request.cycle)
        rows = await connection.fetch(
            f"SELECT id, report FROM ingest.imports WHERE cycle = $1 AND $2 IN ('', kind) AND {WORTH_LISTING}"
            " AND (id < $3 OR $3 = 0) ORDER BY id DESC LIMIT $4",
            *(request.cycle, request.kind and kind_named(request.kind).name, before, size + 1),
        )
    return pb.ListImportsResponse(
        imports=map(stored_import, rows[:size]),
        next_page_token=str(rows[size - 1]["id"]) if rows[size:] else "",
    )


async def undo_import(store: Store, request: pb.UndoImportRequest, asked: Asked) -> pb.Import:
    year = await store.database.value("SELECT cycle FROM ingest.imports WHERE id = $1", request.id)
    if year is None:
        raise NotFoundError(
            f"there is no import {request.id}", field="id", hint="see `ballotcast imports list`"
        )

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Import]:
        inputs, made = await store.inputs(holdings), await _stored(store, holdings, request.id)
        change, report = await asyncio.to_thread(acts.undo_import, inputs, made, request, asked.author, now)
        record = report.SerializeToString()
        report.outcome.CopyFrom(asked.told(change.outcome))
        notice = await asyncio.to_thread(renewed_notice, holdings, change.inputs.holdings, now)

        async def write(connection: Connection) -> None:
            if change.outcome.changed:
                await connection.execute(
                    "UPDATE ingest.imports SET report = $2, undone = true WHERE id = $1", report.id, record
                )
                await announce_waiting(store, connection, year, notice)
            name = entry_name("undo import", report.id * change.outcome.changed)
            await log_act(connection, name, year, report.outcome, asked.author, now, request.reason.strip())

        return Decision(report, write)

    return await store.change(year, asked, pb.Import, decide)


async def _stored(store: Store, holdings: Holdings, number: int) -> acts.StoredImport:
    [row] = await store.database.fetch(
        "SELECT id, report, from_feed, rows IS NOT NULL AS stored FROM ingest.imports WHERE id = $1",
        number,
    )
    report, feed_is_on = stored_import(row), None
    if row["from_feed"]:
        query = "SELECT enabled FROM ingest.feeds WHERE name = $1 AND cycle = $2"
        feed_is_on = await store.database.value(query, report.source, report.cycle)
    repeats = await store.repeats(report.cycle, {*holdings.ledger.undone, number})
    return acts.StoredImport(report, row["stored"], repeats, feed_is_on)
