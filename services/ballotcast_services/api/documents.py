"""The body of an HTTP answer, named and compressed once however often it is sent."""

import gzip
from dataclasses import dataclass
from typing import Self

from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES

from ballotcast.wire.hashes import content_hash

COMPRESSION_LEVEL = 5


@dataclass(frozen=True)
class Document:
    content: bytes
    media_type: str
    tag: str
    """The ETag, without its quotes."""
    compressed: bytes | None
    """None for pictures and fonts, which are compressed already."""

    @classmethod
    def of(cls, content: bytes, media_type: str, tag: str = "") -> Self:
        """Hash and compress the content, which for a large file is too slow for the event loop."""
        dense = media_type in DEFAULT_EXCLUDED_CONTENT_TYPES
        compressed = None if dense else gzip.compress(content, COMPRESSION_LEVEL, mtime=0)
        return cls(content, media_type, tag or content_hash(content), compressed)

    @property
    def size(self) -> int:
        return len(self.content) + len(self.compressed or b"")
