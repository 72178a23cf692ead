"""Feeds: their settings and their health."""

import asyncio
import re
import uuid
from datetime import UTC, datetime
from typing import Any

from prometheus_client import Gauge

from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.kinds import POLLS, kind_named
from ballotcast.v1.input_service_pb2 import Feed, ListFeedsResponse, SwitchFeedsRequest
from ballotcast.v1.log_service_pb2 import LogEntry
from ballotcast.wire.times import timestamp
from ballotcast_services.ingest.entries import write_log
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.requests import Asked

_DEFAULT_INTERVAL_SECONDS = 3600

SUCCESS = Gauge(
    "ballotcast_feed_success_timestamp_seconds", "An enabled feed's last good fetch, or 0", ["feed"]
)
FAILURES = Gauge(
    "ballotcast_feed_failures", "An enabled feed's failed fetches since its last good one", ["feed"]
)


def _feed(row: Any) -> Feed:
    names = set(Feed.DESCRIPTOR.fields_by_name) - {"success_time", "request_id"}
    feed = Feed(**{name: row[name] for name in names})
    feed.url = without_password(feed.url)
    if row["success_time"]:
        feed.success_time.FromDatetime(row["success_time"])
    return feed


def without_password(url: str) -> str:
    return re.sub(r"//[^/]*@", "//", url)


def _entry(cycle: int, action: str, summary: str, author: str) -> LogEntry:
    name, now = f"feed {uuid.uuid4().hex[:12]}", datetime.now(UTC)
    return LogEntry(
        id=name, cycle=cycle, action=action, summary=summary, author=author, act_time=timestamp(now)
    )


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database
        self.switched = asyncio.Event()

    async def listed(self, year: int = 0) -> list[Feed]:
        rows = await self._database.fetch(
            "SELECT * FROM ingest.feeds WHERE $1 IN (0, cycle) ORDER BY name", year
        )
        return [_feed(row) for row in rows]

    async def put(self, feed: Feed, act: Asked) -> Feed:
        kind, layout = kind_named(feed.kind or POLLS.name), feed.format or "file"
        if not re.fullmatch(r"[\w.-]{1,64}", feed.name, re.ASCII):
            raise InputError("a feed's name is up to 64 letters, digits, dots and dashes")
        if not re.match(r"https?://[^/\s]+\S*$", feed.url):
            raise InputError("a feed's address starts with https:// or http://")
        if layout not in ("file", "pollresults") or (layout == "pollresults" and kind is not POLLS):
            raise InputError("a feed's format is file or, for polls, pollresults")
        if feed.interval_seconds < 0:
            raise InputError("a feed's interval cannot be negative")
        async with self._database.transaction(lock="feeds") as connection:
            if first := await act.first_answer(connection, Feed):
                return first
            await self._store.cycle(connection, feed.cycle)
            await connection.execute("DELETE FROM ingest.feeds WHERE name = $1", feed.name)
            row = await connection.fetchrow(
                "INSERT INTO ingest.feeds (name, cycle, kind, url, format, interval_seconds, enabled)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *",
                *(feed.name, feed.cycle, kind.name, feed.url, layout),
                *(feed.interval_seconds or _DEFAULT_INTERVAL_SECONDS, feed.enabled),
            )
            # An address's query can hold a key, which the log must not keep for good.
            summary = f"{feed.name}, for {kind.name} from {without_password(feed.url).partition('?')[0]}"
            await write_log(connection, _entry(feed.cycle, "set feed", summary, act.author))
            await act.remember(connection, _feed(row))
        self.switched.set()
        return _feed(row)

    async def switch(self, request: SwitchFeedsRequest, act: Asked) -> ListFeedsResponse:
        async with self._database.transaction(lock="feeds") as connection:
            if first := await act.first_answer(connection, ListFeedsResponse):
                return first
            rows = await connection.fetch(
                "UPDATE ingest.feeds SET enabled = $3, due_time = now() FROM ingest.feeds AS before"
                " WHERE before.name = feeds.name AND feeds.cycle = $1 AND $2 IN ('', feeds.name)"
                " RETURNING feeds.*, before.enabled <> $3 AS switched",
                *(request.cycle, request.name, request.enabled),
            )
            if not rows:
                raise NotFoundError(f"{request.cycle} has no such feed: see `ballotcast feeds list`")
            if names := ", ".join(sorted(row["name"] for row in rows if row["switched"])):
                action = "enable feed" if request.enabled else "disable feed"
                await write_log(connection, _entry(request.cycle, action, names, act.author))
            answer = ListFeedsResponse(feeds=map(_feed, sorted(rows, key=lambda row: row["name"])))
            await act.remember(connection, answer)
        self.switched.set()
        return answer

    async def measure_feeds(self) -> None:
        enabled = [feed for feed in await self.listed() if feed.enabled]
        SUCCESS.clear(), FAILURES.clear()  # type: ignore[func-returns-value]
        for feed in enabled:
            SUCCESS.labels(feed.name).set(feed.success_time.seconds)
            FAILURES.labels(feed.name).set(feed.failures)
