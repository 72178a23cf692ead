"""Stored rows written as each kind's plain file, which the readers read back as the same rows."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import EXPERTS, FLAG, NUMBER, RATINGS, WHOLE, Kind, KindRows
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.kinds.ratings import LETTERS
from ballotcast.sources.readers import read_input

_HEADINGS = {"unit": "state", "embargo_until": "embargo", "ballot_size": "candidates"}
_STRENGTHS = ("Toss-up", "Tilt", "Lean", "Likely", "Safe")
_RATINGS = {
    sign * strength: f"{word} {party}" if strength else word
    for strength, word in enumerate(_STRENGTHS)
    for sign, party in ((1, "Democratic"), (-1, "Republican"))
}


def headings(kind: Kind) -> list[str]:
    """List the headings of a kind's plain file."""
    names = [_HEADINGS.get(name, name) for name in kind.columns if name != "field"]
    return [*names, "grade"] if kind is RATINGS else names


def plain_cells(kind: Kind, rows: KindRows) -> list[dict[str, str]]:
    """Spell each row's cells by their headings. An unknown value is empty."""
    columns = {_HEADINGS.get(name, name): _spelled(rows[name]) for name in kind.columns if name != "field"}
    if kind is EXPERTS:
        columns["rating"] = [_RATINGS[rating] for rating in rows["rating"].tolist()]
    elif kind is RATINGS:
        steps = (rows["score"] * (len(LETTERS) - 1) / 100).tolist()
        columns["grade"] = [LETTERS[round(step)] if step >= 0 else "" for step in steps]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _spelled(cells: "pd.Series[Any]") -> list[str]:
    if cells.dtype.kind == "M":
        is_time = cells.name == "embargo_until"
        texts = np.datetime_as_string(
            cells.to_numpy(), "s" if is_time else "D", "UTC" if is_time else "naive"
        )
        return np.where(cells.isna(), "", texts).tolist()  # type: ignore[no-any-return]
    if cells.dtype.kind == "f":
        return [f"{value:.12g}" if value == value else "" for value in cells.tolist()]
    if cells.dtype.kind == "b":
        return ["yes" if value else "no" for value in cells.tolist()]
    return list(map(str, cells.tolist()))


def typed_cells(kind: Kind, cells: Mapping[str, str]) -> dict[str, object]:
    """Turn one row's cells into JSON's values: numbers, flags, and shares by name. An unknown number is None."""
    typed: dict[str, object] = {heading: cells[heading] for heading in headings(kind)}
    for name, dtype in kind.columns.items():
        cell = cells.get(heading := _HEADINGS.get(name, name), "")
        if name in ("others", "shares"):
            typed[heading] = read_shares(cell)
        elif dtype == FLAG:
            typed[heading] = cell == "yes"
        elif dtype in (NUMBER, WHOLE) and name != "rating":
            typed[heading] = (int(cell) if cell.isdigit() else float(cell)) if cell else None
    return typed


def figure_names(kind: Kind) -> list[str]:
    """List the columns that hold a row's figures, as against those that say what the row is about."""
    return [name for name, dtype in kind.columns.items() if dtype in (NUMBER, WHOLE) and name not in kind.key]


def figure_of(name: str, cell: str) -> float:
    """Return the number for which `plain_cells` wrote a cell."""
    if name == "rating":
        return next(rating for rating, words in _RATINGS.items() if words == cell)
    return float(cell or "nan")


def reread(kind: Kind, cells: Mapping[str, str], changes: Mapping[str, str], cycle: Cycle) -> dict[str, str]:
    """Check new figures for a row as a file's would be checked, and return them as `plain_cells` spells them."""
    allowed = [*figure_names(kind), *(["grade"] if kind is RATINGS else [])]
    if not changes or not set(changes) <= set(allowed):
        raise InputError(
            f"give a new value for {' or '.join(allowed)}; for anything else, retract the row", field="cells"
        )
    row = {**cells, **({"score": ""} if "grade" in changes else {}), **changes}
    if (
        "votes" in row
        and "votes" not in changes
        and float(cells["dem"]) + float(cells["rep"]) == float(cells["votes"] or 0)
    ):
        row["votes"] = ""  # the reader sums the two counts again
    text = io.StringIO()
    csv.writer(text).writerows([row.keys(), row.values()])
    reading = read_input(kind, text.getvalue().encode(), cycle)
    if reading.rejected:
        fault = reading.rejected[0]
        raise InputError(f"as amended, {fault.reason}", field=f"cells.{fault.column or min(changes)}")
    amended = plain_cells(kind, kind.conform(reading.rows))[0]
    return {name: amended[name] for name in figure_names(kind) if amended[name] != cells[name]}
