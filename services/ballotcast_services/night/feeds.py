"""The addresses that are asked for a night's counts: which they are, and how each is fetched."""

import random
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from ballotcast.errors import UnavailableError
from ballotcast.runs.night.acts.feeds import without_secrets
from ballotcast.v1.night_pb2 import NightFeed
from ballotcast.wire.times import timestamp
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.http_fetch import Fetch

FETCH_SECONDS = 20
_SHOWN = ("name", "format", "interval_seconds", "error", "note", "mapping", "mapping_name", "waiting")


class RefusedError(UnavailableError):
    """A feed answered with an HTTP error."""

    def __init__(self, status: int, ap: bool) -> None:
        advice = {
            401: ": check BALLOTCAST_AP_KEY",
            403: ": the quota is spent, or BALLOTCAST_AP_KEY lacks access",
        }
        super().__init__(f"it answered HTTP {status}{advice.get(status, '') if ap else ''}")
        self.wait_seconds = random.uniform(5, 10) if status in (403, 429) else None
        """How long the AP asks a caller to wait when it is past its quota for the minute."""
        self.place_is_lost = status in (400, 404, 410)


async def put(connection: Connection, night_id: int, feed: NightFeed) -> None:
    """Add or replace a feed of a night whose row is locked. One with only a name is removed."""
    headings = await connection.fetchval(  # they hold while the source and its mapping are the same
        "DELETE FROM night.feeds WHERE night_id = $1 AND name = $2"
        " RETURNING CASE WHEN (url, mapping, mapping_name) = ($3, $4, $5) THEN headings END",
        *(night_id, feed.name, feed.url, feed.mapping, feed.mapping_name),
    )
    if feed.url:
        await connection.execute(
            "INSERT INTO night.feeds (night_id, name, format, url, interval_seconds,"
            " mapping, mapping_name, headings) VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8::text[], '{}'))",
            *(night_id, feed.name, feed.format, feed.url, feed.interval_seconds),
            *(feed.mapping, feed.mapping_name, headings),
        )
        await connection.execute(
            "UPDATE night.nights SET heard_time = coalesce(heard_time, now()) WHERE id = $1", night_id
        )


async def listed(connection: Connection, night_id: int, *, with_secrets: bool = False) -> list[NightFeed]:
    rows = await connection.fetch(
        f"SELECT url, success_time, {', '.join(_SHOWN)} FROM night.feeds WHERE night_id = $1 ORDER BY name",
        night_id,
    )
    return [
        NightFeed(
            url=row["url"] if with_secrets else without_secrets(row["url"]),
            success_time=row["success_time"] and timestamp(row["success_time"]),
            **{field: row[field] for field in _SHOWN},
        )
        for row in rows
    ]


def next_address(url: str, next_request: str) -> str:
    """Put the AP's next request on the feed's own host, so that no reply can send the key elsewhere or in clear."""
    own, asked = urlsplit(url), urlsplit(next_request)
    query = [pair for pair in parse_qsl(asked.query, keep_blank_values=True) if pair[0].lower() != "apikey"]
    return urlunsplit((own.scheme, own.netloc, asked.path, urlencode(query), ""))


async def fetch(url: str, ap_key: str | None) -> bytes:
    headers = {} if ap_key is None else {"x-api-key": ap_key, "Accept": "application/json"}
    asked = Fetch(url, paged=False, key_headers=headers)
    if failure := await asked.attempt(FETCH_SECONDS):
        raise RefusedError(asked.refusal_status, bool(headers)) if asked.refusal_status else failure
    [(_, content)] = asked.pages
    return content
