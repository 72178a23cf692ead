"""Nights, their counts and their log in PostgreSQL."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ballotcast.election.counts import Count
from ballotcast.election.offices import Office
from ballotcast.errors import Reason, StateError
from ballotcast.runs.night.intake import Intake
from ballotcast.v1 import forecast_service_pb2
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL, Forecast
from ballotcast.v1.internal_pb2 import Catalogue
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.v1.run_service_pb2 import NightEntry, Run
from ballotcast.v1.values_pb2 import Outlook
from ballotcast.wire.times import timestamp
from ballotcast_services.runtime.database import Connection, Database
from ballotcast_services.runtime.journal import log_act

NEXT_SEQUENCE = "greatest(sequence + 1, (extract(epoch FROM clock_timestamp()) * 1e3)::bigint)"
"""A sequence is a time in milliseconds, so that it grows across thaws and restores too."""
_GIVEN = "unnest($1::text[], $2::timestamptz[], $3::integer[], $4::integer[], $5::integer[], $6::float8[])"


@dataclass(frozen=True)
class StoredNight:
    id: int
    cycle: int
    state: NightState
    sequence: int = 0
    last_count: int = 0
    heard_time: datetime | None = None
    open: bool = True
    edition: int = 0
    """The edition of the night's copy of the forecaster's catalogue."""
    has_real_runs: bool = False


@dataclass(frozen=True)
class FrozenRun:
    """A night's own copy of the figures that it is reckoned from."""

    outlook: Outlook
    forecast: Forecast


async def select(
    connection: Connection, clauses: str = "ORDER BY cycle", *arguments: object
) -> list[StoredNight]:
    """Load open nights. The clauses follow `WHERE open`."""
    return await _load(connection, f"open {clauses}", *arguments)


async def _load(connection: Connection, clauses: str, *arguments: object) -> list[StoredNight]:
    rows = await connection.fetch(
        "SELECT id, cycle, state, sequence, last_count, heard_time, open, edition, has_real_runs"
        f" FROM night.nights WHERE {clauses}",
        *arguments,
    )
    return [StoredNight(row[0], row[1], NightState.FromString(row[2]), *row[3:]) for row in rows]


async def find(connection: Connection, cycle: int, rehearsal: bool) -> StoredNight:
    """Load a cycle's night or, with cycle 0, the latest cycle's."""
    clauses = "AND $1 IN (0, cycle) AND rehearsal = $2 ORDER BY cycle DESC LIMIT 1"
    for night in await select(connection, clauses, cycle, rehearsal):
        return night
    raise _missing(rehearsal)


def _missing(rehearsal: bool) -> StateError:
    if rehearsal:
        return StateError(
            "no rehearsal is under way", reason=Reason.NO_NIGHT, hint="use `ballotcast night rehearse`"
        )
    return StateError("no Run is frozen", reason=Reason.NO_NIGHT, hint="use `ballotcast night freeze`")


async def latest(
    connection: Connection, cycle: int, rehearsal: bool, *, for_update: bool = False
) -> StoredNight:
    """Load the night that `find` would or, if there is none, the last that was ended."""
    clauses = "$1 IN (0, cycle) AND rehearsal = $2 ORDER BY open DESC, cycle DESC, id DESC LIMIT 1"
    for night in await _load(connection, clauses + " FOR NO KEY UPDATE" * for_update, cycle, rehearsal):
        return night
    raise _missing(rehearsal)


async def create(
    connection: Connection, run: Run, state: NightState, frozen: FrozenRun, catalogue: Catalogue
) -> StoredNight:
    night_id = await connection.fetchval(
        "INSERT INTO night.nights (cycle, rehearsal, run_id, state, outlook, forecast, trial_time, sequence)"
        f" SELECT $1, $2, $3, $4, $5, $6, $7, {NEXT_SEQUENCE}"
        " FROM (SELECT coalesce(max(sequence), 0) AS sequence FROM night.nights) AS highest RETURNING id",
        *(run.cycle, state.rehearsal, run.id, state.SerializeToString()),
        *(frozen.outlook.SerializeToString(), frozen.forecast.SerializeToString()),
        run.create_time.ToDatetime(UTC) if run.kind == RUN_KIND_TRIAL else None,
    )
    await keep_catalogue(connection, night_id, run.cycle, catalogue)
    return await get(connection, night_id)


async def keep_catalogue(connection: Connection, night_id: int, cycle: int, catalogue: Catalogue) -> bool:
    """Store a night's copy of the catalogue, and say whether it has a new note, pause or switch for the cycle."""
    acts = sum((act.cycle, act.office) == (cycle, Office.PRESIDENT.stored) for act in catalogue.acts)
    before = await connection.fetchval("SELECT acts FROM night.nights WHERE id = $1", night_id)
    await connection.execute(
        "UPDATE night.nights SET (catalogue, edition, has_real_runs, acts) = ($2, $3, $4, $5) WHERE id = $1",
        *(night_id, catalogue.SerializeToString(), catalogue.edition, catalogue.has_real_runs, acts),
    )
    return before not in (None, acts)


async def frozen_run(database: Database, night_id: int) -> FrozenRun:
    query = "SELECT outlook, forecast FROM night.nights WHERE id = $1 AND open"
    for outlook, forecast in await database.fetch(query, night_id):
        return FrozenRun(Outlook.FromString(outlook), Forecast.FromString(forecast))
    raise NightEndedError


async def close(connection: Connection, night: StoredNight) -> None:
    """End a night, with its last state. Its counts and its log stay."""
    await connection.execute(
        "UPDATE night.nights SET open = false, state = $2, outlook = NULL, forecast = NULL, catalogue = NULL"
        " WHERE id = $1",
        *(night.id, night.state.SerializeToString()),
    )
    for table in ("feeds", "rehearsal_counts"):
        await connection.execute(f"DELETE FROM night.{table} WHERE night_id = $1", night.id)


async def get(connection: Connection, night_id: int, *, for_update: bool = False) -> StoredNight:
    for night in await select(
        connection, f"AND id = $1 {'FOR NO KEY UPDATE' if for_update else ''}", night_id
    ):
        return night
    raise NightEndedError


class NightEndedError(StateError):
    """The night was thawed after it was looked up. Background work passes over it."""

    def __init__(self) -> None:
        super().__init__("that night has just been ended", reason=Reason.NO_NIGHT)


async def log(
    connection: Connection,
    night: StoredNight,
    entries: Sequence[NightEntry],
    author: str,
    told: Outcome | None = None,
) -> None:
    """Add entries to the night's log. An entry's own action and summary replace those of the Outcome."""
    now, rehearsal = await connection.fetchval("SELECT clock_timestamp()"), night.state.rehearsal
    for entry in entries:
        whole = NightEntry(author=author, entry_time=timestamp(now), rehearsal=rehearsal, outcome=told)
        whole.MergeFrom(entry)
        number = await connection.fetchval(
            "INSERT INTO night.log (cycle, rehearsal, entry) VALUES ($1, $2, $3) RETURNING id",
            *(night.cycle, rehearsal, whole.SerializeToString()),
        )
        await log_act(
            connection, f"night {number}", night.cycle, _logged(whole), whole.author, now, whole.reason
        )


def _logged(entry: NightEntry) -> Outcome:
    """Word an entry for the desk's log. One of the AP's proposals has no Outcome."""
    told = entry.outcome if entry.HasField("outcome") else Outcome(action=entry.action)
    about = [told.summary] if entry.HasField("outcome") else [entry.unit, entry.party, entry.detail]
    summary = ", ".join(filter(None, ("a rehearsal" if entry.rehearsal else "election night", *about)))
    return Outcome(action=told.action, summary=summary, note=told.note)


def _columns(counts: Sequence[Count]) -> list[list[object]]:
    fields = ("unit", "time", "dem", "rep", "other", "percent_in")
    return [[getattr(count, field) for count in counts] for field in fields]


async def unseen(database: Database, night_id: int, counts: Sequence[Count]) -> list[Count]:
    """Drop the counts that are stored already. This needs no lock, so a long file never holds up a call."""
    rows = await database.fetch(
        f"SELECT place FROM {_GIVEN} WITH ORDINALITY AS given (unit, time, dem, rep, other, percent_in, place)"
        " WHERE NOT EXISTS (SELECT FROM night.counts WHERE night_id = $7"
        " AND (unit, count_time, dem, rep, percent_in, coalesce(other, -1))"
        " = (given.unit, given.time, given.dem, given.rep, given.percent_in, coalesce(given.other, -1)))"
        " ORDER BY place",
        *(*await asyncio.to_thread(_columns, counts), night_id),
    )
    return [counts[row["place"] - 1] for row in rows]


async def with_stored_times(database: Database, night_id: int, taken: Intake) -> Intake:
    """Date each count that came with no time by the stored one with its figures, if there is one.

    It is then a repeat, so an old file that comes again neither adds a count nor replaces a newer one.
    """
    if taken.timed:
        return taken
    rows = await database.fetch(
        "SELECT (SELECT max(count_time) FROM night.counts WHERE night_id = $7"
        " AND (unit, dem, rep, percent_in, coalesce(other, -1))"
        " = (given.unit, given.dem, given.rep, given.percent_in, coalesce(given.other, -1)))"
        f" FROM {_GIVEN} WITH ORDINALITY AS given (unit, time, dem, rep, other, percent_in, place) ORDER BY place",
        *(*_columns(taken.counts), night_id),
    )
    dated = zip(taken.counts, rows, strict=True)
    return replace(taken, counts=[replace(count, time=time or count.time) for count, (time,) in dated])


async def add_counts(
    connection: Connection, night_id: int, counts: Sequence[Count], source: str, origin: str
) -> int:
    """Store those of the counts that are new, and say how many they are. Only the night's writer may."""
    [(new, last)] = await connection.fetch(
        "WITH added AS (INSERT INTO night.counts"
        " (unit, count_time, dem, rep, other, percent_in, night_id, source, origin)"
        f" SELECT *, $7, $8, $9 FROM {_GIVEN} ON CONFLICT DO NOTHING RETURNING id)"
        " SELECT count(*), max(id) FROM added",
        *(*_columns(counts), night_id, source, origin),
    )
    if new:
        await connection.execute(
            "UPDATE night.nights SET last_count = $2, heard_time = now() WHERE id = $1", night_id, last
        )
    return int(new)


async def is_streaming(database: Database, night_id: int, source: str) -> bool:
    """Say whether this source's last count came in the past five minutes."""
    query = (
        "SELECT receive_time > now() - interval '5 min' FROM night.counts"
        " WHERE night_id = $1 AND source = $2 ORDER BY id DESC LIMIT 1"
    )
    return bool(await database.value(query, night_id, source))


async def has_counts_after(connection: Connection, night: StoredNight, units: Iterable[str]) -> bool:
    """Say whether a count of these units has come since the night was loaded."""
    query = "SELECT EXISTS (SELECT FROM night.counts WHERE night_id = $1 AND id > $2 AND unit = ANY($3))"
    return bool(await connection.fetchval(query, night.id, night.last_count, list(units)))


async def count_rows(connection: Connection, night_id: int, after: int, most: int | None = None) -> list[Any]:
    """Load the counts that came after the one with this id, in the order received."""
    return await connection.fetch(
        "SELECT * FROM night.counts WHERE night_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        night_id,
        after,
        most,
    )


def stored_counts(rows: Sequence[Any]) -> list[StoredCount]:
    return [
        StoredCount(
            id=row["id"],
            count=forecast_service_pb2.Count(
                count_time=timestamp(row["count_time"]),
                **{field: row[field] for field in ("unit", "dem", "rep", "other", "percent_in")},
            ),
            source=row["source"],
            origin=row["origin"],
            receive_time=timestamp(row["receive_time"]),
        )
        for row in rows
    ]
