"""Ingest's part of the log, which api merges with the other services'."""

import asyncio

from ballotcast.errors import UnavailableError
from ballotcast.runs.acts.inputs.summaries import with_polls_named
from ballotcast.v1 import log_service_pb2 as pb
from ballotcast.v1.input_service_pb2 import Correction
from ballotcast.v1.log_service_pb2_grpc import LogPartServiceServicer
from ballotcast_services.ingest.entries import correction_entries, cycle_entry, import_entries, write_log
from ballotcast_services.ingest.imports import WORTH_LISTING, stored_import
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.desk_log import bounds, log_page, page_size, words_of
from ballotcast_services.runtime.rpc import Context


class InputLog(LogPartServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store, self._database, self._complete = store, store.database, False

    async def ListLog(self, request: pb.ListLogRequest, context: Context) -> pb.ListLogResponse:
        if not self._complete:
            await self._add_earlier_acts()
            await self._name_earlier_polls()
            self._complete = True
        first, last = bounds(request)
        rows = await self._database.fetch(
            "SELECT entry FROM ingest.log WHERE ($1 IN (0, cycle) OR cycle = 0)"
            " AND act_time >= $2 AND (act_time, id) < ($3, $4)"
            " AND NOT EXISTS (SELECT FROM unnest($5::text[]) AS word WHERE strpos(words, word) = 0)"
            " ORDER BY act_time DESC, id DESC LIMIT $6",
            *(request.cycle, first, *last, request.query.casefold().split(), page_size(request) + 1),
        )
        return log_page((pb.LogEntry.FromString(row["entry"]) for row in rows), request)

    async def _add_earlier_acts(self) -> None:
        """Release 0.1.0 recorded its acts but kept no log, and a migration cannot read their messages."""
        unlogged = "NOT EXISTS (SELECT FROM ingest.log WHERE log.id = '{}' || act.id)".format
        async with self._database.transaction() as connection:
            imports, corrections, cycles = [
                await connection.fetch(query)
                for query in (
                    f"SELECT id, report FROM ingest.imports AS act WHERE {WORTH_LISTING} AND {unlogged('import ')}",
                    f"SELECT cycle, record FROM ingest.corrections AS act WHERE {unlogged('correction ')}",
                    f"SELECT id, cycle, author, create_time FROM ingest.cycles AS act WHERE {unlogged('cycle ')}",
                )
            ]

        def entries() -> list[pb.LogEntry]:
            return [
                *(each for row in imports for each in import_entries(stored_import(row))),
                *(
                    each
                    for year, record in corrections
                    for each in correction_entries(year, Correction.FromString(record))
                ),
                *(
                    cycle_entry(number, year, "define cycle", f"the {year} cycle", *rest)
                    for number, year, *rest in cycles
                ),
            ]

        found = await asyncio.to_thread(entries)
        async with self._database.transaction(lock="log") as connection:
            await write_log(connection, *found)
            await connection.execute(
                "UPDATE ingest.log SET named = false WHERE id = ANY($1)", [each.id for each in found]
            )

    async def _name_earlier_polls(self) -> None:
        """Earlier releases logged a poll by its id alone. Add its name, and leave the entry's own words as they are."""
        rows = await self._database.fetch(
            "SELECT entry FROM ingest.log WHERE NOT named AND id ~ '^(undo )?(import|correction) [0-9]+$'"
        )
        entries = [pb.LogEntry.FromString(row["entry"]) for row in rows]
        for year in {each.cycle for each in entries}:
            try:
                inputs = await self._store.inputs(await self._store.holdings(year))
            except UnavailableError:  # the archive is out of reach, and the next start tries again
                continue
            named = await asyncio.to_thread(
                with_polls_named, [each for each in entries if each.cycle == year], inputs
            )
            async with self._database.transaction() as connection:
                await connection.executemany(
                    "UPDATE ingest.log SET words = $2, entry = $3, named = true WHERE id = $1 AND NOT named",
                    [(each.id, words_of(each).replace("\0", ""), each.SerializeToString()) for each in named],
                )
