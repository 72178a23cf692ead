"""Tables and Snapshots as columnar messages."""

from datetime import date

import msgspec
import numpy as np
import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.corrections import Correction
from ballotcast.inputs.kinds import KINDS, TEXT, Kind
from ballotcast.snapshot import Snapshot
from ballotcast.v1 import values_pb2

_ALWAYS_WRITTEN = frozenset((
    "tickets", "dem_candidate", "rep_candidate", "dem", "rep", "sample_size", "population", "unit",
    "start_date", "end_date", "pollster", "sponsored_only", "bias",
))  # fmt: skip
"""The fields with defaults that the first Snapshots held. Stored hashes depend on this list, so it never changes."""
_LATER_COLUMNS = ("rated_as",)
"""Stored Snapshots hold the other optional columns without these, so each is written only if it says something."""


def encode_table(rows: pd.DataFrame) -> values_pb2.Table:
    table = values_pb2.Table()
    for name, cells in rows.items():
        column = table.columns.add(name=str(name), text=pd.api.types.is_string_dtype(cells.dtype))
        if column.text:
            positions, labels = pd.factorize(cells)
            column.labels.extend(labels.tolist())
            values = positions.astype(np.int32)
        else:
            values = cells.to_numpy()
            if values.dtype.kind == "f":  # NaN and zero each have several bit patterns, and a hash needs one
                values = np.where(np.isnan(values), np.nan, values + 0.0)
        values = values.astype(values.dtype.newbyteorder("<"))
        column.dtype, column.values = values.dtype.str, values.tobytes()
    return table


def decode_table(table: values_pb2.Table) -> pd.DataFrame:
    columns = {}
    for column in table.columns:
        values = np.frombuffer(column.values, column.dtype)
        columns[column.name] = (
            pd.Series(pd.Series(list(column.labels), dtype=TEXT).array.take(values))
            if column.text
            else pd.Series(values)
        )
    return pd.DataFrame(columns, copy=False)


def _without_defaults(kind: Kind, rows: pd.DataFrame) -> pd.DataFrame:
    """Drop the optional columns if they say nothing, so that adding one to a kind changes no stored hash."""
    rows = rows.drop(columns=[name for name in _LATER_COLUMNS if name in rows and (rows[name] == "").all()])
    optional = {name: value for name, value in kind.defaults.items() if name in rows}
    for name, value in sorted(optional.items(), key=lambda default: callable(default[1])):
        default = value(rows) if callable(value) else value
        if not (
            rows[name].isna() if default is pd.NaT else np.asarray(rows[name]) == np.asarray(default, object)
        ).all():
            return rows
    return rows.drop(columns=list(optional))


def _said(value: msgspec.Struct) -> dict[str, object]:
    """Drop the fields that hold their defaults, so that adding a field changes no stored hash."""
    unsaid = {
        field.name
        for field in msgspec.structs.fields(value)
        if getattr(value, field.name) == field.default and field.name not in _ALWAYS_WRITTEN
    }
    facts = msgspec.to_builtins(value, order="deterministic")
    return {name: fact for name, fact in facts.items() if name not in unsaid}


def encode_snapshot(snapshot: Snapshot) -> bytes:
    """The same inputs give the same bytes, in whatever order they came."""
    return values_pb2.Snapshot(
        cycle=msgspec.json.encode(_said(snapshot.cycle)).decode(),
        as_of=snapshot.as_of.isoformat(),
        corrections=msgspec.json.encode(list(map(_said, snapshot.corrections))).decode(),
        tables=[
            values_pb2.NamedTable(kind=kind, table=encode_table(_without_defaults(KINDS[kind], rows)))
            for kind, rows in sorted(snapshot.tables.items())
            if len(rows)
        ],
    ).SerializeToString()


def decode_snapshot(content: bytes) -> Snapshot:
    message = values_pb2.Snapshot.FromString(content)
    stored = {each.kind: decode_table(each.table) for each in message.tables}
    return Snapshot(
        cycle=msgspec.json.decode(message.cycle, type=Cycle),
        as_of=date.fromisoformat(message.as_of),
        tables={
            name: kind.conform(stored[name]) if name in stored else kind.empty()
            for name, kind in KINDS.items()
        },
        corrections=tuple(msgspec.json.decode(message.corrections, type=list[Correction])),
    )
