"""What feeds answered, as it was served. A response stays if it stored a row, or is its feed's latest to fail."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ballotcast.runs.acts.inputs.feeds import without_password
from ballotcast.wire.hashes import content_hash
from ballotcast_services.runtime.database import Connection

_KEEP = """
    INSERT INTO ingest.feed_responses (feed, hash, url, content, stored, failed) VALUES ($1, $2, $3, $4, $5, NOT $5)
    ON CONFLICT (feed, hash) DO UPDATE SET stored = feed_responses.stored OR $5, failed = NOT $5
"""


@dataclass(frozen=True)
class Responses:
    """The pages of one fetch, each as its hash, its address and its compressed content."""

    feed: str
    pages: Sequence[tuple[str, str, bytes]] = ()

    @classmethod
    def of(cls, feed: str, pages: Sequence[tuple[str, bytes]]) -> Self:
        return cls(
            feed, [(content_hash(page), without_password(url), zlib.compress(page)) for url, page in pages]
        )

    async def keep_as_stored(self, connection: Connection) -> None:
        """Keep the pages for good, in the transaction that stores their rows."""
        await connection.executemany(_KEEP, [(self.feed, *page, True) for page in self.pages])

    async def keep_as_failed(self, connection: Connection) -> None:
        """Keep the pages in place of those of the feed's last failure."""
        if not self.pages:
            return
        await connection.execute(
            "UPDATE ingest.feed_responses SET failed = false WHERE feed = $1 AND failed", self.feed
        )
        await connection.executemany(_KEEP, [(self.feed, *page, False) for page in self.pages])
        await connection.execute(
            "DELETE FROM ingest.feed_responses WHERE feed = $1 AND NOT stored AND NOT failed", self.feed
        )
