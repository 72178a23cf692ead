"""Feeds: their settings and their health."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from prometheus_client import Gauge

from ballotcast.runs.acts.inputs.feeds import FeedSetting, set_feed, switch_feeds, without_password
from ballotcast.runs.acts.outcome import Precedent, checked_text
from ballotcast.runs.feeds.shipped import shipped
from ballotcast.v1.input_service_pb2 import Feed, ListFeedsResponse, SwitchFeedsRequest
from ballotcast_services.ingest.credits import own_credit
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.journal import Asked, entry_name, log_act
from ballotcast_services.runtime.mappings import saved_mappings

_SETTINGS = (
    "name",
    "cycle",
    "kind",
    "url",
    "format",
    "interval_seconds",
    "enabled",
    "mapping",
    "mapping_name",
)
_HEALTH = ("failures", "error", "success_time", "waiting")

SUCCESS = Gauge(
    "ballotcast_feed_success_timestamp_seconds", "An enabled feed's last good fetch, or 0", ["feed"]
)
FAILURES = Gauge(
    "ballotcast_feed_failures", "An enabled feed's failed fetches since its last good one", ["feed"]
)
WAITING = Gauge("ballotcast_feed_waiting", "1 while an enabled feed waits for a mapping", ["feed"])


def _feed(row: Any) -> Feed:
    feed = Feed(**{name: row[name] for name in (*_SETTINGS, *_HEALTH)})
    feed.url = without_password(feed.url)
    if row["credit"]:
        feed.credit.MergeFromString(row["credit"])
    return feed


def _packed_credit(feed: FeedSetting) -> bytes | None:
    return feed.credit.SerializeToString() if feed.credit else None


def _message(feed: FeedSetting) -> Feed:
    return _feed(
        vars(feed)
        | {"failures": 0, "error": "", "waiting": "", "success_time": None, "credit": _packed_credit(feed)}
    )


async def _settings(connection: Connection) -> list[FeedSetting]:
    return [
        FeedSetting(
            **{name: row[name] for name in _SETTINGS},
            credit=own_credit(row["credit"]),
            made=row["author"] and Precedent(row["author"], row["change_time"]),
        )
        for row in await connection.fetch("SELECT * FROM ingest.feeds ORDER BY name")
    ]


def _maker(feed: FeedSetting) -> tuple[str | None, datetime | None]:
    return (feed.made.author, feed.made.time) if feed.made else (None, None)


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database
        self.switched = asyncio.Event()

    async def add_shipped(self) -> None:
        """Add each shipped feed, turned off, unless the desk has one of its name or address."""
        async with self._database.transaction(lock="feeds") as connection:
            await connection.executemany(
                "INSERT INTO ingest.feeds (name, cycle, kind, url, format, interval_seconds, shipped)"
                " SELECT $1::text, $2::integer, $3::text, $4::text, $5::text, $6::integer, true"
                " WHERE NOT EXISTS (SELECT FROM ingest.feeds WHERE name = $1 OR (cycle, kind, url) = ($2, $3, $4))",
                [(f.name, f.cycle, f.kind, f.url, f.format, f.interval_seconds) for f in shipped().feeds],
            )

    async def listed(self, year: int = 0) -> list[Feed]:
        rows = await self._database.fetch(
            f"SELECT {', '.join((*_SETTINGS, *_HEALTH))}, credit FROM ingest.feeds"
            " WHERE $1 IN (0, cycle) ORDER BY name",
            year,
        )
        return [_feed(row) for row in rows]

    async def put(self, sent: Feed, asked: Asked) -> Feed:
        now, reason = datetime.now(UTC), checked_text(sent.reason)
        async with self._database.transaction(lock="feeds") as connection:
            if first := await asked.first_answer(connection, Feed):
                return first
            saved = await saved_mappings(connection, "ingest", "")
            feed, outcome = set_feed(await _settings(connection), sent, asked.author, now, saved)
            await self._store.cycle(connection, feed.cycle)
            answer = _message(feed)
            answer.outcome.CopyFrom(asked.told(outcome))
            if asked.validate_only:
                return answer
            headings = None
            if outcome.changed:
                headings = await connection.fetchval(  # they hold while the source and its mapping are the same
                    "DELETE FROM ingest.feeds WHERE name = $1"
                    " RETURNING CASE WHEN (url, kind, mapping, mapping_name) = ($2, $3, $4, $5) THEN headings END",
                    *(feed.name, feed.url, feed.kind, feed.mapping, feed.mapping_name),
                )
            row = await connection.fetchrow(  # a feed that is set as it was keeps the record of its health
                f"INSERT INTO ingest.feeds ({', '.join(_SETTINGS)}, author, change_time, credit, headings)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT (name)"
                " DO UPDATE SET due_time = now(), etag = '', last_modified = '' RETURNING *",
                *(getattr(feed, name) for name in _SETTINGS),
                *_maker(feed),
                _packed_credit(feed),
                headings or [],
            )
            answer.MergeFrom(_feed(row))
            await log_act(
                connection, entry_name("feed"), feed.cycle, answer.outcome, asked.author, now, reason
            )
            await asked.remember(connection, answer)
        self.switched.set()
        return answer

    async def switch(self, request: SwitchFeedsRequest, asked: Asked) -> ListFeedsResponse:
        now, reason = datetime.now(UTC), checked_text(request.reason)
        async with self._database.transaction(lock="feeds") as connection:
            if first := await asked.first_answer(connection, ListFeedsResponse):
                return first
            feeds, outcome = switch_feeds(await _settings(connection), request, asked.author, now)
            answer = ListFeedsResponse(outcome=asked.told(outcome))
            if asked.validate_only:
                answer.feeds.extend(map(_message, feeds))
                return answer
            for feed in feeds:
                row = await connection.fetchrow(
                    "UPDATE ingest.feeds SET enabled = $2, author = $3, change_time = $4, due_time = now(),"
                    " revision = CASE WHEN $2 THEN revision ELSE gen_random_uuid() END WHERE name = $1 RETURNING *",
                    *(feed.name, feed.enabled, *_maker(feed)),
                )
                answer.feeds.append(_feed(row))
            await log_act(
                connection, entry_name("feed"), request.cycle, answer.outcome, asked.author, now, reason
            )
            await asked.remember(connection, answer)
        self.switched.set()
        return answer

    async def measure_feeds(self) -> None:
        enabled = [feed for feed in await self.listed() if feed.enabled]
        SUCCESS.clear(), FAILURES.clear(), WAITING.clear()  # type: ignore[func-returns-value]
        for feed in enabled:
            SUCCESS.labels(feed.name).set(feed.success_time.seconds)
            FAILURES.labels(feed.name).set(feed.failures)
            WAITING.labels(feed.name).set(bool(feed.waiting))
