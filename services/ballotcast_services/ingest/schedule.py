"""Fetching the feeds that are due. A broken one changes nothing that is stored."""

import asyncio
import re
import time
from typing import TYPE_CHECKING, Any

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import kind_named
from ballotcast.sources.feeds import read_pollresults
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.wire.files import require_rows
from ballotcast.wire.imports import faults_in
from ballotcast_services.ingest.feeds import without_password
from ballotcast_services.ingest.importing import Delivery, import_rows
from ballotcast_services.ingest.responses import keep_responses
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.database import DatabaseUnavailableError
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.requests import Asked
from ballotcast_services.runtime.rpc import as_error
from ballotcast_services.runtime.settings import Settings
from ballotcast_services.runtime.tasks import TURN_SECONDS, Tasks

if TYPE_CHECKING:
    from ballotcast_services.ingest.fetching import Fetch

_MAX_WAIT_SECONDS = 6 * 3600
_OUTAGE_SECONDS = 3
_PAUSE_SECONDS = 0.5
"""The least time between two feeds of one host. FRED is reported to allow two requests a second."""


def _host(feed: Any) -> str:
    return re.split("[/?#]", without_password(feed["url"]))[2].lower()


class FeedSchedule:
    def __init__(self, store: Store, settings: Settings, tasks: Tasks) -> None:
        self._store, self._database, self._settings, self._tasks = store, store.database, settings, tasks
        self._claim_seconds = 2 * settings.feed_timeout_seconds

    async def fetch_feeds(self) -> None:
        """Start on the feeds that are due. Hosts are asked side by side, so that a slow one holds up no other."""
        for feed in await self._claim():
            self._tasks.spawn(self._fetch_feed(feed))

    async def _claim(self) -> list[Any]:
        """Take at most one due feed of each host that no replica is asking, since FRED stalls on several at once.

        A claim puts off the feed's and the host's next turns, so another replica takes over if this one dies.
        """
        claimed, seconds = [], self._claim_seconds
        async with self._database.transaction(lock="feeds") as connection:
            due = "SELECT * FROM ingest.feeds WHERE enabled AND due_time <= now() ORDER BY due_time, name"
            for feed in await connection.fetch(due):
                if await connection.fetchval(
                    "INSERT INTO ingest.hosts VALUES ($1, now() + make_interval(secs => $2)) ON CONFLICT (host)"
                    " DO UPDATE SET busy_until = excluded.busy_until WHERE hosts.busy_until <= now() RETURNING true",
                    *(_host(feed), seconds),
                ):
                    await connection.execute(
                        "UPDATE ingest.feeds SET due_time = now() + make_interval(secs => $2) WHERE name = $1",
                        *(feed["name"], seconds),
                    )
                    claimed.append(feed)
        return claimed

    async def _fetch_feed(self, feed: Any) -> None:
        """An outage of our own is no fault of the feed's, so what came is stored once PostgreSQL is back."""
        from ballotcast_services.ingest.fetching import Fetch  # httpx is slow to import

        fetch = Fetch(feed["url"], feed["format"] == "pollresults", feed["etag"], feed["last_modified"])
        claim_end, error = time.monotonic() + self._claim_seconds, ""
        try:
            with ordinary_failures():
                await asyncio.wait_for(fetch.run(), self._settings.feed_timeout_seconds)
        except TimeoutError:
            error = f"no answer in {self._settings.feed_timeout_seconds:g} seconds"
        except Exception as failure:
            error = str(as_error(failure))
        while True:
            try:
                return await self._settle(feed, fetch, error)
            except DatabaseUnavailableError as outage:
                if time.monotonic() + _OUTAGE_SECONDS > claim_end:  # the feed is due again
                    raise
                self._tasks.report("fetch_feed", outage)
                await asyncio.sleep(_OUTAGE_SECONDS)

    async def _settle(self, feed: Any, fetch: "Fetch", error: str) -> None:
        """Store what a fetch brought, or why it failed, and set the feed's next turn."""
        try:
            async with self._tasks.attempt("fetch_feed", TURN_SECONDS):
                await self._database.value(
                    "UPDATE ingest.hosts SET busy_until = now() + make_interval(secs => $2) WHERE host = $1",
                    *(_host(feed), _PAUSE_SECONDS),
                )
                await keep_responses(self._database, feed["name"], fetch.pages)
                if fetch.pages and not error:
                    await self._import(feed, [content for _, content in fetch.pages])
        except DatabaseUnavailableError:
            raise
        except Exception as failure:
            error = str(as_error(failure))
        if error:
            await self._record_failure(feed, error, fetch.retry_after_seconds)
        else:
            await self._database.value(
                "UPDATE ingest.feeds SET success_time = now(), failures = 0, error = '', etag = $2,"
                " last_modified = $3, due_time = now() + make_interval(secs => interval_seconds)"
                " WHERE name = $1 AND url = $4",
                *(feed["name"], fetch.etag, fetch.last_modified, feed["url"]),
            )

    async def _import(self, feed: Any, pages: list[bytes]) -> None:
        kind = kind_named(feed["kind"])

        def read(cycle: Cycle) -> Reading:
            paged = feed["format"] == "pollresults"
            options = ReadOptions(zone=self._settings.timezone)
            reading = read_pollresults(pages, cycle) if paged else read_input(kind, pages[0], cycle, options)
            if reading.rejected and (reading.primaries is None or reading.primaries.rows.empty):
                require_rows(reading)
            return reading

        delivery = Delivery(
            feed["cycle"], kind, read, feed["name"], Asked("ingest", "feed"), rejected_before=feed["rejected"]
        )
        report = await import_rows(self._store, delivery)
        await self._database.value(
            "UPDATE ingest.feeds SET rejected = $2 WHERE name = $1", feed["name"], faults_in(report)
        )

    async def _record_failure(self, feed: Any, error: str, retry_after_seconds: int) -> None:
        name = feed["name"]
        backoff = self._settings.feed_retry_seconds * 2 ** min(feed["failures"], 20)
        log.warning("feed failed", feed=name, error=error)
        async with self._database.transaction() as connection:
            await connection.execute(
                "UPDATE ingest.feeds SET failures = failures + 1, error = $2,"
                " due_time = now() + make_interval(secs => $3) WHERE name = $1",
                *(name, error.replace("\0", ""), min(max(backoff, retry_after_seconds), _MAX_WAIT_SECONDS)),
            )
            if not feed["failures"]:
                text = f"Feed {name} is broken: {error}"
                await self._store.outbox.add(
                    connection,
                    "desk",
                    "feed.broken",
                    text,
                    f"{feed['cycle']}/setup",
                    feed=name,
                    cycle=feed["cycle"],
                )
        self._store.outbox.send()
