"""Saved mappings, and the choice of the one that a file is read through."""

from collections.abc import Sequence
from copy import copy
from operator import itemgetter

from ballotcast.errors import NotFoundError
from ballotcast.runs.mappings.headings import HeadingChange, compare_headings, fits_headings, quick_fit
from ballotcast.sources.mapping import MappingNeededError, read_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping


def find_mapping(saved: Sequence[SavedMapping], name: str) -> SavedMapping | None:
    return next((each for each in saved if each.name.casefold() == name.strip().casefold()), None)


def mapping_named(saved: Sequence[SavedMapping], name: str) -> SavedMapping:
    if found := find_mapping(saved, name):
        return found
    raise NotFoundError(
        f"no mapping of this kind is saved as {name[:100]!r}",
        hint="give a mapping's file, or see `ballotcast mappings list`",
    )


def fitting_mappings(content: bytes, saved: Sequence[SavedMapping]) -> list[SavedMapping]:
    if not saved:
        return []
    may_fit, read = quick_fit(content), ((each, read_mapping(each.mapping)) for each in saved)
    return [
        each
        for each, mapping in read
        if may_fit(each.headings, mapping) and fits_headings(content, each.headings, mapping)
    ]


def nearest_mapping(
    content: bytes, saved: Sequence[SavedMapping]
) -> tuple[SavedMapping, HeadingChange] | None:
    """Find the saved mapping whose headings have changed least, if it has kept twice as many as have come or gone."""
    may_fit, near = quick_fit(content), []
    for each in saved:
        if may_fit(each.headings, mapping := read_mapping(each.mapping)):
            change = compare_headings(content, each.headings, mapping)
            changed = len(change.added) + len(change.removed)
            if 0 < 2 * changed <= len(each.headings) - len(change.removed):
                near.append((changed, each, change))
    return min(near, key=itemgetter(0))[1:] if near else None


def choose_mapping(file: File, saved: Sequence[SavedMapping]) -> File:
    """Give the file with the mapping that it is read through: its own, the one that it names, or the one that fits.

    `saved` are the mappings of its kind. The answer has a `mapping_name` only if its mapping is one of them.
    """
    chosen = copy(file)
    if file.mapping:
        chosen.mapping_name = ""
        return chosen
    found = (
        [mapping_named(saved, file.mapping_name)]
        if file.mapping_name
        else fitting_mappings(file.content, saved)
    )
    if len(found) > 1:
        names = " and ".join(repr(each.name) for each in found)
        raise MappingNeededError(
            f"the saved mappings {names} fit its headings alike", hint="choose one with --mapping NAME"
        )
    if found:
        chosen.mapping, chosen.mapping_name = found[0].mapping, found[0].name
    return chosen
