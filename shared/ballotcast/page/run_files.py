"""What a folder must gain and lose to hold one Run's page."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path

import msgspec

from ballotcast.page import paths
from ballotcast.page.error_page import notices_in_place_of
from ballotcast.page.file_maker import make_files
from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.v1.forecast_pb2 import Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin


def leading_run_id(folder: Path) -> str:
    """Give the id of the Run whose forecast a folder has, or nothing."""
    with suppress(OSError, msgspec.DecodeError, LookupError):
        return str(msgspec.json.decode(Path(folder, "exports/toplines.json").read_bytes())[0]["run_id"])
    return ""


def run_update(
    folder: Path, makers: Mapping[str, Callable[[], bytes]], newsroom: Newsroom, notices: Sequence[Notice]
) -> Update:
    """Make a page's files, and list those of an earlier page that it lacks. A frozen Run's spares the night's."""
    withdrawn = max((each.withdraw_time.ToDatetime(UTC) for each in notices), default=None)
    outdated = {*paths.every_path(), *paths.old_data(folder, withdrawn)} - makers.keys()
    if paths.FINAL_FORECAST in makers:
        outdated -= {*paths.NIGHT_FILES, paths.PULSE}
    # A frame that only the night has may still be open somewhere, and must not be left showing its figures.
    nightly = outdated & {*paths.NIGHT_FILES, paths.FINAL_FORECAST}
    ended = notices_in_place_of(
        [path for path in nightly if Path(folder, path).exists()], newsroom, Bulletin()
    )
    return Update(dict(make_files(makers)), frozenset(outdated)) | ended
