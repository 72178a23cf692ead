"""The mappings of the kinds of input."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar

from ballotcast.election.calendar import coming_election_year
from ballotcast.election.cycles import Cycle
from ballotcast.runs.mappings.saved import choose_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.mappings import Mappings, saved_mappings

T = TypeVar("T")


async def with_mapping(database: Database, kind: str, file: File) -> File:
    return await asyncio.to_thread(choose_mapping, file, await saved_mappings(database, "ingest", kind))


class InputMappings(Mappings):
    schema = "ingest"
    feed_table = "ingest.feeds"
    feed_query = "SELECT *, false AS rehearsal FROM ingest.feeds WHERE kind = $1 ORDER BY name"
    forget_fetch = "etag = '', last_modified = ''"

    def __init__(self, store: Store, feeds_due: asyncio.Event) -> None:
        super().__init__(store.database, feeds_due)
        self._store = store

    async def cycle(self, year: int, feed: Any, *, rehearsal: bool) -> Cycle:
        async with self._database.transaction() as connection:
            return await self._store.cycle(
                connection, feed["cycle"] if feed else year or coming_election_year(datetime.now(UTC))
            )

    async def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.to_thread(function, *arguments)
