"""A part of a kept folder that takes seconds to make. It is made in the background, so that nothing waits for it."""

import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Generic, TypeVar

from ballotcast.page.folder_writer import Update

News = TypeVar("News")
RETRY_SECONDS = 5.0
_LONGEST_SECONDS = 120
"""A part that has been behind for longer than this is not merely being drawn."""


@dataclass(frozen=True)
class Edition(Generic[News]):
    """All that a part's files are made from."""

    basis: object
    """If this changes while the files are being made, they are wrong, and are never written."""
    news: News
    """If this does, they are only a little late. So a long backfill cannot keep every update out."""


class Part(Generic[News]):
    def __init__(self, background: Executor) -> None:
        self._background = background
        self.written: Edition[News] | None = None
        """What the folder has, if that is known."""
        self.failure: Exception | None = None
        self._job: tuple[Edition[News], Future[Update]] | None = None
        self._current_time = self._retry_time = 0.0

    @property
    def is_kept(self) -> bool:
        """Tell whether the folder has the latest edition, or is about to."""
        is_recent = time.monotonic() - self._current_time < _LONGEST_SECONDS
        return bool(self.written) and not self.failure and is_recent

    def advance(
        self, wanted: Edition[News], make: Callable[[], Update], write: Callable[[Update], None]
    ) -> None:
        """Write what has been made, and begin on `wanted` if the folder lacks it. What fails is tried again."""
        if self._job:
            edition, made = self._job
            if edition.basis != wanted.basis or (self.failure and made.done() and edition != wanted):
                made.cancel()
                self._job = None
            elif made.done() and time.monotonic() >= self._retry_time:
                self._finish(edition, made, write)
        if wanted == self.written:
            self._current_time, self.failure = time.monotonic(), None
        elif not self._job and time.monotonic() >= self._retry_time:
            self._job = wanted, self._background.submit(make)

    def _finish(self, edition: Edition[News], made: Future[Update], write: Callable[[Update], None]) -> None:
        try:
            write(made.result())
        except Exception as failure:
            self.failure, self._retry_time = failure, time.monotonic() + RETRY_SECONDS
            if made.exception():  # files that only could not be written need not be made again
                self._job = None
        else:
            self.written, self.failure, self._job = edition, None, None
            self._current_time = time.monotonic()
