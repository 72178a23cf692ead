"""Each cycle's night is leased to one replica, and so is its rehearsal. A replica keeps its leases until it stops."""

import asyncio

from prometheus_client import Gauge

from ballotcast.errors import UnavailableError
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.state_writer import Writer
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.service import Service

LEASES = Gauge("ballotcast_night_leases", "Leases that this replica holds, on nights and on rehearsals")

_LONGEST_SECONDS = 4
"""Counts and calls wait while a dead replica's lease runs out, so a night's lease is shorter than a Run's."""

_UNLESS_PAUSED = "SET LOCAL idle_in_transaction_session_timeout = '5s'"
_RENEW = "UPDATE night.leases SET leased_until = now() + make_interval(secs => $1) WHERE term = ANY($2) RETURNING term"
_END_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE (datname, usename, application_name) = (current_database(), user, current_setting('application_name'))
        AND xact_start < now() - make_interval(secs => $1) AND wait_event_type = 'Client'
        AND EXISTS (SELECT FROM night.leases WHERE leased_until < now() AND isfinite(leased_until))
"""
"""A replica that is paused in a transaction keeps its locks, so a takeover first ends such transactions."""
_TAKE = """
    UPDATE night.leases SET term = gen_random_uuid(), leased_until = now() + make_interval(secs => $1)
    WHERE term IN (SELECT term FROM night.leases WHERE leased_until < now() FOR UPDATE SKIP LOCKED)
    RETURNING cycle, rehearsal, term
"""


class HeldElsewhereError(Exception):
    """This replica is not the writer of the night that a request is about. Nothing has been done."""

    def __init__(self, cycle: int, rehearsal: bool) -> None:
        self.cycle, self.rehearsal = cycle, rehearsal


class Leases:
    def __init__(self, service: Service, desk: Desk) -> None:
        self._desk, self.seconds = desk, min(desk.settings.lease_seconds, _LONGEST_SECONDS)
        self.writers: dict[tuple[int, bool], Writer] = {}
        """By cycle, and whether it is the rehearsal. One may have lost its lease since the last renewal."""
        service.resources.push_async_callback(self._release)

    def writer(self, cycle: int, rehearsal: bool) -> Writer:
        if writer := self.writers.get((cycle, rehearsal)):
            return writer
        raise HeldElsewhereError(cycle, rehearsal)

    async def held_nights(self, condition: str = "") -> list[tuple[Writer, StoredNight]]:
        """Load the open nights that this replica writes, real ones first. A condition begins with AND."""
        if not (writers := self.writers):
            return []
        async with self._desk.database.transaction() as connection:
            nights = await store.select(connection, f"{condition} ORDER BY rehearsal, cycle DESC")
        return [
            (writer, each) for each in nights if (writer := writers.get((each.cycle, each.state.rehearsal)))
        ]

    async def lease_nights(self) -> None:
        """Renew this replica's leases, and take those that nobody holds."""
        async with self._desk.database.transaction() as connection:
            await connection.execute(_UNLESS_PAUSED)
            terms = [writer.term for writer in self.writers.values()]
            renewed = {term for (term,) in await connection.fetch(_RENEW, self.seconds, terms)}
            await connection.execute(_END_STALLED, self.seconds / 2)
            taken = await connection.fetch(_TAKE, self.seconds)
        self.writers = {night: writer for night, writer in self.writers.items() if writer.term in renewed}
        for cycle, rehearsal, term in taken:
            log.info("night taken up", cycle=cycle, rehearsal=rehearsal)
            self.writers[cycle, rehearsal] = Writer(self._desk, cycle, rehearsal, term)
        LEASES.set(len(self.writers))
        if taken:
            self._desk.counts_added.set()
            await self._desk.broker.announce("inbox")

    async def _release(self) -> None:
        if terms := [writer.term for writer in self.writers.values()]:
            try:
                async with asyncio.timeout(2):
                    await self._desk.database.value(
                        "UPDATE night.leases SET leased_until = '-infinity' WHERE term = ANY($1)", terms
                    )
                    await self._desk.broker.announce("leases")
            except (UnavailableError, TimeoutError):
                log.warning("leases left to run out")
