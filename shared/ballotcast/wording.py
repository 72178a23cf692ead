"""Numbers as people should see them: never more precise than a forecast is.

Every figure that is written for people is rounded once, by `rounded`. The page's scripts repeat it in words.js.
"""

from collections.abc import Iterable
from math import copysign

PARTY_NAMES = {"dem": "Democrat", "rep": "Republican"}

_HALF = 0.5 + 1e-9
"""A decimal half, such as 8.65, may be stored as a hair less. It still counts as a half."""


def rounded(value: float, digits: int = 0) -> float:
    """Round to the nearest, with halves away from zero, so that both parties are treated alike."""
    scale = 10.0**digits
    return copysign((abs(value) * scale + _HALF) // 1 / scale, value) + 0.0


def several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def whole(value: float) -> int:
    return int(rounded(value))


def number(value: float, digits: int = 0) -> str:
    """Such as "1,234.5"."""
    return f"{rounded(value, digits):,.{digits}f}"


def signed(value: float, digits: int = 1) -> str:
    """Such as "+1.2" or "-1.2". Zero has no sign."""
    return "+" * (rounded(value, digits) > 0) + number(value, digits)


def gap(first: float, second: float, digits: int = 1) -> float:
    """Subtract two figures as they are printed, so that a reader's own subtraction agrees."""
    return rounded(rounded(first, digits) - rounded(second, digits), digits)


def percent(probability: float, decided: bool = False) -> str:
    """A whole percent. Nothing is certain until it is `decided`."""
    if decided or 0.01 <= probability <= 0.99:
        return f"{whole(100 * probability)}%"
    return "<1%" if probability < 0.5 else ">99%"


def percent_counted(percent_in: float) -> str:
    """How much of the expected vote is in, from 0 to 100. That total is a guess, so it is never all of it."""
    return percent(percent_in / 100)


def lead(margin: float) -> str:
    """Such as "D+3.4"."""
    if rounded(margin, 1) == 0:
        return "Even"
    return f"{'D' if margin > 0 else 'R'}+{number(abs(margin), 1)}"


def in_a_list(names: Iterable[str]) -> str:
    """Write "A, B and C"."""
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last
