"""Counts that were made up to ask "what if", whose totals are not the size of their states."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from ballotcast.election.counts import Count
from ballotcast.simulation.night.faults import LEAST_TURNOUT, Yardstick

_SAME_TOTAL = 0.001


def toy_scales(counts: Sequence[Count], measures: Mapping[str, Yardstick]) -> dict[str, float]:
    """Give the factor that would bring each unit with made-up totals to the last election's turnout.

    Totals are taken as made up if most units' are far too small, or if most are the same. One wrong size among
    true ones is a fault, and is left for the screening.
    """
    implied = defaultdict[str, list[float]](list)
    for each in counts:
        if each.unit in measures and each.votes and each.percent_in:
            implied[each.unit].append(100 * (each.votes + (each.other or 0)) / each.percent_in)
    totals = {code: median_low(own) for code, own in implied.items()}
    usual = median_low(totals.values() or [1.0])
    small = {code for code, total in totals.items() if total < LEAST_TURNOUT * measures[code].voters}
    alike = {code for code, total in totals.items() if abs(total / usual - 1) < _SAME_TOTAL}
    groups = (small, alike) if len(alike) > 1 else (small,)
    toys = {code for group in groups if 2 * len(group) > len(totals) for code in group}
    return {code: measures[code].voters / totals[code] for code in sorted(toys)}


def scaled(count: Count, factor: float) -> Count:
    """Multiply a count's votes, which leaves its margin and its percent as they were."""
    other = count.other and round(count.other * factor)
    return replace(count, dem=round(count.dem * factor), rep=round(count.rep * factor), other=other)
