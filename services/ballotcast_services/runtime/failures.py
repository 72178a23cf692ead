"""The failures that an ordinary error handler would miss."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ordinary_failures() -> Iterator[None]:
    """Turn whatever `except Exception` would miss into an Exception, unless this task is being cancelled.

    A task that awaits a cancelled future gets `CancelledError` too, and would end without a word.
    """
    try:
        yield
    except (Exception, GeneratorExit):
        raise
    except BaseException as failure:
        task = asyncio.current_task()
        if isinstance(failure, asyncio.CancelledError) and task and task.cancelling():
            raise
        raise RuntimeError(f"the work raised {type(failure).__name__}") from failure
