"""Listing and undoing imports. No record is ever erased."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Any

from ballotcast.errors import NotFoundError, StateError
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import kind_named
from ballotcast.inputs.undoing import check_undoing
from ballotcast.runs.acts.outcome import required_reason
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.ingest.entries import import_entries, write_log
from ballotcast_services.ingest.store import Decision, Store
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.paging import page_of
from ballotcast_services.runtime.requests import Asked

WORTH_LISTING = "(rows IS NOT NULL OR request_hash <> '')"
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


async def undo_import(store: Store, request: pb.UndoImportRequest, act: Asked) -> pb.Import:
    query = (
        "SELECT id, cycle, report, request_hash, rows IS NOT NULL AS stored FROM ingest.imports WHERE id = $1"
    )
    found = await store.database.fetch(query, request.id)
    if not found:
        raise NotFoundError(f"there is no import {request.id}: see `ballotcast imports list`")
    if not found[0]["stored"]:
        raise StateError(f"import {request.id} changed nothing, so there is nothing to undo")
    year, reason = found[0]["cycle"], required_reason(request.reason)

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Import]:
        report = stored_import((await store.database.fetch(query, request.id))[0])
        if request.id in holdings.ledger.undone:
            raise StateError(f"import {request.id} was already undone by {report.undo_author}")
        ledger = await store.with_undone(year, holdings.ledger, {*holdings.ledger.undone, request.id})
        if kept := await asyncio.to_thread(
            check_undoing, holdings, replace(holdings, ledger=ledger), request.id, now
        ):
            report.undo_notes.append(f"{kept:,} of its rows stay, because a later import held them too")
        if not found[0]["request_hash"]:
            report.undo_notes.append(
                "the feed will bring its rows again: retract them, or turn it off, to keep them out"
            )
        report.undo_reason, report.undo_author = reason, act.author
        report.undo_time.FromDatetime(now)
        answer = report
        return Decision(answer, lambda connection: write(connection, answer))

    async def write(connection: Connection, report: pb.Import) -> None:
        await connection.execute(
            "UPDATE ingest.imports SET report = $2, undone = true WHERE id = $1",
            report.id,
            report.SerializeToString(),
        )
        await write_log(connection, *import_entries(report))

    return await store.change(year, act, pb.Import, decide)
