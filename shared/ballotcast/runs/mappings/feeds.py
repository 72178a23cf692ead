"""How a feed's response is read, or why it waits for an editor. No feed is read by a new guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from ballotcast.errors import InputError
from ballotcast.runs.mappings.headings import compare_headings, looks_empty, looks_like_error
from ballotcast.runs.mappings.saved import choose_mapping, find_mapping, mapping_named
from ballotcast.sources.mapping import MappingNeededError, read_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from ballotcast.wire.files import NoUsableRowsError
from ballotcast.wire.mappings import constants_clause, file_mapping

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
    others_mappings: tuple[str, ...] = field(default=(), compare=False)
    """The names of the saved mappings that feeds with other addresses are read through."""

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


def _first_mapping(file: File, layout: FeedLayout, saved: Sequence[SavedMapping]) -> File:
    """Give a feed that was never read the saved mapping that fits it, unless that may be another source's."""
    file = choose_mapping(file, saved)
    mapping = file_mapping(file)
    if mapping and (layout.waiting or (mapping.constants and file.mapping_name in layout.others_mappings)):
        raise MappingNeededError(
            f"the saved mapping {file.mapping_name!r} fits its headings{constants_clause(mapping)},"
            " but it may be another source's"
        )
    return file


def read_response(
    content: bytes, layout: FeedLayout, saved: Sequence[SavedMapping], read: Callable[[File], T]
) -> Response[T]:
    """Read a response as the feed's earlier ones were, or a first one as a file would be.

    What is no table at all, such as an error page, is a failed fetch and not a change of headings.
    """

    def wait(why: object) -> Response[T]:
        return Response(replace(layout, waiting=str(why).replace("\0", "")))

    file = layout.file(content, saved)
    if (is_error := looks_like_error(content)) or looks_empty(content):
        try:
            read(file)
        except InputError:
            if is_error:  # its words are not quoted, since they may repeat a key
                raise InputError("it answered with a message, and no rows") from None
            return Response(layout, empty=True)
    if not (file.mapping or layout.mapping_name or layout.headings):
        try:
            file = _first_mapping(file, layout, saved)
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
            is_unknown = not (file.mapping or layout.headings or isinstance(error, NoUsableRowsError))
            return wait("its layout is not a known one" if is_unknown else error)
        raise
    return Response(FeedLayout(layout.mapping, file.mapping_name, change.headings or layout.headings), rows)


def waiting_text(name: str, why: str) -> str:
    return f"The feed {name} stores nothing until an editor says how it is read: {why}."


def checked_layout(
    mapping: str, name: str, saved: Sequence[SavedMapping], before: FeedLayout | None, *, is_file: bool
) -> FeedLayout:
    """Check the mapping that a feed is given, as its own or by name. Given none, it keeps its source's `before`."""
    if (mapping or name) and not is_file:
        raise InputError("only a feed of the format file takes a mapping", field="mapping")
    if mapping:
        read_mapping(mapping)
        return FeedLayout(mapping)
    if name:
        return FeedLayout(mapping_name=mapping_named(saved, name).name)
    return before if before and is_file else FeedLayout()
