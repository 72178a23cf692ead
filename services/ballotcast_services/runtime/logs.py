"""Structured logs: one JSON object a line. Logging never raises, since every error handler relies on it."""

import logging
import os
import sys
from typing import Any, TextIO, cast

import structlog

from ballotcast_services.runtime.metrics import LOG_LINES_LOST

log: structlog.stdlib.BoundLogger = structlog.get_logger()


class Lines:
    """A file that drops and counts what it cannot take, as on a full disk.

    It writes past the stream's buffer, which would keep a failed line and fail again when it is closed.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._cut_short = stream, False

    def write(self, text: str) -> None:
        left = b"\n" * self._cut_short + text.encode(errors="backslashreplace")
        try:
            while left:
                left = left[os.write(self._stream.fileno(), left) :]
                self._cut_short = bool(left)
        except (OSError, ValueError):  # the second is for a closed file
            LOG_LINES_LOST.inc()

    def flush(self) -> None:
        """Nothing is held back."""


def _unfailing_logger(level: str) -> Any:
    filtering: Any = structlog.make_filtering_bound_logger(level)

    class Logger(filtering):  # type: ignore[misc]
        def _proxy_to_logger(self, *arguments: Any, **facts: Any) -> None:
            try:
                super()._proxy_to_logger(*arguments, **facts)
            except Exception:  # a fact that cannot be rendered
                LOG_LINES_LOST.inc()

    return Logger


def configure_logs(level: str, stream: TextIO = sys.stderr) -> None:
    """Libraries log only their warnings, since at lower levels they print addresses, which can hold secrets."""
    lines = cast(TextIO, Lines(stream))
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*shared, structlog.processors.JSONRenderer()],
        wrapper_class=_unfailing_logger(level),
        logger_factory=structlog.WriteLoggerFactory(lines),
    )
    handler = logging.StreamHandler(lines)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared, processor=structlog.processors.JSONRenderer()
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
