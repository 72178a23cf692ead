"""BALLOTCAST_HOME: its secrets, its logs, and which process is using its servers."""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ballotcast.errors import UnavailableError
from ballotcast.sources.home import home_folder

_MAX_LOG_BYTES = 10 * 2**20


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home_folder()
        self.private = self.folder / "private"
        self._notice = self.private / "running.json"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.private.mkdir(mode=0o700, exist_ok=True)
            (self.private / "lock").touch()
        except OSError as error:
            raise UnavailableError(
                f"cannot write to {self.folder} ({error.strerror}): set BALLOTCAST_HOME to a folder of your own"
            ) from error

    def write_private(self, name: str, text: str) -> Path:
        """Whole or not at all, and for its owner only."""
        path, partial = self.private / name, self.private / f"{name}.partial"
        try:
            partial.touch(mode=0o600)
            partial.write_text(text, encoding="utf-8")
            return partial.replace(path)
        except OSError as error:
            raise UnavailableError(f"cannot write to {self.private} ({error.strerror})") from error

    def secret(self, name: str) -> str:
        """Made on first use, by whoever has claimed the folder."""
        if not (self.private / name).exists():
            self.write_private(name, secrets.token_hex(24))
        return (self.private / name).read_text(encoding="utf-8").strip()

    def log_file(self, name: str) -> Path:
        path = self.private / f"{name}.log"
        if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        return path

    @contextmanager
    def claim(self) -> Iterator[int | None]:
        """The lock's descriptor, or None if another process has it.

        The servers inherit it, so after a crash the folder stays claimed until they have stopped.
        """
        with (self.private / "lock").open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                claimed = False
            else:
                claimed = True
                self._notice.unlink(missing_ok=True)
            yield lock.fileno() if claimed else None

    @contextmanager
    def advertised(self, settings: dict[str, str]) -> Iterator[None]:
        """Let other commands use what this process keeps running."""
        self.write_private(self._notice.name, json.dumps(settings))
        try:
            with self._notice.open("rb") as notice:
                fcntl.flock(notice, fcntl.LOCK_EX)
                yield
        finally:
            self._notice.unlink(missing_ok=True)

    def advertisement(self) -> dict[str, str] | None:
        """The settings of a process that is running now. A dead one's notice is no longer locked."""
        try:
            with self._notice.open("rb") as notice:
                try:
                    fcntl.flock(notice, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return dict(json.load(notice))
        except FileNotFoundError:
            pass
        return None
