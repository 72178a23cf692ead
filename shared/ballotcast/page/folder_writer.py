"""Writing a site into a folder that a web server or a CDN may be reading. All of a write happens, or none of it."""

import errno
import fcntl
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

from ballotcast.errors import InputError, StateError
from ballotcast.page import renames

_DRAFTS, _DRAFTS_DIGITS = ".drafts-", 16
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FullDiskError(InputError):
    """There is no room for a write, which has changed nothing."""


@dataclass(frozen=True)
class Update:
    """What a folder must gain and lose, by path. The files are in an order that is safe to upload in."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    outdated: frozenset[str] = frozenset()

    def __or__(self, later: "Update") -> "Update":
        """Join two updates. Where they differ about a path, the later wins."""
        files = {path: content for path, content in self.files.items() if path not in later.outdated}
        return Update({**files, **later.files}, self.outdated.difference(later.files) | later.outdated)

    def under(self, home: str) -> "Update":
        """Give the same update as the folder above sees it. `home` ends with a slash."""
        files = {home + path: content for path, content in self.files.items()}
        return Update(files, frozenset(home + path for path in self.outdated))

    def write(self, folder: Path) -> None:
        write_files(folder, self.files.items(), sorted(self.outdated))


def write_files(folder: Path, files: Iterable[tuple[str, bytes]], outdated: Iterable[str] = ()) -> None:
    """Write the files and remove the `outdated` ones. Nothing changes until every file is on the disk as a draft.

    A file that already has its content is left alone, so that caches keep it.
    """
    folder = Path(folder)
    changed = {folder / path: content for path, content in files if not _holds(folder / path, content)}
    gone = [str(folder / path) for path in outdated if os.path.lexists(folder / path)]
    with _failures_named(folder), ExitStack() as stack:
        _sweep_drafts(folder)
        if not changed:
            renames.remove_files(gone)
            return
        for parent in dict.fromkeys([folder, *(target.parent for target in changed)]):
            _make_folder(parent, stack)
        drafts = folder / f"{_DRAFTS}{token_hex(_DRAFTS_DIGITS // 2)}"
        drafts.mkdir()
        stack.callback(shutil.rmtree, drafts, ignore_errors=True)
        stack.enter_context(_locked(drafts))
        moves = {str(target): str(drafts / str(number)) for number, target in enumerate(changed)}
        for target, content in changed.items():
            if target.is_dir():
                raise OSError(errno.EISDIR, f"{target} is a folder")
            _write_draft(Path(moves[str(target)]), content, target)
        if len(moves) + len(gone) == 1:
            renames.put_in_place(moves, gone)
        else:
            _rename_apart(moves, gone)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the folder, since two commands that wrote it at once could put an older file over a newer."""
    with ExitStack() as stack:
        with _failures_named(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(_locked(folder))
            except BlockingIOError:
                raise StateError(
                    f"another ballotcast command is writing {folder}: stop it, or choose another"
                ) from None
        yield


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    """Date the draft in a later second than the file that it replaces.

    HTTP's dates have whole seconds, so a web server would tell whoever has the earlier file that nothing has changed.
    """
    draft.write_bytes(content)
    with suppress(FileNotFoundError):
        earliest = int(target.stat().st_mtime) + 1
        if draft.stat().st_mtime < earliest:
            os.utime(draft, (earliest, earliest))


@contextmanager
def _failures_named(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise FullDiskError(
                f"cannot write {folder}: {error.strerror}; make room for a second copy of the site"
            ) from error
        raise InputError(f"cannot write {folder}: {error.strerror}; choose another folder") from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def _sweep_drafts(folder: Path) -> None:
    """Remove the drafts of a write that was killed. One that is under way locks its drafts before it has any."""
    for drafts in folder.glob(_DRAFTS + "[0-9a-f]" * _DRAFTS_DIGITS):
        with suppress(OSError):
            if any(drafts.iterdir()):
                with _locked(drafts):
                    shutil.rmtree(drafts)


def _make_folder(folder: Path, stack: ExitStack) -> None:
    """Make a folder that can be written. A new one goes again when the stack closes, unless it has gained a file."""
    for missing in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        missing.mkdir(exist_ok=True)
        stack.callback(_remove_if_empty, missing)
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, f"{folder} is read-only")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _rename_apart(moves: dict[str, str], gone: list[str]) -> None:
    command = [sys.executable, "-I", "-S", renames.__file__]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    assert process.stdin
    try:
        with process.stdin as pipe:
            pipe.write(json.dumps([moves, gone]).encode())
        process.wait()
    finally:
        process.wait()  # even after Ctrl-C, since the drafts are removed next
    if process.returncode:
        raise OSError(process.returncode, os.strerror(process.returncode))
