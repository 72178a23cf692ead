"""What every product's site has in common: a list of files, each made when it is first asked for."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ballotcast.errors import NotFoundError
from ballotcast.page import bundle
from ballotcast.page.cards import Card, draw_card
from ballotcast.page.charts.chart import Chart
from ballotcast.page.converter import own_process
from ballotcast.page.documents import Head, document, version_of
from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.pictures import picture_makers


class SiteBuilder:
    """By itself this has only the assets. A product's site adds a function for each of its files to `_makers`.

    `contents` are all that the files are made from, and name the site's version. `home` is the site's address under
    the newsroom's, such as "trackers/approval/". A site that is `served` by the api has absolute links, and draws
    its pictures in other processes.
    """

    def __init__(self, newsroom: Newsroom, *contents: bytes, home: str = "", served: bool = False) -> None:
        self.newsroom, self._home, self._served = newsroom, home, served
        self._version = version_of(newsroom, *contents, repr((home, served)).encode())
        self._makers = bundle.asset_makers(newsroom, apart=served)
        self._values: dict[str, object] = {"files": self._makers.keys(), "version": self._version}
        """What every template of the site is given."""

    def paths(self) -> list[str]:
        """List the files in the order in which they were added, which begins with the assets."""
        return list(self._makers)

    def read(self, path: str) -> bytes:
        if path not in self._makers:
            raise NotFoundError(f"the page has no file {path!r}")
        return self._makers[path]()

    def update(self, folder: Path) -> Update:
        """Make this site's files, and list those of an earlier site in the folder that this one lacks."""
        outdated = frozenset(self._replaced(Path(folder))).difference(self._makers)
        return Update(make_files(self._makers), outdated)

    def write(self, folder: Path) -> None:
        """Write this site's files, remove those of an earlier site that this one lacks, and leave all others."""
        self.update(folder).write(folder)

    def _replaced(self, folder: Path) -> Iterable[str]:
        """List the paths at which an earlier site of this kind may have left figures in the folder."""
        return ()

    def _add_pictures(self, name: str, chart: Callable[[], Chart], stamp: str, warning: str = "") -> None:
        self._makers |= picture_makers(
            f"charts/{name}", chart, self.newsroom, stamp, apart=self._served, warning=warning
        )

    def _add_card(self, path: str, card: Callable[[], Card]) -> None:
        self._makers[path] = lambda: draw_card(card(), self.newsroom)

    def _base(self, path: str) -> str:
        """Give what leads from the document at `path` to the site's own folder."""
        return f"/{self._home}" if self._served else "../" * path.count("/")

    def _document(self, template: str, path: str, head: Head, /, **values: object) -> bytes:
        """Render the page or frame at `path`. The head's address and card are paths in this site."""
        head = replace(
            head,
            base=self._base(path),
            version=self._version,
            address=self._home + head.address,
            card=self._home + head.card,
        )
        return document(self.newsroom, template, head, **self._values, **values)


def make_files(makers: Mapping[str, Callable[[], bytes]]) -> dict[str, bytes]:
    """Make every file, and give them in the makers' order. Other processes draw the pictures meanwhile."""

    def make_apart(paths: list[str]) -> dict[str, bytes]:
        with own_process():
            return {path: makers[path]() for path in paths}

    pictures = [path for path in makers if path.startswith("charts/") and not path.endswith(".html")]
    # Pillow lets other threads run while it draws and packs a card.
    cards = [path for path in makers if path.startswith("cards/")]
    lots = [pictures, cards, [bundle.CHART_LIBRARY]]
    with ThreadPoolExecutor(len(lots)) as threads:
        drawn = threads.map(make_apart, lots)
        made = {path: make() for path, make in makers.items() if not any(path in lot for lot in lots)}
        for lot in drawn:
            made |= lot
    return {path: made[path] for path in makers}
