"""A disk of the test's own, which it can fill without touching the machine's."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import psutil

_BLOCK = 4096


class Disk:
    """A small file system in memory or, where the test may not mount one, an ordinary folder."""

    def __init__(self, folder, mounted):
        self.folder, self.mounted = folder, mounted

    def full(self, process):
        """No file can grow. Without a file system to fill, the process's files are made unwritable instead."""
        return self._filled() if self.mounted else self.unwritable(process)

    @contextmanager
    def _filled(self):
        filler = self.folder / "filler"
        try:
            with filler.open("wb", buffering=0) as file:
                for size in (2**20, _BLOCK):
                    _write_until_full(file, bytes(size))
            for log in self.folder.rglob("*.log"):  # or the next lines would still fit in its last block
                with log.open("ab", buffering=0) as file:
                    _write_until_full(file, b"\n" * _BLOCK)
            yield
        finally:
            filler.unlink()

    @contextmanager
    def unwritable(self, process):
        """The kernel refuses every write to a file by the process and its descendants.

        A full disk does the same once PostgreSQL needs a new file for its write-ahead log, and PostgreSQL panics.
        """
        _limit_file_size(process, "0")
        try:
            yield
        finally:
            _limit_file_size(process, "unlimited")


def _write_until_full(file, block):
    try:
        while True:
            file.write(block)
    except OSError as error:
        assert error.errno == errno.ENOSPC


def _limit_file_size(process, limit):
    """A process that starts meanwhile inherits its parent's old limit, so this goes on until it finds no new one."""
    root, done = psutil.Process(process.pid), set()
    while left := [each for each in (root, *root.children(recursive=True)) if each not in done]:
        for each in left:
            with suppress(psutil.NoSuchProcess):
                # Root's PostgreSQL runs as another user, and root in a container may not limit another's process.
                account = {} if os.geteuid() else {"user": each.uids().real, "group": each.gids().real}
                command = ["prlimit", f"--pid={each.pid}", f"--fsize={limit}:"]
                result = subprocess.run(command, capture_output=True, text=True, **account)
                assert not (result.returncode and each.is_running()), result.stderr
        done.update(left)


@contextmanager
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]
    mounted = bool(shutil.which("mount")) and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield Disk(folder, mounted)
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
