"""The moment at which a folder changes from one site to the next, which takes renames alone.

`folder_writer` runs this file as a process of its own, so that it finishes even if its command is killed. It must start
in milliseconds, so it imports nothing of ours.
"""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path


def put_in_place(drafts: Mapping[str, str], outdated: Iterable[str]) -> None:
    """Rename each draft to the path under which it is listed, and then remove the `outdated` files.

    Only a new name can need room on the disk, so those go first, and are taken back if one fails.
    """
    drafts = dict(drafts)
    new = [target for target in drafts if not Path(target).exists()]
    try:
        for target in new:
            Path(drafts.pop(target)).replace(target)
    except OSError:
        remove_files(new)
        raise
    for target, draft in drafts.items():
        Path(draft).replace(target)
    remove_files(outdated)


def remove_files(paths: Iterable[str]) -> None:
    """Remove those of the files that exist, and each folder that this leaves empty."""
    for path in map(Path, paths):
        path.unlink(missing_ok=True)
        with suppress(OSError):  # it fails unless the folder is now empty
            path.parent.rmdir()


if __name__ == "__main__":
    try:
        put_in_place(*json.load(sys.stdin))
    except OSError as error:
        sys.exit(error.errno)
