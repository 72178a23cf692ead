"""Child processes that cannot outlive this one, even if it is killed."""

import asyncio
import os
import signal
import socket
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from ballotcast.errors import UnavailableError

# The shell holds the reading end of a pipe from us, as its descriptor 1. However we end, the pipe closes
# and the shell signals the program. It exits when the program has.
_LIFELINE = """
signal=$1; shift
exec 1<&0
"$@" >&2 </dev/null &
program=$!
{ read -r _ <&1; kill -s "$signal" "$program"; } &
watcher=$!
wait "$program"; status=$?
kill "$watcher" 2>/dev/null; wait 2>/dev/null
exit "$status"
"""
_STOP_SECONDS = 20
_START_SECONDS = 300
"""After a crash, PostgreSQL first replays its log."""


@asynccontextmanager
async def child(
    command: Sequence[str | Path], log_file: Path, stop_signal: str = "TERM", **options: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """It has a session of its own, so that Ctrl-C reaches us first and things stop in order."""
    with log_file.open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _LIFELINE, "ballotcast-child", stop_signal, *command),
            stdin=asyncio.subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **options,
        )
    try:
        yield process
    finally:
        if process.stdin:
            process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), _STOP_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


async def until_started(
    process: asyncio.subprocess.Process, started: Callable[[], bool], name: str, log_file: Path
) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.returncode is None and time.monotonic() < deadline:
        if started():
            return
        await asyncio.sleep(0.01)
    raise UnavailableError(f"the private {name} server did not start: see {log_file}")
