"""The rule for two rows with one key: their order in the file never decides between them."""

import numpy as np
import pandas as pd

from ballotcast.inputs.kinds import Kind
from ballotcast.inputs.surveys import first_of_each, group_numbers
from ballotcast.sources.reading import Reading
from ballotcast.sources.values import Values

_PLAIN_NAMES = {"unit": "state", "stated": "released"}


def reading_of(values: Values, kind: Kind, rows: pd.DataFrame) -> Reading:
    """Return the sound ones of `rows`, which are indexed by line, with one row for each key."""
    rows = one_for_each_key(values, kind.check(values.sound_rows(rows)), kind.key, list(kind.columns))
    kept = kind.conform(rows).assign(line=rows.index.to_numpy("int64"))
    return Reading(kept, values.rejections(), values.table.layout.name, tuple(values.notes))


def continued_lines(values: Values, first_lines: "pd.Series[int]") -> dict[int, int]:
    """Reject the further lines of each rejected row, and return those of the others with their first lines."""
    faults = first_lines.map(pd.Series(values.faults, values.lines))
    values.share_faults(first_lines)
    further = first_lines[(faults == "") & (first_lines != first_lines.index)]
    return dict(zip(further.index.tolist(), further.tolist(), strict=True))


def one_for_each_key(
    values: Values, rows: pd.DataFrame, key: tuple[str, ...], facts: list[str]
) -> pd.DataFrame:
    """Keep one of each set of equal rows. Where rows with one key differ in their facts, reject them all."""
    rows = rows.sort_index(kind="stable")
    lines = rows.index.to_numpy("int64")
    keys = group_numbers(*(rows[name] for name in key))
    contents = group_numbers(keys, *(rows[name] for name in facts))
    first, first_equal = first_of_each(keys, lines), first_of_each(contents, lines)
    like_first = contents == contents[first]
    rival = np.where(like_first, first_of_each(keys, like_first, lines), first)
    disputed = contents[rival] != contents
    same = ", ".join(_PLAIN_NAMES.get(name, name) for name in key if name != "ballot_line")
    clashes = [
        f"line {n} gives other figures for the same {same}: keep the right one"
        for n in lines[rival[disputed]]
    ]
    values.reject_lines(lines[disputed], pd.Series(clashes, lines[disputed], "str"))

    # A line with several figures stands while any of them is its own.
    original = first_equal == np.arange(len(rows))
    copies = ~np.isin(lines, lines[original])
    repeats = [f"repeats line {n}" for n in lines[first_equal[copies]]]
    values.reject_lines(lines[copies], pd.Series(repeats, lines[copies], "str"), routine=True)
    return values.sound_rows(rows[original])
