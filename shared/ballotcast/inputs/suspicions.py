"""What an editor should look at again before polls go in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from ballotcast.inputs.corrections import Identities
from ballotcast.inputs.doubts import Doubt, sides_of
from ballotcast.inputs.kinds import PRIMARIES, Kind, KindRows, PollRows
from ballotcast.inputs.pollster_names import rated_names
from ballotcast.inputs.revisions import Changes
from ballotcast.inputs.surveys import day_numbers, group_numbers

MAX_ROWS = 1000
"""Nobody would read more warnings. A larger import is a history, in which no duplicates or revisions are sought."""
DUPLICATE_DAYS = 3


@dataclass(frozen=True)
class Suspicion:
    row: int
    """The position of the incoming row."""
    about: Literal["duplicate", "revision", "swapped", "outlier"]
    text: str


def find_suspicions(
    kind: Kind, changes: Changes, stored: PollRows, doubts: Mapping[int, Doubt], identities: Identities
) -> list[Suspicion]:
    """Give the warning of each doubted row, and compare new and changed polls with those stored."""
    found = [Suspicion(row, doubt.about, doubt.text) for row, doubt in islice(doubts.items(), MAX_ROWS)]
    sent, sides = PollRows(changes.incoming[changes.outcomes != "unchanged"]), list(sides_of(kind))
    if kind is not PRIMARIES and 0 < len(sent) <= MAX_ROWS:
        found = [*_revisions(sent, changes, sides), *_duplicates(sent, stored, sides, identities), *found]
    return sorted(found, key=lambda suspicion: suspicion.row)


def _topline(rows: pd.DataFrame, row: int, sides: list[str]) -> str:
    return "-".join(f"{rows[side][row]:.3g}" for side in sides)


def _revisions(sent: PollRows, changes: Changes, sides: list[str]) -> Iterator[Suspicion]:
    for row in sent.index.intersection(changes.before.index).tolist():
        if (was := _topline(changes.before, row, sides)) != _topline(sent, row, sides):
            yield Suspicion(
                row, "revision", f"it replaces the stored figures of poll {sent['poll_id'][row]}, {was}"
            )


def _duplicates(
    sent: PollRows, stored: PollRows, sides: list[str], identities: Identities
) -> Iterator[Suspicion]:
    """Two polls of one place within days are alike if two of these agree: the pollster, the size and the shares."""
    rows = KindRows(pd.concat([stored[~stored["poll_id"].isin(sent["poll_id"])], sent], ignore_index=True))
    units, ids, ends = (
        group_numbers(rows["unit"]),
        group_numbers(rows["poll_id"]),
        day_numbers(rows["end_date"]),
    )
    traits = np.column_stack([
        group_numbers(rated_names(rows).map(identities.pollster)),
        rows["sample_size"],
        group_numbers(*(rows[side].round() for side in sides)),
    ])  # fmt: skip
    tracking = rows["tracking"].to_numpy()
    for place, row in enumerate(sent.index.tolist(), len(rows) - len(sent)):
        near = (units == units[place]) & (np.abs(ends - ends[place]) <= DUPLICATE_DAYS) & (ids != ids[place])
        near = np.flatnonzero((near & ~(tracking & tracking[place]))[:place])
        if len(alike := near[(traits[near] == traits[place]).sum(axis=1) >= 2]):
            other = rows.iloc[alike[-1]]
            text = (
                f"it may be a duplicate of poll {other['poll_id']}: {other['pollster']},"
                f" ended {other['end_date']:%Y-%m-%d}, {_topline(rows, alike[-1], sides)}"
            )
            yield Suspicion(row, "duplicate", text)
