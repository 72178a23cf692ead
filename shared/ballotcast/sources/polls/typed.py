"""Polls that a person or a program gives field by field, checked as a file's rows are."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.polls.reader import polls_in
from ballotcast.sources.polls.wide import wide_layout
from ballotcast.sources.reading import NO_OPTIONS, Reading, ReadOptions
from ballotcast.sources.table import read_table

_MAY_BE_UNKNOWN = ("sample_size", "population")
_MARK = " (I)"


def typed_polls(
    polls: Sequence[Mapping[str, str]], cycle: Cycle, options: ReadOptions = NO_OPTIONS
) -> Reading:
    """Read polls given by the plain file's column names. Each one's `line` is its position, from 1.

    `others` may hold named candidates' shares, as `inputs.shares` writes them. `other` then includes those.
    """
    rows = [_as_columns(fields) for fields in polls]
    names = list(dict.fromkeys(name for row in rows for name in row))
    plain = wide_layout(cycle)
    needed = {name: spellings for name, spellings in plain.required.items() if name not in _MAY_BE_UNKNOWN}
    if not all("".join(row.values()) for row in rows):
        raise InputError(f"the poll is blank: give {', '.join(needed)}")
    optional = {name: spellings for name, spellings in plain.optional.items() if name not in plain.joined}
    layout = replace(
        plain,
        required=needed,
        optional={**plain.required, **optional},
        joined={},
        recognise=lambda name: "third" if name.endswith(_MARK) else plain.recognise and plain.recognise(name),
    )
    text = io.StringIO()
    csv.writer(text).writerows([names, *([row.get(name, "") for name in names] for row in rows)])
    try:
        table = read_table(text.getvalue().encode(errors="replace"), None, layout)
    except InputError as error:
        raise InputError(f"a poll needs {', '.join(needed)}, each given once") from error
    if unknown := [name for name in names if name.strip() not in table.headings.values()]:
        raise InputError(f"unknown field {unknown[0][:60]!r}: use the plain poll file's column names")
    lines = table.cells.index - 1
    rejected = tuple(replace(each, line=each.line - 1) for each in table.rejected)
    table = replace(
        table, cells=table.cells.set_axis(lines), unread=pd.DataFrame(index=lines), rejected=rejected
    )
    return polls_in(table, cycle, options)


def _as_columns(fields: Mapping[str, str]) -> dict[str, str]:
    """Give each candidate in `others` a column, and leave in `other` only what those do not account for."""
    row = {name: " ".join(value.split()) for name, value in fields.items() if name != "others" or value}
    if not row.get("others", "").startswith("{"):
        return row
    try:
        shares = read_shares(row.pop("others"))
        rest = round(float(row.pop("other", "") or 0) - sum(shares.values()), 4)
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(
            'other must be a number, and others percentages by name, like {"Candidate C": 7}'
        ) from error
    named = {f"{name}{_MARK}": f"{share:g}" for name, share in shares.items()}
    return row | named | ({"other": f"{rest:g}"} if rest > 0 else {})
