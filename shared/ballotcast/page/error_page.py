"""What a reader gets where there is no forecast to give: a page or a frame that says why, with the desk's note."""

from collections.abc import Collection
from http import HTTPStatus
from pathlib import Path, PurePosixPath

from ballotcast.page import bundle, notes, paths
from ballotcast.page.documents import notice
from ballotcast.page.folder_writer import FullDiskError, Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.v1.forecast_pb2 import Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin


def absence(
    newsroom: Newsroom,
    path: str,
    base: str,
    status: int,
    bulletin: Bulletin,
    withdrawn: Notice | None = None,
    *,
    field: str = "",
) -> bytes:
    """Make the page for an HTTP error at `path`. `withdrawn` is the notice of the very Run that was asked for.

    `field` is the part of the request that the error is about.
    """
    words = newsroom.words
    _ = words.gettext
    withdrawn = withdrawn or (bulletin.notices[0] if bulletin.notices and not bulletin.run_id else None)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        title, text = _("This page is not open to the public"), _("It needs a key from the newsroom.")
    elif status >= HTTPStatus.TOO_MANY_REQUESTS:
        title, text = _("We cannot show this just now"), _("This page will try again by itself.")
    elif field == "given":
        title, text = (
            _("We cannot show the scenario in this address"),
            _("Its conditions are mistyped, contradict each other, or are too unlikely together."),
        )
    elif withdrawn:
        title, text = _("These figures have been withdrawn"), notes.withdrawal(withdrawn, words).text
    elif bulletin.run_id or status == HTTPStatus.BAD_REQUEST:
        title, text = _("There is nothing at this address"), _("The link may be mistyped, or out of date.")
    else:
        title, text = (
            _("Nothing has been published here yet"),
            _("This page will show it as soon as there is."),
        )
    framed = "charts" in PurePosixPath(path).parts
    return notice(newsroom, title, text, base, framed=framed, notes=notes.desk_notes(bulletin, words))


def notices_in_place_of(files: Collection[str], newsroom: Newsroom, bulletin: Bulletin) -> Update:
    """Make each page and frame among some files say why it has no figures, and remove the others."""
    notices = {
        path: absence(newsroom, path, "../" * path.count("/"), HTTPStatus.NOT_FOUND, bulletin)
        for path in sorted(files)
        if path.endswith(".html")
    }
    pulse = [paths.PULSE] if newsroom.kept else []
    return Update(notices, frozenset(files).difference(notices, pulse))


def absence_update(files: Collection[str], newsroom: Newsroom, bulletin: Bulletin) -> Update:
    """Take down a static site's files with figures, and give it the assets that its notices need."""
    makers = bundle.asset_makers(newsroom, apart=False)
    assets = Update({path: make() for path, make in makers.items() if path != bundle.CHART_LIBRARY})
    return assets | notices_in_place_of(files, newsroom, bulletin)


def take_down(folder: Path, notices: Update) -> None:
    """Write an update that takes figures down. On a full disk, the figures go first and so make the room."""
    try:
        notices.write(folder)
    except FullDiskError:
        pages = frozenset(path for path in notices.files if path.endswith(".html"))
        Update(outdated=notices.outdated | pages).write(folder)
        notices.write(folder)
