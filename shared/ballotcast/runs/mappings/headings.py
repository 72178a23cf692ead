"""Whether a file has the headings that its source was read with before."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ballotcast.errors import InputError
from ballotcast.sources.header import headings_in, top_rows
from ballotcast.sources.mapped import heading_key, same_headings
from ballotcast.sources.mapping import IGNORE, SourceMapping
from ballotcast.sources.proposal import file_headings
from ballotcast.sources.sheets import open_sheets

_NAMED, _LONGEST_WRAPPING = 8, 2000
_SENTENCE = re.compile(rb"\w[^,;|\t\r\n]{0,200}(, [^,;|\t\r\n]{0,200})?")
"""One line, with at most one comma and no other separator."""


@dataclass(frozen=True)
class HeadingChange:
    headings: tuple[str, ...]
    """Those to remember. For JSON they include the optional keys that were seen before."""
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    matters: bool = False
    """False if the file can be read as before without asking anyone."""

    def __str__(self) -> str:
        parts = (("new", self.added), ("gone", self.removed))
        return "; ".join(f"{word}: {some_headings(names)}" for word, names in parts if names)


def some_headings(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(repr(name[:60]) for name in names[:_NAMED]) + more


def beyond(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(heading_key, others))
    return tuple(name for name in names if heading_key(name) not in keys)


def table_headings(content: bytes, mapping: SourceMapping | None) -> tuple[str, ...]:
    """Give none for what is no table. If the mapping's sheet or rows have gone, give those that the file has now."""
    for tried in (mapping, None) if mapping else (None,):
        try:
            headings = file_headings(content, tried)
        except InputError:
            continue
        return tuple(name.replace("\0", "") for name in headings) if len(headings) > 1 else ()
    return ()


def _json_rows(content: bytes, mapping: SourceMapping | None, found: Sequence[str]) -> list[list[str]] | None:
    """Give a JSON file's keys and rows under these headings or, if it has no such rows, its largest table."""
    path = mapping.file.rows if mapping else ""
    largest = None
    for rows in dict.fromkeys((path, "")):
        for sheet in open_sheets(content, rows):
            if not sheet.is_json:
                return None
            table = [cells for _, cells in sheet.rows()]
            if len(table) > 1 and same_headings(table[0], found):
                return table
            largest = largest or (None if rows else table)
    return largest


def _lists_in(value: object) -> list[list[object]]:
    if isinstance(value, dict):
        return [found for each in value.values() for found in _lists_in(each)]
    return [value] if isinstance(value, list) else []


def _short_json(content: bytes) -> object:
    try:
        return json.loads(content[:_LONGEST_WRAPPING])
    except (ValueError, RecursionError):
        return None


def looks_empty(content: bytes) -> bool:
    """Say whether a reply is short JSON whose every list is empty, as a source sends before it has any rows."""
    lists = _lists_in(document := _short_json(content))
    return document == {} or (bool(lists) and not any(lists))


def looks_like_error(content: bytes) -> bool:
    """Say whether a reply is a sentence, or short JSON that reports an error and has no other rows."""
    if isinstance(document := _short_json(content), dict):
        errors = {key for key, value in document.items() if key.lower().startswith("error") and value}
        return bool(errors) and not any(_lists_in({key: document[key] for key in document.keys() - errors}))
    return bool(_SENTENCE.fullmatch(content.strip()))


def compare_headings(content: bytes, known: Sequence[str], mapping: SourceMapping | None) -> HeadingChange:
    """Any change to a table's headings matters. JSON's optional keys come and go, so there only two do.

    They are a new key that every row has, and a new key that comes as one that is read goes. With no
    mapping, any key may be read.
    """
    found = table_headings(content, mapping)
    if not (known and found) or same_headings(known, found):
        return HeadingChange(found)
    if not (table := _json_rows(content, mapping, found)):
        return HeadingChange(found, beyond(found, known), beyond(known, found), matters=True)
    keys, *rows = table
    filled = {key: sum(bool(row[place]) for row in rows) for place, key in enumerate(keys)}
    added, removed = tuple(key for key in beyond(keys, known) if filled[key]), beyond(known, keys)
    read = [name for name, role in mapping.columns.items() if role != IGNORE] if mapping else known
    if added and (beyond(read, keys) or any(filled[key] == len(rows) for key in added)):
        return HeadingChange(tuple(keys), added, removed, matters=True)
    return HeadingChange((*known, *added), added, removed)


def fits_headings(content: bytes, known: Sequence[str], mapping: SourceMapping | None) -> bool:
    change = compare_headings(content, known, mapping)
    return bool(change.headings) and not change.matters


def quick_fit(content: bytes) -> Callable[[Sequence[str], SourceMapping], bool]:
    """Open a file once, and give a test that rules out most of the mappings which cannot fit it."""
    try:
        sheets = open_sheets(content)
        rows = [set(map(heading_key, headings_in(cells)[:-1])) for _, _, cells in top_rows(sheets)]
    except InputError:
        return lambda known, mapping: True
    paths = {"", *(sheet.name for sheet in sheets)} if any(sheet.is_json for sheet in sheets) else None

    def may_fit(known: Sequence[str], mapping: SourceMapping) -> bool:
        keys = set(map(heading_key, known))
        if paths and mapping.file.rows not in paths:
            return True
        return any(2 * len(row & keys) > len(row) for row in rows)

    return may_fit
