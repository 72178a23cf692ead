"""A page's files, each made once and away from the event loop."""

import mimetypes
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import methodcaller
from typing import Any, Self

from ballotcast.wire.hashes import content_hash
from ballotcast_services.api.access import Caller
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.documents import Document

_SLOW = (".png", ".svg", ".csv", ".json")
"""Pictures and exports are costly work. The page's own files have a lane to themselves."""

mimetypes.add_type("font/woff2", ".woff2")


@dataclass(frozen=True)
class Recipe:
    """How to build a site, in a form that can be handed to another process."""

    pickled: bytes
    name: str

    @classmethod
    def of(cls, build: Callable[[], object]) -> Self:
        """`build` is picklable, such as a `partial` of a class, and gives an object that has `read(path)`."""
        pickled = pickle.dumps(build)
        return cls(pickled, content_hash(pickled))

    def with_options(self, **options: object) -> Self:
        """Give the recipe for the same site, built with further keyword arguments."""
        return self.of(partial(_build, self, **options))


def _build(recipe: Recipe, **options: object) -> Any:
    return pickle.loads(recipe.pickled)(**options)


@lru_cache(8)
def _site(recipe: Recipe) -> Any:
    return _build(recipe)


def _make(recipe: Recipe, read: Callable[[Any], bytes], media_type: str) -> Document:
    return Document.of(read(_site(recipe)), media_type)


async def page_file(
    capacity: Capacity, caller: Caller, recipe: Recipe, path: str, read: methodcaller | None = None
) -> Document:
    """Give `site.read(path)` as a document. `read` names another method of the site to call in its place."""
    read, slow = read or methodcaller("read", path), path.endswith(_SLOW) and not path.startswith("assets/")
    media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
    if slow:
        await capacity.pace.wait(caller, "file")
    key = (recipe.name, repr(read))
    return await capacity.compute(caller, key, _make, recipe, read, media_type, page=not slow)
