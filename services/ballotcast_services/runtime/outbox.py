"""Events that are never lost and never false: written in the transaction that they report, sent after it."""

import asyncio
import hashlib
import hmac
import html
import json
import uuid
from datetime import UTC, datetime
from typing import Literal

from prometheus_client import Counter

from ballotcast_services.runtime.broker import Broker, Topic
from ballotcast_services.runtime.database import Connection, Database
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.service import Service

_MAX_ATTEMPTS = 36
"""Waits double from 2 seconds to an hour, so this is about a day."""

WEBHOOK_POSTS = Counter("ballotcast_webhook_posts", "Attempts to call the webhook", ["outcome"])


class Outbox:
    def __init__(self, service: Service, database: Database, broker: Broker) -> None:
        self._service, self._table = service, f"{service.name}.outbox"
        self._database, self._broker, self._settings = database, broker, service.settings
        self._to_announce, self._to_post = asyncio.Event(), asyncio.Event()
        service.every(2, self._announce, self._to_announce)
        if self._settings.webhook_url:
            WEBHOOK_POSTS.labels("delivered"), WEBHOOK_POSTS.labels("failed")
            service.every(2, self._post_webhooks, self._to_post)

    async def add(
        self,
        connection: Connection,
        topic: Topic,
        event: str,
        text: str = "",
        screen: str = "",
        *,
        draft: str = "",
        **facts: object,
    ) -> None:
        """An event with `text` is for the desk, and goes to the webhook too. Call `send` after the commit.

        `screen` is the address, under the console's, at which an editor can act on it.

        An event that names a `draft` replaces the last of that name. It goes to the webhook on `release`, or when
        nothing has replaced it for `stall_seconds`. Its id is new each time, in case the last has been posted.
        """
        if text and screen:
            facts["url"] = self._service.settings.console_address + screen
            text = f"{text} {facts['url']}"
        identity, now = uuid.uuid4(), datetime.now(UTC)
        # Chat tools read <, > and & in `text` as markup.
        payload = {
            "id": str(identity),
            "event": event,
            "time": now.isoformat(),
            "text": html.escape(text, False),
        }
        await connection.execute(
            f"INSERT INTO {self._table} (id, topic, payload, post_time, draft)"
            " VALUES ($1, $2, $3, CASE WHEN $4 THEN now() + make_interval(secs => $5) END, nullif($6, ''))"
            " ON CONFLICT (draft) DO UPDATE"
            " SET id = excluded.id, payload = excluded.payload, post_time = excluded.post_time, attempts = 0",
            identity,
            topic,
            json.dumps(payload | facts),
            bool(text and self._settings.webhook_url),
            self._settings.stall_seconds if draft else 0,
            draft,
        )

    async def release(self, draft: str) -> None:
        """Post a draft now, if it is still waiting."""
        await self._database.value(
            f"UPDATE {self._table} SET post_time = now() WHERE draft = $1 AND post_time > now() AND attempts = 0",
            draft,
        )
        self.send()

    def send(self) -> None:
        self._to_announce.set()
        self._to_post.set()

    async def _announce(self) -> None:
        await self._broker.check()
        async with self._database.transaction(lock=self._table) as connection:
            for row in await connection.fetch(
                f"UPDATE {self._table} SET announced = true WHERE NOT announced RETURNING topic, payload"
            ):
                await self._broker.announce(row["topic"], row["payload"].encode())
            await connection.execute(f"DELETE FROM {self._table} WHERE announced AND post_time IS NULL")

    async def _post_webhooks(self) -> None:
        """At least once. Claiming an event puts off its next attempt, so replicas do not both post it.

        A turn posts one event, or a long queue for a slow webhook would look like a turn that has hung.
        """
        if rows := await self._database.fetch(
            f"UPDATE {self._table} SET post_time = now() + interval '30 seconds', attempts = attempts + 1"
            f" WHERE id = (SELECT id FROM {self._table} WHERE post_time <= now()"
            " ORDER BY create_time LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id, payload, attempts"
        ):
            identity, payload, attempts = rows[0]
            outcome = await self._post(payload.encode())
            WEBHOOK_POSTS.labels(outcome).inc()
            wait = None if outcome == "delivered" or attempts >= _MAX_ATTEMPTS else min(2**attempts, 3600)
            await self._database.value(
                f"UPDATE {self._table} SET post_time = now() + make_interval(secs => $2) WHERE id = $1",
                identity,
                wait,
            )
            self._to_post.set()

    async def _post(self, body: bytes) -> Literal["delivered", "failed"]:
        import httpx

        headers = {"Content-Type": "application/json"}
        if secret := self._settings.webhook_secret:
            signature = hmac.new(secret.get_secret_value().encode(), body, hashlib.sha256).hexdigest()
            headers["Ballotcast-Signature"] = f"sha256={signature}"
        try:
            async with asyncio.timeout(15), httpx.AsyncClient() as client:
                response = await client.post(
                    self._settings.secret("webhook_url"), content=body, headers=headers
                )
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            log.warning("webhook failed", error=type(error).__name__)  # the message could quote the address
            return "failed"
        if not response.is_success:
            log.warning("webhook failed", status=response.status_code)
        return "delivered" if response.is_success else "failed"
