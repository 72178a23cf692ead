"""A scenario's conditions, as people type them: "PA=dem", "UT=other", "US=2..5", "winner=tie"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ballotcast.election.contests import Contest
from ballotcast.election.electorate import Electorate
from ballotcast.election.states import NATION
from ballotcast.errors import InputError, LimitError, in_field
from ballotcast.simulation.elections import OTHER

MAX_CONDITIONS = 200
"""A larger map allows one for each area and one for the winner, so that every race can be called."""
MAX_CONDITION_LENGTH = 100
WINNER = "winner"

SIDES = {"dem": (0.0, math.inf), "rep": (-math.inf, 0.0)}
"""The margins at which each party leads in an area."""
_INDEPENDENT = ("independent", "ind")
_OUTCOMES = (
    dict.fromkeys(("dem", "d", "dems", "democrat", "democrats", "democratic"), "dem")
    | dict.fromkeys(("rep", "r", "reps", "republican", "republicans", "gop"), "rep")
    | dict.fromkeys(("tie", "tied"), "tie")
    | dict.fromkeys(("other", "third", *_INDEPENDENT), OTHER)
    | dict.fromkeys(("none", "nobody"), "none")
)
_END = r"([+-]?(?:\d+(?:\.\d+)?|\.\d+))?"
_RANGE = re.compile(rf"{_END}\s*\.\.\s*{_END}")


@dataclass(frozen=True)
class Condition:
    """`low <= margin < high` in an area, and who carries the area or, for `WINNER`, wins the election."""

    subject: str
    low: float
    high: float
    text: str
    """The canonical spelling."""
    winner: str = ""
    """ "dem", "rep", "other" or a third candidate's name; for `WINNER` also "tie" or "none"; "" for a range."""

    @property
    def is_for_third(self) -> bool:
        """Whether it gives a unit to a third candidate."""
        return self.subject != WINNER and self.winner not in ("", *SIDES)


def parse_conditions(
    given: Sequence[str], electorate: Electorate, candidates: Sequence[str] | None = None
) -> tuple[Condition, ...]:
    """Read conditions in the order given, without repeats. `settle` says whether they can hold together.

    `candidates` names the forecast's third candidates. Before there is a forecast it is None, and any name passes.
    """
    if len(given) > (limit := max(MAX_CONDITIONS, len(electorate.areas) + 1)):
        raise LimitError(f"{len(given):,} conditions are over the limit of {limit}", field="given")
    with in_field("given"):
        return tuple(dict.fromkeys(_parse(text, electorate, candidates) for text in given))


def _parse(text: str, electorate: Electorate, candidates: Sequence[str] | None) -> Condition:
    if len(text) > MAX_CONDITION_LENGTH:
        raise LimitError(f"a condition is over the limit of {MAX_CONDITION_LENGTH} characters")
    place, _, value = (part.strip() for part in text.lower().replace("\u2212", "-").partition("="))
    if not place.strip("- ") or not value or "=" in value:
        raise InputError(
            f"cannot read the condition {text!r}: give one at a time, as PA=dem, US=2..5 or winner=rep"
        )
    outcome = _OUTCOMES.get(value)
    if place == WINNER:
        if outcome is None:
            raise InputError(
                f"cannot read the condition {text!r}: the winner is dem, rep, other, tie or none"
            )
        return Condition(WINNER, -math.inf, math.inf, f"{WINNER}={outcome}", outcome)
    area = electorate.parse(text.partition("=")[0].strip())
    if area != NATION:
        outcome = _side_named(value, electorate.contest(area)) or outcome
    if outcome in SIDES:
        return Condition(area, *SIDES[outcome], f"{area}={outcome}", outcome)
    if area != NATION and (
        outcome == OTHER or (outcome is None and value[0].isalpha() and ".." not in value)
    ):
        name = outcome or _third_named(text, value, electorate, area, candidates)
        return Condition(area, -math.inf, math.inf, f"{area}={name}", name)
    low, high = _parse_range(text, value)
    ends = (f"{end:g}" if math.isfinite(end) else "" for end in (low, high))
    return Condition(area, low, high, f"{area}={'..'.join(ends)}")


def _side_named(typed: str, contest: Contest) -> str | None:
    """Return the party whose side of the margin is held by the one candidate that the text fits, if there is one."""
    if typed in _INDEPENDENT:
        found = [each for each in contest.candidates if each.party == OTHER]
    else:
        found = [each for each in contest.candidates if typed not in _OUTCOMES and _fits(typed, each.name)]
    is_nominee = len(found) == 1 and found[0].name in map(contest.nominee, SIDES)
    return found[0].side if is_nominee else None


def _fits(typed: str, name: str) -> bool:
    """Say whether a name has all the typed words, such as a surname."""
    return typed[0].isalpha() and set(re.findall(r"\w+", typed)) <= set(re.findall(r"\w+", name.lower()))


def _third_named(
    text: str, typed: str, electorate: Electorate, code: str, candidates: Sequence[str] | None
) -> str:
    """Return the contest's one third candidate whose name fits the text, or "other" if the forecast lacks them."""
    if candidates is None:
        return typed
    running = electorate.thirds_in(code, candidates)
    found = [name for name in running if _fits(typed, name)]
    found = [name for name in found if name.lower() == typed] or found
    if len(found) != 1:
        choices = ", ".join(["dem", "rep", OTHER, *(name for name in running if name.lower() != OTHER)])
        raise InputError(f"cannot read the condition {text!r}: after = put {choices}, or a range of margins")
    return found[0] if found[0] in candidates else OTHER


def _parse_range(text: str, value: str) -> tuple[float, float]:
    """Ends are rounded to hundredths of a point, as simulated margins are."""
    match = _RANGE.fullmatch(value)
    if not match or not any(match.groups()) or "..." in value:
        raise InputError(
            f"cannot read the condition {text!r}: after = put dem, rep, or a range of margins "
            "such as 2..5, ..-3 or 1.."
        )
    if any(end and abs(float(end)) > 100 for end in match.groups()):
        raise InputError(f"{text!r} is out of range: a margin lies between -100 and 100 points")
    low = round(float(match[1] or "-inf"), 2) + 0.0
    high = round(float(match[2] or "inf"), 2) + 0.0
    if max(low, -100) >= min(high, 100):
        raise InputError(
            f"{text!r} is an empty range: give the lower margin first, and a higher one after it"
        )
    return low, high
