"""Finds a file's header by a mapping's headings, and the layout that the mapping's roles make."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ballotcast.sources.header import (
    Header,
    Layout,
    headings_in,
    role_of,
    squash,
    top_rows,
    without_footnotes,
)
from ballotcast.sources.mapping import IGNORE, SHARE, MappingNeededError, SourceMapping
from ballotcast.sources.sheets import Sheet

LABEL_ROLES = ("office", "stage", "cycle", "year", "subpopulation", "question", "district", "county", "notes")
"""Any kind of file may have these, in any number of columns. They say which rows are wanted."""
MAY_BE_UNKNOWN = ("start_date", "sample_size", "population")
"""A plain file needs these to be known as one. A mapping may do without them."""
_SETTLED_BY_LABELS = ("office", "cycle", "subpopulation", "question")


def _unfit(message: str) -> MappingNeededError:
    return MappingNeededError(message, hint="correct the mapping that --mapping gives")


def heading_key(heading: str) -> str:
    return " ".join(without_footnotes(heading).casefold().split())


def same_headings(first: Iterable[str], second: Iterable[str]) -> bool:
    """Say whether two files have the same columns, in any order, case and spacing."""
    return set(map(heading_key, first)) == set(map(heading_key, second))


def places_of(named: Iterable[str], headings: Sequence[str]) -> dict[str, int]:
    """Find the position of each heading that a mapping names, as it is written or else by its letters."""
    found = {key(each): place for key in (squash, heading_key) for place, each in enumerate(headings)}
    keys = {each: heading_key(each) if heading_key(each) in found else squash(each) for each in named}
    return {each: found[key] for each, key in keys.items() if key and key in found}


def mapped_row(
    sheets: Iterable[Sheet], mapping: SourceMapping, required: bool = True
) -> tuple[Sheet, int, list[str]] | None:
    """Return the row that has every heading which the mapping reads."""
    roles = {each: squash(role) for each, role in mapping.columns.items() if squash(role) != IGNORE}
    # JSON's keys come and go. Without a place or a label, though, a row would mean something else.
    needed = [each for each in roles if not mapping.file.rows or roles[each] == "state"] + [*mapping.labels]
    found: list[tuple[Sheet, int, list[str]]] = []
    lacking = needed
    for sheet, line, cells in top_rows(sheets, mapping.file.sheet):
        places = places_of([*needed, *mapping.columns], headings_in(cells))
        lacking = min(lacking, [each for each in needed if each not in places], key=len)
        if places and set(needed) <= set(places) and (not found or found[-1][0] is not sheet):
            found.append((sheet, line, cells))
            if not sheet.is_worksheet:
                break
    if len(found) == 1 or not required:
        return found[0] if found else None
    if found:
        names = ", ".join(repr(sheet.name) for sheet, _, _ in found)
        raise _unfit(f"several sheets have the mapping's headings ({names})")
    names = ", ".join(repr(each[:60]) for each in (lacking or [*mapping.columns])[:5])
    raise _unfit(f"the mapping reads {names}, but the file has no such heading")


def mapped_header(sheets: Iterable[Sheet], layouts: Sequence[Layout], mapping: SourceMapping) -> Header:
    found = mapped_row(sheets, mapping)
    assert found
    sheet, line, cells = found
    header = closest_layout(Header(sheet, line, cells, layouts[0], {}), layouts, mapping)
    if unread := [role for role in header.roles.values() if role not in LABEL_ROLES]:
        known = ", ".join(map(role_of, header.layout.heading_keys))
        raise _unfit(
            f"the mapping's role {unread[0][:60]!r} is given twice, or is not one of the {header.layout.name} "
            f"layout's: {known}"
        )
    if header.missing:
        raise _unfit(
            f"the mapping gives no {' or '.join(header.missing)}: give a column that role, or give it as a "
            f"constant{header.layout.advice}"
        )
    return header


def closest_layout(header: Header, layouts: Sequence[Layout], mapping: SourceMapping) -> Header:
    """Place the mapping's columns, and its constants after them, in the layout that they fit best."""
    headings = headings_in(header.cells)
    roles = {
        place: _role(mapping.columns[each]) for each, place in places_of(mapping.columns, headings).items()
    }
    for place in places_of(mapping.labels, headings).values():
        if roles.get(place) in _SETTLED_BY_LABELS:
            del roles[place]
    for heading, place in places_of(mapping.names, headings).items():
        headings[place] = mapping.names[heading]
    roles |= {len(headings) + number: _role(role) for number, role in enumerate(mapping.constants)}
    headings += mapping.constants
    roles = {place: role for place, role in sorted(roles.items()) if role != IGNORE}
    return min(
        (_in_layout(replace(header, names=headings, roles=roles), layout) for layout in layouts),
        key=lambda each: len(each.missing) + sum(role not in LABEL_ROLES for role in each.roles.values()),
    )


def _role(text: str) -> str:
    return "_".join(text.lower().split()) or IGNORE


def _in_layout(header: Header, layout: Layout) -> Header:
    """What is left in `roles` is what the layout does not read."""
    places: dict[str, list[int]] = {}
    left = dict(header.roles)
    for place, role in header.roles.items():
        family = layout.share(header.names[place]) if layout.share else None
        if family and role in (SHARE, family):
            places[f"{family} {place}" if family in places else family] = [place]
            del left[place]
    for name, spellings in layout.heading_keys.items():
        by_role = {squash(role): place for place, role in reversed(left.items())}
        if name not in places and (key := next(filter(by_role.__contains__, spellings), "")):
            places[name] = [by_role[key]]
            del left[by_role[key]]
    required = {name: each for name, each in layout.required.items() if name not in MAY_BE_UNKNOWN}
    return replace(header, layout=layout, places=places, roles=left, required=required)
