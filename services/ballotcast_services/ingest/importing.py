"""Checking and storing what a reader made of a file, a feed or typed polls."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pandas as pd
from prometheus_client import Counter

from ballotcast.election.cycles import PARTIES, Cycle, Party
from ballotcast.errors import StateError
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, Kind
from ballotcast.inputs.ledger import repeats_of
from ballotcast.sources.importing import ImportPlan, plan_import
from ballotcast.sources.reading import Reading
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.imports import encode_check, encode_import, faults_in, plan_etag
from ballotcast.wire.tables import encode_table
from ballotcast_services.ingest.entries import import_entries, write_log
from ballotcast_services.ingest.store import Decision, Store
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.requests import Asked

ROWS = Counter("ballotcast_input_rows", "Rows met in imports", ["kind", "outcome"])
OUTCOMES = ("new", "changed", "rejected")
for _kind in KINDS:
    for _outcome in OUTCOMES:
        ROWS.labels(_kind, _outcome)


@dataclass(frozen=True)
class Delivery:
    """Something to import, and where it came from."""

    year: int
    kind: Kind
    read: Callable[[Cycle], Reading]
    source: str
    act: Asked
    embargo: datetime | None = None
    etag: str = ""
    rejected_before: int = 0
    """How many lines the feed's last fetch had rejected. They come again, and should raise no new alert."""


@dataclass(frozen=True)
class _Record:
    """A row of ingest.imports. The tables are None where there is nothing to store."""

    report: pb.Import
    open_until: dict[Party, date]
    embargoes: list[datetime]
    rows: bytes | None = None
    primaries: bytes | None = None
    repeated: bytes | None = None


def _plan(
    delivery: Delivery, reading: Reading, holdings: Holdings, now: datetime
) -> tuple[ImportPlan, pb.Import]:
    plan = plan_import(delivery.kind, reading, holdings, now, delivery.embargo)
    return plan, encode_import(plan, delivery.year, delivery.source, delivery.act.author, now)


def _record(delivery: Delivery, reading: Reading, holdings: Holdings, now: datetime) -> _Record:
    plan, report = _plan(delivery, reading, holdings, now)
    if not any(len(part.changes.rows) for part in plan.parts):
        return _Record(report, plan.open_until, [])
    if delivery.etag and delivery.etag != plan_etag(plan):
        newer = "; ".join(
            f"line {each.line}: {each.text}" for each in report.warnings if each.about == "revision"
        )
        raise StateError(f"the stored rows have changed since the check, so check again. {newer}".strip())
    times = {
        time
        for part in plan.parts
        if part.kind in POLL_KINDS
        for time in part.changes.rows["embargo_until"].dropna()
    }
    rows, *primaries = (_encoded(part.changes.rows) for part in plan.parts)
    repeats = repeats_of({part.kind.name: part.changes.repeated for part in plan.parts})
    return _Record(
        report,
        plan.open_until,
        [time.tz_localize(UTC).to_pydatetime() for time in times],
        rows,
        primaries[0] if primaries else None,
        _encoded(repeats) if len(repeats) else None,
    )


def _encoded(rows: pd.DataFrame) -> bytes:
    return encode_table(rows).SerializeToString()


async def check_rows(store: Store, delivery: Delivery, max_rows: int | None = None) -> pb.ImportCheck:
    holdings = await store.holdings(delivery.year)

    def check() -> pb.ImportCheck:
        return encode_check(
            *_plan(delivery, delivery.read(holdings.cycle), holdings, datetime.now(UTC)), max_rows
        )

    return await asyncio.to_thread(check)


async def import_rows(store: Store, delivery: Delivery) -> pb.Import:
    reading = await asyncio.to_thread(delivery.read, (await store.holdings(delivery.year)).cycle)

    async def decide(holdings: Holdings, now: datetime) -> Decision[pb.Import]:
        record = await asyncio.to_thread(_record, delivery, reading, holdings, now)
        return Decision(record.report, lambda connection: write(connection, record))

    async def write(connection: Connection, record: _Record) -> None:
        report, by_hand = record.report, bool(delivery.act.request_hash)
        report.id = await connection.fetchval(
            "INSERT INTO ingest.imports"
            " (cycle, kind, create_time, request_hash, report, rows, primaries, repeated, embargoes,"
            " dem_open_until, rep_open_until) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING id",
            *(
                delivery.year,
                delivery.kind.name,
                report.create_time.ToDatetime(UTC),
                delivery.act.request_hash,
            ),
            *(report.SerializeToString(), record.rows, record.primaries, record.repeated),
            *(record.embargoes, *map(record.open_until.get, PARTIES)),
        )
        if by_hand or record.rows:
            await write_log(connection, *import_entries(report))
        counts = (report.new, report.changed, max(faults_in(report) - delivery.rejected_before, 0))
        for outcome, count in zip(OUTCOMES, counts, strict=True):
            ROWS.labels(delivery.kind.name, outcome).inc(count)

    return await store.change(delivery.year, delivery.act, pb.Import, decide)
