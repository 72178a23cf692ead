"""What feeds answered, as it was served. A response stays for good only if it stored something."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

from ballotcast.errors import InputError, LimitError
from ballotcast.runs.acts.inputs.feeds import without_password
from ballotcast.wire.hashes import content_hash
from ballotcast_services.runtime.database import Database, DatabaseUnavailableError

Fate = Literal["stored", "unchanged", "failed"]

_KEEP = "INSERT INTO ingest.feed_responses (feed, hash, url, content) VALUES ($1, $2, $3, $4) ON CONFLICT (feed, hash)"
_CLEAR = "DELETE FROM ingest.feed_responses WHERE NOT stored AND NOT failed"


@dataclass
class Responses:
    fate: Fate = "failed"


@asynccontextmanager
async def kept_responses(
    database: Database, feed: str, pages: Sequence[tuple[str, bytes]]
) -> AsyncIterator[Responses]:
    """Keep a fetch's pages during their import, and after it if they stored something or are the latest to fail."""
    hashes, responses = [content_hash(content) for _, content in pages], Responses()
    innocent = []  # those that are known to have stored nothing before
    rows = [
        (feed, name, without_password(url), await asyncio.to_thread(zlib.compress, content))
        for name, (url, content) in zip(hashes, pages, strict=True)
    ]
    for name, row in zip(hashes, rows, strict=True):
        if await database.value(
            f"{_KEEP} DO UPDATE SET stored = NULL, fetch_time = now() WHERE NOT feed_responses.stored RETURNING true",
            *row,
        ):
            innocent.append(name)
    try:
        yield responses
    except DatabaseUnavailableError:
        raise
    except Exception as failure:
        # Only a refusal is sure to have come before any row was stored.
        refused = isinstance(failure, InputError | LimitError)
        await _record_fate(database, feed, hashes, innocent if refused else [], "failed")
        raise
    await _record_fate(
        database, feed, hashes, innocent, responses.fate, rows if responses.fate == "stored" else ()
    )


async def _record_fate(
    database: Database,
    feed: str,
    hashes: list[str],
    innocent: list[str],
    fate: Fate,
    again: Sequence[tuple[object, ...]] = (),
) -> None:
    """`again` are rows to put back, since a second fetch of them may have found nothing new and cleared them."""
    async with database.transaction(lock="responses") as connection:
        await connection.executemany(f"{_KEEP} DO NOTHING", again)
        await connection.execute(
            "UPDATE ingest.feed_responses SET failed = $5 AND hash = ANY($2), stored = CASE"
            " WHEN $4 AND hash = ANY($2) THEN true WHEN hash = ANY($3) THEN coalesce(stored, false) ELSE stored END"
            " WHERE feed = $1 AND (hash = ANY($2) OR (failed AND $5))",
            *(feed, hashes, innocent, fate == "stored", fate == "failed"),
        )
        await connection.execute(_CLEAR)
