"""Election night's files. However fast counts come and readers ask, each file is made only so often."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ballotcast.page import paths
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite, acts_of
from ballotcast.v1.forecast_service_pb2 import Night
from ballotcast_services.api.access import Caller
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.documents import Document
from ballotcast_services.api.page_files import Recipe, page_file

_ATTEMPTS = 3


def _rest_seconds(path: str) -> float:
    """Say how long a file may lag behind the counts. It never lags behind a call or the switch."""
    if path.endswith((".png", ".svg")):
        return 10
    return 1 if path in (paths.INDEX, paths.HEADLINE) else 2


@dataclass(frozen=True)
class _Moment:
    night: Night
    acts: object
    files: set[str]
    recipe: Recipe


class NightPages:
    def __init__(self, capacity: Capacity, newsroom: Newsroom) -> None:
        self._capacity, self._newsroom = capacity, newsroom
        self._latest: dict[str, _Moment] = {}
        """By the page's address."""
        self._in_use: dict[tuple[str, str], tuple[_Moment, float]] = {}
        """By address and path: the moment that readers get, and since when."""

    async def file(
        self, caller: Caller, current: Callable[[], Night | None], address: str, path: str
    ) -> Document | None:
        """Give a file of the night that `current` gives, or None if there is no night or the file is not its own."""
        document = made_from = None
        for _ in range(_ATTEMPTS):  # the desk may retract a call while a picture is being drawn
            if not ((night := current()) and (moment := self._moment(night, address, path))):
                return None
            if moment.acts == made_from:
                break
            document, made_from = await page_file(self._capacity, caller, moment.recipe, path), moment.acts
        return document

    def _moment(self, night: Night, address: str, path: str) -> _Moment | None:
        latest = self._latest.get(address)
        if not latest or latest.night is not night:
            recipe = Recipe.of(partial(NightSite, night, self._newsroom, served_at=address))
            files = paths.night_files([unit.code for unit in night.forecast.units])
            latest = self._latest[address] = _Moment(night, acts_of(night), files, recipe)
        if path not in latest.files:
            return None
        used, since = self._in_use.get((address, path), (None, 0.0))
        now = time.monotonic()
        if used and (used is latest or (used.acts == latest.acts and now - since < _rest_seconds(path))):
            return used
        self._in_use[address, path] = latest, now
        return latest
