"""The moment at which a folder changes from one site to the next, which takes renames alone.

`writing` runs this file as a process of its own, so that it finishes even if its command is killed. It must start
in milliseconds, so it imports nothing of ours.
"""

import json
import os
import sys
from contextlib import suppress


def put_in_place(moves: list[tuple[str, str]], outdated: list[str]) -> None:
    """Rename each draft to its target, and then remove the `outdated` files.

    Only a new name can need room on the disk, so those go first, and are taken back if one fails.
    """
    new = [(draft, target) for draft, target in moves if not os.path.lexists(target)]
    try:
        for draft, target in new:
            os.rename(draft, target)
    except OSError:
        remove_files([target for _, target in new])
        raise
    for draft, target in moves:
        if os.path.lexists(draft):
            os.replace(draft, target)
    remove_files(outdated)


def remove_files(paths: list[str]) -> None:
    """Remove those of the files that exist, and each folder that this leaves empty."""
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        with suppress(OSError):  # it fails unless the folder is now empty
            os.rmdir(os.path.dirname(path))


if __name__ == "__main__":
    try:
        put_in_place(*json.load(sys.stdin))
    except OSError as error:
        sys.exit(error.errno)
