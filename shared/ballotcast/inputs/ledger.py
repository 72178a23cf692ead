"""Every revision of every row of a cycle: the archive's, and then those of each import in order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import NewType, Self

import numpy as np
import pandas as pd

from ballotcast.election.parties import PARTIES, Party
from ballotcast.inputs.casts import UNVOUCHED
from ballotcast.inputs.doubts import DOUBTS
from ballotcast.inputs.kinds import DAY, KINDS, POLLS, TEXT, WHOLE, Kind, KindRows, Polls, Tables
from ballotcast.inputs.matchups import GENERIC_NAMES
from ballotcast.inputs.schema import Schema

Revisions = NewType("Revisions", KindRows)
"""Rows of one kind, oldest first. They have the kind's columns, and these:

- `embargo_until`: as polls have it, whatever the kind
- `import_id`: the import that stored the row, or 0 for the archive
- `serial`: a number that no other revision of the kind has
- `entered`: when it was stored, in UTC, or NaT for the archive
- `doubts`: why a poll looked swapped or wild when it was stored, as `inputs.doubts` writes it
- `unvouched`: the names that a poll does not make known, as `inputs.casts` writes them
- `open_dem`, `open_rep`: for a poll, whether that party had no nominee when it was stored, nor when it ended
- `plain_dem`, `plain_rep`: for a poll, whether its source gave no name for that party's candidate
"""

Repeats = NewType("Repeats", pd.DataFrame)
"""The stored revisions that an import held unchanged."""
REPEATS = Schema(Repeats, {"kind": TEXT, "serial": WHOLE})

UNNAMED = "unnamed"
"""The column in which a stored poll lists the parties whose candidates its source did not name."""

_SERIAL_BITS = 32


@dataclass(frozen=True, eq=False)
class Imported:
    """What one import stored, which is only its new and changed rows."""

    id: int
    tables: Tables
    time: datetime | None = None
    open_until: Mapping[Party, date] = field(default_factory=dict)
    """As `Cycle.open_until` gave it on the day of the import."""
    plain_layout: bool = False
    """Whether the polls were typed or came in a plain file. It stands in where they have no column `UNNAMED`."""


@dataclass(frozen=True, eq=False)
class Ledger:
    revisions: Mapping[str, Revisions]
    last_import: int = 0
    undone: frozenset[int] = frozenset()
    repeated: Mapping[str, Collection[int]] = field(default_factory=dict)
    """By kind, the serials of undone rows that stay, because an import that stands had them too."""

    @classmethod
    def of(cls, archive: Tables) -> Self:
        """Start a ledger that holds the archive's rows and no import."""
        return cls(
            {name: _revisions(kind, kind.among(archive), Imported(0, {})) for name, kind in KINDS.items()}
        )

    def with_imports(self, imports: Iterable[Imported]) -> Self:
        added: defaultdict[str, list[Revisions]] = defaultdict(list)
        last = self.last_import
        for each in imports:
            last = each.id
            for name, rows in each.tables.items():
                added[name].append(_revisions(KINDS[name], rows, each))
        joined = {
            name: Revisions(KindRows(pd.concat([self.revisions[name], *parts], ignore_index=True)))
            for name, parts in added.items()
        }
        return replace(self, revisions={**self.revisions, **joined}, last_import=last)

    def with_undone(self, undone: Collection[int], repeats: Iterable[Repeats]) -> Self:
        """Undo these imports and no others. `repeats` are those of the imports that stand."""
        kept: defaultdict[str, set[int]] = defaultdict(set)
        for rows in repeats:
            theirs = rows[np.isin(rows["serial"].to_numpy() >> _SERIAL_BITS, list(undone))]
            for name, serial in zip(theirs["kind"].tolist(), theirs["serial"].tolist(), strict=True):
                kept[name].add(serial)
        return replace(self, undone=frozenset(undone), repeated=dict(kept))

    def stored_by(self, kind: Kind, import_id: int) -> KindRows:
        """Return an import's rows in every form that a Snapshot can have held them, even if it has been undone."""
        every = self.revisions[kind.name]
        rows = kind.conform(every[every["import_id"] == import_id])
        if kind is not POLLS:
            return rows
        generic = with_generic_names(POLLS.type(rows), entered_while_open(every))
        return kind.conform(pd.concat([rows, generic]).drop_duplicates())

    def standing(self, kind: Kind) -> Revisions:
        """Return the revisions that there would be if the undone imports had never been made."""
        rows = self.revisions[kind.name]
        if self.undone:
            gone = rows["import_id"].isin(self.undone) & ~rows["serial"].isin(
                self.repeated.get(kind.name, ())
            )
            rows = rows[~gone]
        if kind is POLLS:
            rows = Revisions(with_generic_names(POLLS.type(rows), entered_while_open(rows)))
        return rows


def repeats_of(serials: Mapping[str, Collection[int]]) -> Repeats:
    """Make one table of each kind's serials."""
    pairs = [(name, serial) for name, numbers in serials.items() for serial in numbers]
    return REPEATS.conform(pd.DataFrame(pairs, columns=list(REPEATS.columns)))


def _revisions(kind: Kind, rows: pd.DataFrame, imported: Imported) -> Revisions:
    marks = {name: rows[name].to_numpy() if name in rows else "" for name in (DOUBTS, UNVOUCHED)}
    plain = {f"plain_{party}": kind is POLLS and _is_plain(rows, party, imported) for party in PARTIES}
    rows, entered = kind.conform(rows), imported.time and imported.time.astimezone(UTC).replace(tzinfo=None)
    further = {
        "import_id": imported.id,
        "serial": (imported.id << _SERIAL_BITS) + np.arange(len(rows)),
        **{name: pd.Series(cells, rows.index, TEXT) for name, cells in marks.items()},
        "entered": np.full(len(rows), entered, "datetime64[us]"),
        **{
            f"open_{party}": kind is POLLS and _is_open(rows, imported.open_until.get(party))
            for party in PARTIES
        },
        **plain,
        **({} if "embargo_until" in rows else {"embargo_until": np.full(len(rows), None, DAY)}),
    }
    return Revisions(KindRows(pd.concat([rows, pd.DataFrame(further, rows.index)], axis=1)))


def _is_plain(polls: pd.DataFrame, party: Party, imported: Imported) -> np.ndarray:
    if UNNAMED in polls:
        return polls[UNNAMED].str.contains(party).to_numpy(bool)
    return polls[f"{party}_candidate"].isin(["", GENERIC_NAMES[party] * imported.plain_layout]).to_numpy()


def noting_unnamed(polls: Polls) -> Polls:
    """Add the column `UNNAMED`, unless it is there. Do so before the missing names are made generic."""
    if UNNAMED in polls:
        return polls
    dem, rep = (np.where(polls[f"{party}_candidate"] == "", party, "") for party in PARTIES)
    return polls.assign(**{UNNAMED: pd.Series(np.char.add(dem, rep), polls.index, TEXT)})


def with_unnamed(stored: KindRows, sent: Polls, poll_ids: "pd.Series[str]") -> KindRows:
    """Give the rows that are to be stored the column `UNNAMED` of those that were sent, whose ids here are given."""
    marks, noted = pd.Series("", stored.index, TEXT), noting_unnamed(sent)[UNNAMED]
    for party in PARTIES:
        unnamed = poll_ids[noted.str.contains(party).to_numpy(bool)]
        marks = marks.mask(stored["poll_id"].isin(unnamed), marks + party)
    return stored.assign(**{UNNAMED: marks})


def _is_open(polls: pd.DataFrame, until: date | None) -> np.ndarray:
    return polls["end_date"].to_numpy("datetime64[D]") < np.datetime64(until or date.min)


def open_polls(polls: Polls, open_until: Mapping[Party, date]) -> dict[Party, set[str]]:
    """Find, for each party, the ids of the polls that end before it has a nominee."""
    return {
        party: set(polls["poll_id"][_is_open(polls, open_until.get(party))].tolist()) for party in PARTIES
    }


def entered_while_open(polls: Revisions) -> dict[Party, set[str]]:
    """Find, for each party, the ids of the polls that were stored while it had no nominee."""
    return {party: set(polls["poll_id"][polls[f"open_{party}"]].tolist()) for party in PARTIES}


def with_generic_names(polls: Polls, poll_ids: Mapping[Party, Collection[str]]) -> Polls:
    """Make the unnamed candidates of these polls generic, so that no later nominee inherits their shares."""
    for party, ids in poll_ids.items():
        names = polls[f"{party}_candidate"]
        if ids and (unnamed := (names == "") & polls["poll_id"].isin(ids)).any():
            polls = polls.assign(**{f"{party}_candidate": names.mask(unnamed, GENERIC_NAMES[party])})
    return polls
