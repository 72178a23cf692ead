"""How a feed's response is read, or why it waits for an editor. No feed is read by a new guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ballotcast.errors import InputError
from ballotcast.runs.mappings.headings import compare_headings, looks_empty
from ballotcast.runs.mappings.saved import choose_mapping, find_mapping, mapping_named
from ballotcast.sources.mapping import MappingNeededError, read_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from ballotcast.wire.files import NoUsableRowsError
from ballotcast.wire.mappings import file_mapping

T = TypeVar("T")


@dataclass(frozen=True)
class FeedLayout:
    """What a feed knows of its source. With neither mapping, it reads a plain file or a publisher's."""

    mapping: str = ""
    mapping_name: str = ""
    headings: tuple[str, ...] = ()
    """Those that it was last read with. It has none until it is first read."""
    waiting: str = ""
    """Why it waits for an editor."""

    def file(self, content: bytes, saved: Sequence[SavedMapping]) -> File:
        """Give a response with the mapping that the feed has, if it still has one."""
        if named := find_mapping(saved, self.mapping_name):
            return File(content=content, mapping=named.mapping, mapping_name=named.name)
        return File(content=content, mapping=self.mapping)


@dataclass(frozen=True)
class Response(Generic[T]):
    layout: FeedLayout
    """As it is to stand."""
    read: T | None = None
    """None if the feed waits, or the response is empty."""
    empty: bool = False
    """True if the response has no rows, and so tells nothing of the layout."""


def read_response(
    content: bytes, layout: FeedLayout, saved: Sequence[SavedMapping], read: Callable[[File], T]
) -> Response[T]:
    """Read a response as the feed's earlier ones were, or a first one as a file would be.

    What is no table at all, such as an error page, is a failed fetch and not a change of headings.
    """

    def wait(why: object) -> Response[T]:
        return Response(replace(layout, waiting=str(why).replace("\0", "")))

    file = layout.file(content, saved)
    if looks_empty(content):
        try:
            read(file)
        except InputError:
            return Response(layout, empty=True)
    # One that waits already is let go only by an editor: a mapping saved for another feed may have other constants.
    if not (file.mapping or layout.mapping_name or layout.headings or layout.waiting):
        try:
            file = choose_mapping(file, saved)
        except MappingNeededError as error:
            return wait(error)
        layout = replace(layout, mapping_name=file.mapping_name)
    change = compare_headings(content, layout.headings, file_mapping(file))
    if layout.mapping_name and not file.mapping:
        return wait(f"its mapping {layout.mapping_name!r} was removed")
    changed = f"its headings have changed ({change})"
    if change.matters:
        return wait(changed)
    try:
        rows = read(file)
    except InputError as error:
        if change.added or change.removed:
            return wait(changed)
        is_bad_data = layout.headings and isinstance(error, NoUsableRowsError)
        if change.headings and isinstance(error, MappingNeededError) and not is_bad_data:
            return wait(error)
        raise
    return Response(FeedLayout(layout.mapping, file.mapping_name, change.headings or layout.headings), rows)


def waiting_text(name: str, why: str) -> str:
    return f"The feed {name} stores nothing until an editor says how it is read: {why}."


def checked_layout(mapping: str, name: str, saved: Sequence[SavedMapping], *, is_file: bool) -> FeedLayout:
    """Check the mapping that a new feed is given, as its own or by name."""
    if (mapping or name) and not is_file:
        raise InputError("only a feed of the format file takes a mapping")
    if mapping:
        read_mapping(mapping)
        return FeedLayout(mapping)
    return FeedLayout(mapping_name=name and mapping_named(saved, name).name)
