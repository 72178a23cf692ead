"""What feeds answered, as it was served."""

import asyncio
import zlib
from collections.abc import Sequence

from ballotcast.runs.acts.inputs.feeds import without_password
from ballotcast.wire.hashing import content_hash
from ballotcast_services.runtime.database import Database


async def keep_responses(database: Database, feed: str, pages: Sequence[tuple[str, bytes]]) -> None:
    for url, content in pages:
        await database.value(
            "INSERT INTO ingest.feed_responses (feed, hash, url, content) VALUES ($1, $2, $3, $4)"
            " ON CONFLICT DO NOTHING",
            *(feed, content_hash(content), without_password(url)),
            await asyncio.to_thread(zlib.compress, content),
        )
