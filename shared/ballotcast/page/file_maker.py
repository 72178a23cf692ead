"""Making all of a site's files at once, on more than one core."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from ballotcast.page.bundle import CHART_LIBRARY
from ballotcast.page.converter import own_process


def make_files(makers: Mapping[str, Callable[[], bytes]]) -> list[tuple[str, bytes]]:
    """Make every file, and give them in the makers' order. Other processes draw the pictures meanwhile."""

    def make_apart(paths: list[str]) -> dict[str, bytes]:
        with own_process():
            return {path: makers[path]() for path in paths}

    pictures = [path for path in makers if "charts/" in path and path.endswith((".svg", ".png"))]
    # Pillow lets other threads run while it draws and packs a card.
    cards = [path for path in makers if "cards/" in path and path not in pictures]
    lots = [pictures, cards, [path for path in makers if path == CHART_LIBRARY]]
    with ThreadPoolExecutor(len(lots)) as threads:
        drawn = threads.map(make_apart, lots)
        made = {path: make() for path, make in makers.items() if not any(path in lot for lot in lots)}
        for lot in drawn:
            made |= lot
    return [(path, made[path]) for path in makers]
