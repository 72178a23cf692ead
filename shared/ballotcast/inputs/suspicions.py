"""What an editor should look at again before polls go in. A suspicion never stops an import."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Floats
from ballotcast.election.units import NATION
from ballotcast.inputs.corrections import Identities
from ballotcast.inputs.kinds import APPROVAL, ElectionResults, Kind, KindRows, PollRows
from ballotcast.inputs.pollster_names import rated_names
from ballotcast.inputs.revisions import Changes
from ballotcast.inputs.selection import ASSUMED_SAMPLE_SIZE
from ballotcast.inputs.surveys import day_numbers, group_numbers

MAX_ROWS = 1000
"""A larger import is a history rather than the day's news, and nobody would read its suspicions."""
NEAR_DAYS, DUPLICATE_DAYS = 45, 3
POLL_SD, LONE_POLL_SD, LAST_RESULT_SD = 3.0, 5.0, 6.0
"""Stated priors, in points of margin: a poll's error beyond sampling, one other poll's, and the last result's."""
OUTLIER_SDS, SWAPPED_SDS = 3.0, 2.0


@dataclass(frozen=True)
class Suspicion:
    row: int
    """The position of the incoming row."""
    about: Literal["duplicate", "revision", "swapped", "outlier"]
    text: str


def find_suspicions(
    kind: Kind,
    changes: Changes,
    stored: PollRows,
    counted: PollRows,
    results: ElectionResults,
    identities: Identities,
) -> list[Suspicion]:
    """Compare new and changed general or approval polls with those stored, and with the last election's result."""
    sent = PollRows(changes.incoming[changes.outcomes != "unchanged"])
    if not 0 < len(sent) <= MAX_ROWS:
        return []
    sides = ["approve", "disapprove"] if kind is APPROVAL else ["dem", "rep"]
    leans = {} if kind is APPROVAL else _last_margins(results)
    others = counted[~counted["poll_id"].isin(sent["poll_id"])]
    found = [
        *_revisions(sent, changes, sides),
        *_duplicates(sent, stored, sides, identities),
        *_surprises(sent, others, sides, leans),
    ]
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


def _last_margins(results: ElectionResults) -> dict[str, float]:
    last = results[results["year"] == results["year"].max()]
    return dict(
        zip(last["unit"], 100 * (last["dem"] - last["rep"]) / (last["dem"] + last["rep"]), strict=True)
    )


def _surprises(
    sent: PollRows, others: PollRows, sides: list[str], leans: dict[str, float]
) -> Iterator[Suspicion]:
    first, second = sides
    margins, units = (others[first] - others[second]).to_numpy(), others["unit"].to_numpy(object)
    ends = day_numbers(others["end_date"])
    for row, end in zip(sent.index.tolist(), day_numbers(sent["end_date"]), strict=True):
        unit, near = sent["unit"][row], np.abs(ends - end) <= NEAR_DAYS
        expected, variance = _expected(
            margins[near & (units == unit)], margins[near & (units == NATION)], unit, leans
        )
        size = sent["sample_size"][row] if sent["sample_size"][row] > 0 else ASSUMED_SAMPLE_SIZE
        margin, sd = sent[first][row] - sent[second][row], math.sqrt(100**2 / size + POLL_SD**2 + variance)
        contrast = f"{first} minus {second} is {margin:+.0f}, where about {expected:+.0f} is expected"
        if abs(margin - expected) > SWAPPED_SDS * sd and abs(margin + expected) < abs(margin - expected) / 2:
            yield Suspicion(row, "swapped", f"the sides may be swapped: {contrast}")
        elif abs(margin - expected) > OUTLIER_SDS * sd:
            yield Suspicion(row, "outlier", f"it is an outlier: {contrast}")


def _expected(own: Floats, national: Floats, unit: str, leans: dict[str, float]) -> tuple[float, float]:
    """Weigh the unit's other polls against its last result, moved as the nation has. Return the mean and variance."""
    guesses = [(float(np.median(own)), LONE_POLL_SD**2 / len(own))] if len(own) else []
    if unit in leans and not (unit == NATION and guesses):
        swing = float(np.median(national)) - leans[NATION] if len(national) and NATION in leans else 0.0
        guesses.append((leans[unit] + swing, LAST_RESULT_SD**2))
    if not guesses:
        return 0.0, math.inf
    precision = sum(1 / variance for _, variance in guesses)
    return sum(mean / variance for mean, variance in guesses) / precision, 1 / precision
