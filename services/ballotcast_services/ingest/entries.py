"""Ingest's acts as entries of the log."""

import uuid
from datetime import UTC, datetime

from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.input_service_pb2 import Correction, Import
from ballotcast.v1.log_service_pb2 import LogEntry
from ballotcast.wire.descriptions import describe_correction
from ballotcast.wire.times import timestamp
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.desk_log import log_entry, words_of


async def write_log(connection: Connection, *entries: LogEntry) -> None:
    await connection.executemany(
        "INSERT INTO ingest.log VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        [
            (
                each.id,
                each.act_time.ToDatetime(UTC),
                each.cycle,
                words_of(each).replace("\0", ""),
                each.SerializeToString(),
            )
            for each in entries
        ],
    )


async def log_act(
    connection: Connection,
    thing: str,
    cycle: int,
    outcome: Outcome,
    author: str,
    time: datetime,
    reason: str,
    number: int = 0,
) -> None:
    """An entry is named for the thing's number. One that has none, or that changed nothing, gets a name of its own."""
    name = f"{thing} {number if number and outcome.changed else uuid.uuid4().hex[:12]}"
    await write_log(connection, log_entry(name, cycle, outcome, author, time, reason))


def import_entries(report: Import) -> list[LogEntry]:
    """Return the entry for an import, and that for its undoing if it has been undone."""
    summary = (
        f"{report.kind} from {report.source}: {report.new:,} new, {report.changed:,} changed,"
        f" {report.unchanged:,} unchanged, {len(report.rejected):,} rejected"
    )
    if report.poll_ids:
        summary += f" ({', '.join(report.poll_ids[:10])}{', ...' * (len(report.poll_ids) > 10)})"
    made = LogEntry(id=f"import {report.id}", cycle=report.cycle, action="import", summary=summary)
    return _made_and_undone(made, report)


def correction_entries(cycle: int, correction: Correction) -> list[LogEntry]:
    """Return the entry for a correction, and that for its undoing if it has been undone."""
    made = LogEntry(
        id=f"correction {correction.id}",
        cycle=cycle,
        action=str(correction.WhichOneof("action")),
        summary=describe_correction(correction),
        reason=correction.reason,
    )
    return _made_and_undone(made, correction)


def cycle_entry(number: int, cycle: int, action: str, summary: str, author: str, time: datetime) -> LogEntry:
    return LogEntry(
        id=f"cycle {number}",
        cycle=cycle,
        action=action,
        summary=summary,
        author=author,
        act_time=timestamp(time),
    )


def _made_and_undone(made: LogEntry, record: Import | Correction) -> list[LogEntry]:
    made.author = record.author
    made.act_time.CopyFrom(record.create_time)
    if not record.HasField("undo_time"):
        return [made]
    undone = LogEntry(
        id=f"undo {made.id}",
        cycle=made.cycle,
        action="undo",
        summary=f"{made.id}: {made.summary}",
        reason=record.undo_reason,
        author=record.undo_author,
        act_time=record.undo_time,
    )
    return [made, undone]
