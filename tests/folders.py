"""Static folders in tests: what they hold, a disk that is full, and a command that keeps one."""

import os
import resource
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.system import COMMAND


def contents(folder):
    """Each file's bytes, by path. A command may be writing the folder meanwhile."""
    found = {}
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        with suppress(FileNotFoundError):
            found[path.relative_to(folder).as_posix()] = path.read_bytes()
    return found


@contextmanager
def largest_file(size, pid=0):
    """A process, by default this one, can write no file that is larger, as if the disk were full."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


@contextmanager
def running(env, *arguments, **options):
    """A command that must not end by itself."""
    with subprocess.Popen([*COMMAND, *map(str, arguments)], env=env, **options) as process:
        try:
            yield process
            assert process.poll() is None
        finally:
            process.terminate()
