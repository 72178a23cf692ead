"""JSON as tables: the records at a path, such as "polls.answers", each beside its ancestors' fields."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from itertools import accumulate, chain, count
from typing import Any

from ballotcast.errors import InputError
from ballotcast.sources import limits
from ballotcast.sources.limits import check_limit

Rows = Iterator[tuple[int, list[str]]]
_Record = dict[str, Any]
_Path = tuple[str, ...]
_Visit = tuple[int, _Record, str | None, bool]
"""A record's level, itself, the path's next step, and whether it ends a row, as a listed one with no children does."""

ROOT, EACH = ".", "*"
"""In a path: the outermost list, and every value of an object that is keyed by place or id."""
MAX_PATHS = 20

STARTS_AS_JSON = re.compile(
    r"""\s*+(\[\s*+){0,99}[\[{](\s*+["']|\s*\n|(?<=\{)(\w+:|\}[,\]])|[\s\[\]{}]*+$)"""
)
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant={"NaN": ""}.get)
_SPACE = re.compile(r"\s*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def decode_json(text: str) -> Any:
    """Decode JSON, or JSON Lines as a list. Numbers stay as they are written."""
    check_limit(sum(map(text.count, ",[{")), limits.MAX_PACKED_CELLS, "values of JSON")
    documents, end = [], 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            document, end = _DECODER.raw_decode(text, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"the JSON is broken ({error}): mend it, or download it again") from error
    except RecursionError:
        _check_depth(limits.MAX_DEPTH + 1)
    return documents[0] if len(documents) == 1 else documents


def json_tables(document: Any, rows: str = "") -> dict[str, Callable[[], Rows]]:
    """Give by path the table at `rows`, or else the largest tables. A row's line is its number."""
    paths = [() if rows == ROOT else tuple(next(csv.reader(rows.splitlines() or [""], delimiter=".")))]
    if not rows:
        found = sorted(_paths(_records(document), (), type(document) is list), reverse=True)
        paths = [path for *_, path in found[:MAX_PATHS]] or [()]
    rows_at = partial(_rows, document, cache(partial(_keys, document)))
    return {
        ".".join(f'"{k}"' if "." in k else k for k in path) or ROOT: partial(rows_at, path) for path in paths
    }


def _check_depth(depth: int) -> None:
    check_limit(depth, limits.MAX_DEPTH, "levels of nested JSON", "save its records as a plain list")


def _is_nested(value: Any) -> bool:
    return type(value) is dict or (type(value) is list and not {dict, list}.isdisjoint(map(type, value)))


def _records(value: Any) -> list[_Record]:
    members = value if type(value) is list else [] if value is None else [value]
    return [each if type(each) is dict else {"value": each} for each in members]


def _paths(records: list[_Record], path: _Path, is_listed: bool) -> Iterator[tuple[int, int, _Path]]:
    """Find the number of records, the depth and the path of each table at or below these records."""
    _check_depth(len(path))
    if is_listed:
        yield len(records), len(path), path
    children: dict[str, list[Any]] = {}
    for record in records:
        for key, value in record.items():
            if _is_nested(value):
                children.setdefault(key, []).append(value)
    if _is_keyed(children, records):
        children = {EACH: [value for values in children.values() for value in values]}
    for key, values in children.items():
        below = [record for value in values for record in _records(value)]
        yield from _paths(below, (*path, key), key == EACH or list in map(type, values))


def _is_keyed(children: dict[str, list[Any]], records: list[_Record]) -> bool:
    """The keys are codes, or else their values are alike, and are many or have nothing beside them."""
    if all(re.fullmatch(r"[A-Z]{2}|\d+", key) for key in children):
        return bool(children)
    shapes = [_records(values[0])[0].keys() for values in children.values()]
    is_alike = all(2 * len(shape & shapes[0]) > len(shape) for shape in shapes if shape)
    return is_alike and len(children) > (1 if records[0].keys() <= children.keys() else 5)


def _fields(record: _Record, step: str | None, depth: int) -> dict[str, str]:
    """Flatten a record, but for the step that the path takes, and for tables of their own."""
    _check_depth(depth)
    fields = {}
    for key, value in record.items():
        if key == step or (step == EACH and isinstance(value, dict | list)):
            continue
        if not _is_nested(value):
            fields[key] = _cell(value)
        elif isinstance(value, dict) and sum(map(_is_nested, value.values())) < 50:
            fields |= {
                f"{key[:200]}.{inner}": cell for inner, cell in _fields(value, None, depth + 1).items()
            }
    return fields


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else _UNSTORABLE.sub("", value)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_cell, value)))
    return "" if value is None else json.dumps(value)


def _children(record: _Record, step: str | None) -> list[_Record]:
    if step != EACH:
        return [] if step is None else _records(record.get(step))
    return [
        {"key": key} | {("value.key" if name == "key" else name): cell for name, cell in child.items()}
        for key, value in record.items()
        if isinstance(value, dict | list)
        for child in _records(value) or [{}]
    ]


def _walk(records: list[_Record], path: _Path, level: int, is_listed: bool) -> Iterator[_Visit]:
    step = path[level] if level < len(path) else None
    for record in records:
        below = _children(record, step)
        yield level, record, step, step is None or (is_listed and not below)
        if below and step is not None:
            yield from _walk(below, path, level + 1, is_listed or step == EACH or type(record[step]) is list)


def _keys(document: Any, path: _Path) -> list[list[str]]:
    """List each level's keys, and refuse a table that is too large before any of its rows is made."""
    walk = partial(_walk, _records(document), path, 0, type(document) is list)
    keys: list[dict[str, str]] = [{} for _ in range(len(path) + 1)]
    rows, carried, size = sum(visit[-1] for visit in walk()), [0] * (len(path) + 2), 0
    for level, record, step, ends_row in walk():
        keys[level] |= (fields := _fields(record, step, level))
        limits.check_shape(rows, sum(map(len, keys)))
        carried[level + 1] = carried[level] + sum(map(len, fields.values()))
        size += ends_row * carried[level + 1]
    check_limit(size, limits.MAX_UNPACKED_BYTES, "characters, once each row has its ancestors' fields")
    return list(map(list, keys))


def _rows(document: Any, keys_at: Callable[[_Path], list[list[str]]], path: _Path) -> Rows:
    grid = reduce(lambda value, step: value.get(step) if type(value) is dict else None, path, document)
    if type(grid) is list and grid and all(type(row) is list and not _is_nested(row) for row in grid):
        limits.check_shape(len(grid) - 1, max(map(len, grid)))
        yield from enumerate((list(map(_cell, row)) for row in grid), 1)
        return
    keys = keys_at(path)
    uses = Counter(chain(*keys))
    owners = ["".join([f"{key}." for key in path[:n] if key != EACH][-1:]) for n in range(len(keys))]
    yield 0, [owners[n] * (uses[key] > 1) + key for n, level in enumerate(keys) for key in level]
    cells: list[str] = []
    lines, starts = count(1), [0, *accumulate(map(len, keys))]
    for level, record, step, ends_row in _walk(_records(document), path, 0, type(document) is list):
        fields = _fields(record, step, level)
        cells[starts[level] :] = [fields.get(key, "") for key in keys[level]]
        if ends_row:
            yield next(lines), cells + [""] * (starts[-1] - len(cells))
