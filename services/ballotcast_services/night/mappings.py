"""The mappings of counts."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from grpc import aio

from ballotcast.election.calendar import coming_election_year
from ballotcast.election.counts import COUNTS
from ballotcast.election.cycles import Cycle, built_in_cycle
from ballotcast.runs.night.clock import arrival_time, election_day
from ballotcast.runs.night.intake import CountReader, Occasion, night_cycle
from ballotcast.v1.input_service_pb2 import GetCycleRequest
from ballotcast.v1.input_service_pb2_grpc import InputServiceStub
from ballotcast.v1.night_pb2 import NightState
from ballotcast_services.night import store
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.mappings import Mappings, saved_mappings
from ballotcast_services.runtime.rpc import QUICK_SECONDS

T = TypeVar("T")


async def count_reader(
    database: Database, state: NightState, now: datetime, received: datetime | None = None
) -> CountReader:
    """Gather what reading a file of counts needs. `received` is when the file came, if it has waited since."""
    return CountReader(
        Occasion(election_day(state), state.rehearsal, now),
        night_cycle(state.forecast),
        arrival_time(state, received or now),
        await saved_mappings(database, "night", COUNTS),
    )


class CountMappings(Mappings):
    schema = "night"
    feed_table = "night.feeds"
    feed_query = (
        "SELECT feed.*, rehearsal, true AS enabled FROM night.feeds AS feed JOIN ("
        "SELECT DISTINCT ON (rehearsal) id, rehearsal FROM night.nights WHERE open"
        " AND id IN (SELECT night_id FROM night.feeds) ORDER BY rehearsal, cycle DESC"
        f") AS night ON night.id = night_id WHERE format = 'file' AND $1 = '{COUNTS}' ORDER BY rehearsal, name"
    )
    forget_fetch = "place = ''"

    def __init__(self, database: Database, feeds_due: asyncio.Event, lane: Lane, ingest: aio.Channel) -> None:
        super().__init__(database, feeds_due)
        self._lane, self._inputs = lane, InputServiceStub(ingest)

    async def cycle(self, year: int, feed: Any, *, rehearsal: bool) -> Cycle:
        """Give the cycle with the night's own candidates or, if there is no night yet, as ingest has it."""
        async with self._database.transaction() as connection:
            if feed:
                return night_cycle((await store.get(connection, feed["night_id"])).state.forecast)
            clauses = "AND $1 IN (0, cycle) AND rehearsal = $2 ORDER BY cycle DESC"
            for night in await store.select(connection, clauses, year, rehearsal):
                return night_cycle(night.state.forecast)
        year = year or coming_election_year(datetime.now(UTC))
        try:
            defined = await self._inputs.GetCycle(GetCycleRequest(cycle=year), timeout=QUICK_SECONDS)
        except aio.AioRpcError:
            return built_in_cycle(year)
        return msgspec.toml.decode(defined.toml, type=Cycle)

    async def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return await self._lane.run(function, *arguments)
