"""The names and figures of stored rows, for entries of the log that gave only their ids."""

from datetime import UTC

import pandas as pd

from ballotcast.inputs.kinds import KINDS, Kind, KindRows
from ballotcast.sources.plain import plain_cells
from ballotcast.v1.input_service_pb2 import Correction
from ballotcast.v1.values_pb2 import Table
from ballotcast.wire.descriptions import name_row, row_figures
from ballotcast.wire.tables import decode_table
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.migrations.batches import each_row

_POLL_KINDS = ("polls", "approval", "primaries")


async def of_import(connection: Connection, number: int) -> str:
    """Name the polls that an import stored, with their figures, if they are ten or fewer."""
    query = "SELECT kind, rows, primaries FROM ingest.imports WHERE id = $1 AND kind = ANY($2)"
    for kind, rows, primaries in await connection.fetch(query, number, _POLL_KINDS):
        both = ((KINDS[kind], rows), (KINDS["primaries"], primaries))
        tables = [(kind, _decoded(kind, stored)) for kind, stored in both if stored]
        if sum(len(table) for _, table in tables) <= 10:
            return "; ".join(_described(kind, table, "") for kind, table in tables if len(table))
    return ""


async def of_correction(connection: Connection, number: int) -> str:
    """Name the last three of a correction's rows, as their source had given them when it was made."""
    [(cycle, record)] = await connection.fetch(
        "SELECT cycle, record FROM ingest.corrections WHERE id = $1", number
    )
    correction = Correction.FromString(record)
    terms = getattr(correction, str(correction.WhichOneof("action")))
    if not hasattr(terms, "poll_id"):
        return ""
    kind, found = KINDS[terms.kind or "polls"], []
    tables = (
        "SELECT 0 AS id, rows FROM ingest.archive WHERE (cycle, kind) = ($1, $2) UNION ALL"
        " SELECT id, CASE WHEN kind = $2 THEN rows ELSE primaries END FROM ingest.imports"
        " WHERE cycle = $1 AND $2 IN (kind, 'primaries') AND create_time <= $3 ORDER BY id"
    )
    async for _, stored in each_row(
        connection, tables, cycle, kind.name, correction.create_time.ToDatetime(UTC)
    ):
        if stored and _may_hold(stored, terms.poll_id):
            rows = _decoded(kind, stored)
            if kind.name in _POLL_KINDS:
                rows = rows[rows["poll_id"] == terms.poll_id]
            found.append(rows.loc[[terms.row_id in ("", each) for each in kind.row_ids(rows)]])
    latest = pd.concat(found or [kind.empty()]).drop_duplicates(list(kind.key), keep="last")
    return _described(kind, latest.iloc[-3:], " as its source gave it")


def _may_hold(stored: bytes, poll_id: str) -> bool:
    """Text is stored as it is, so a search of the bytes spares the decoding of nearly every table."""
    return poll_id.encode() in stored or b"poll_id" not in stored


def _decoded(kind: Kind, stored: bytes) -> pd.DataFrame:
    return kind.conform(decode_table(Table.FromString(stored)))


def _described(kind: Kind, rows: pd.DataFrame, remark: str) -> str:
    return "; ".join(
        f"{name_row(each)}{remark}: {row_figures(each)}" for each in plain_cells(kind, KindRows(rows))
    )
