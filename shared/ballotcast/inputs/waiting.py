"""Which doubted polls still wait for an editor.

Nothing records a release. It follows from the imports and corrections that stand, so undoing one undoes it too.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import repeat
from typing import NamedTuple

import msgspec
import numpy as np

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.amendments import amended_rows, apply_amendments
from ballotcast.inputs.corrected import Corrected, corrected
from ballotcast.inputs.corrections import Amend, Correction, Identities
from ballotcast.inputs.doubts import DOUBTS, Doubt, figures_of, margins_between, read_doubts
from ballotcast.inputs.kinds import Kind, KindRows, PollRows
from ballotcast.inputs.ledger import Revisions
from ballotcast.inputs.names import GENERIC, surname
from ballotcast.inputs.pollster_names import rated_names
from ballotcast.inputs.revisions import latest
from ballotcast.inputs.surveys import COPY_DAYS, day_numbers

AGREEING_DAYS = 30


@dataclass(frozen=True)
class Verdicts:
    """What has become of the doubted revisions of one kind, by their serials."""

    waiting: Mapping[int, Doubt]
    seconded: Mapping[int, str]
    """The pollster whose agreement lets each of these count."""


def judge_doubts(
    kind: Kind[PollRows],
    revisions: Revisions,
    accepted: Revisions,
    cycle: Cycle,
    corrections: Sequence[Correction],
    cutoff: datetime | None,
) -> Verdicts:
    """Find which revisions wait. `accepted` are those that editors have accepted since they came in."""
    doubted = revisions[revisions[DOUBTS] != ""]
    if doubted.empty:
        return Verdicts({}, {})
    identities, current = Identities(corrections), kind.type(latest(kind, revisions))
    amendments = [pinned(kind, current, each) for each in amendments_of(kind, corrections)]
    doubted = Revisions(apply_amendments(kind, kind.type(doubted), amendments))
    allowed = Figures(identities)
    for rows, by_hand in ((doubted, False), (accepted, True)):
        for pollster, day, cell in zip(*who_and_when(rows), rows[DOUBTS].tolist(), strict=True):
            for doubt in read_doubts(cell):
                if by_hand or doubt.accepted:
                    allowed.add(pollster, day, doubt.figures, doubt)
    open_doubts = {
        row: doubt
        for row, (pollster, day, cell, figures) in enumerate(
            zip(*who_and_when(doubted), doubted[DOUBTS].tolist(), figures_of(kind, doubted), strict=True)
        )
        for doubt in read_doubts(cell)
        if doubt.figures == figures and not allowed.find(pollster, day, figures)
    }
    suspects, doubts = doubted.iloc[list(open_doubts)], list(open_doubts.values())
    seconds = _seconds(kind, suspects, doubts, revisions, cycle, corrections, cutoff)
    serials = suspects["serial"].tolist()
    return Verdicts(
        {
            serial: doubt
            for row, (serial, doubt) in enumerate(zip(serials, doubts, strict=True))
            if row not in seconds
        },
        {serials[row]: pollster for row, pollster in seconds.items()},
    )


class Figures:
    """Doubts by the figures of their polls. A copy of a poll has its pollster and figures, and nearly its dates."""

    def __init__(self, identities: Identities) -> None:
        self._key = cache(identities.pollster)
        self._doubts: defaultdict[tuple[str, str], list[tuple[int, Doubt]]] = defaultdict(list)

    def add(self, pollster: str, day: int, figures: str, doubt: Doubt) -> None:
        self._doubts[self._key(pollster), figures].append((day, doubt))

    def find(self, pollster: str, day: int, figures: str) -> Doubt | None:
        alike = self._doubts.get((self._key(pollster), figures), ())
        return next((doubt for other, doubt in alike if abs(other - day) <= COPY_DAYS), None)


def amendments_of(kind: Kind, corrections: Iterable[Correction]) -> list[Amend]:
    return [each for each in corrections if isinstance(each, Amend) and each.kind == kind.name]


def pinned(kind: Kind, polls: PollRows, amend: Amend) -> Amend:
    """Name the version that an amendment takes among these polls, so that it takes no other among fewer."""
    version = amended_rows(kind, polls, amend)[1]
    return (
        msgspec.structs.replace(amend, row_id=kind.row_ids(polls.iloc[version])[0]) if len(version) else amend
    )


def with_corrections(
    kind: Kind[PollRows], rows: Revisions, cycle: Cycle, corrections: Sequence[Correction]
) -> Corrected:
    """Apply the desk's corrections to some polls. What stands is all that could count on some day."""
    return corrected(kind, cycle, cycle.election_day, {kind.name: rows}, corrections)


def who_and_when(rows: KindRows) -> tuple[list[str], list[int]]:
    return rated_names(rows).tolist(), day_numbers(rows["end_date"]).tolist()


def _seconds(
    kind: Kind[PollRows],
    suspects: Revisions,
    doubts: Sequence[Doubt],
    revisions: Revisions,
    cycle: Cycle,
    corrections: Sequence[Correction],
    cutoff: datetime | None,
) -> dict[int, str]:
    """Find, by their positions, the suspects with which another pollster agrees in another import.

    That poll is public, and either came later or was a surprise itself: the rest were weighed at the import.
    """
    public = latest(kind, revisions, cutoff)
    amended = {each.poll_id for each in amendments_of(kind, corrections)}
    public = public[public["unit"].isin(suspects["unit"].unique()) | public["poll_id"].isin(amended)]
    possible = (public["import_id"] > suspects["import_id"].min()) | (public[DOUBTS] != "")
    if not possible.any() or len({*public["import_id"][possible], *suspects["import_id"]}) == 1:
        return {}
    standing = with_corrections(kind, public, cycle, corrections)
    others = public.assign(**standing.rows)[(standing.reasons == "") & possible]
    identities, found = Identities(corrections), {}
    imports = defaultdict(set)
    for poll_id, import_id in zip(
        revisions["poll_id"].tolist(), revisions["import_id"].tolist(), strict=True
    ):
        imports[poll_id].add(import_id)
    groups: defaultdict[tuple[str, tuple[str, str]], list[int]] = defaultdict(list)
    for row, (unit, doubt) in enumerate(zip(suspects["unit"].tolist(), doubts, strict=True)):
        groups[unit, doubt.sides].append(row)
    mine, by_unit = _witnesses(kind, suspects, identities), dict(iter(others.groupby("unit")))
    for (unit, sides), rows in groups.items():
        if (local := by_unit.get(unit)) is None:
            continue
        margins, days = (
            margins_between(kind, local, sides, identities).to_numpy(),
            day_numbers(local["end_date"]),
        )
        came, surprising = local["import_id"].to_numpy(), (local[DOUBTS] != "").to_numpy()
        theirs = _witnesses(kind, local, identities)
        for row in rows:
            suspect, doubt = mine[row], doubts[row]
            near = doubt.agrees_with(margins) & (np.abs(days - suspect.day) <= AGREEING_DAYS)
            near &= (came > suspect.import_id) | (surprising & (came < suspect.import_id))
            for other in (theirs[place] for place in np.flatnonzero(near)):
                if imports[suspect.poll_id].isdisjoint(imports[other.poll_id]) and suspect.can_be_seconded_by(
                    other
                ):
                    found[row] = other.name
                    break
    return found


class _Witness(NamedTuple):
    name: str
    firms: frozenset[str]
    poll_id: str
    import_id: int
    day: int
    size: float
    figures: str
    question: tuple[str, ...]

    def can_be_seconded_by(self, other: "_Witness") -> bool:
        """A copy under another name is no second poll. A generic candidate stands for any."""
        copy = (self.size, self.figures) == (other.size, other.figures) and abs(
            self.day - other.day
        ) <= COPY_DAYS
        same_question = all(
            mine == theirs or {mine, theirs} & {"", GENERIC}
            for mine, theirs in zip(self.question, other.question, strict=True)
        )
        return same_question and not copy and self.firms.isdisjoint(other.firms)


def _witnesses(kind: Kind, rows: KindRows, identities: Identities) -> list[_Witness]:
    @cache
    def firms(*names: str) -> frozenset[str]:
        return frozenset(firm for name in names for firm in identities.pollster(name).split("/"))

    @cache
    def question(*names: str) -> tuple[str, ...]:
        return tuple(name and surname(identities.candidate(name)) for name in names)

    names, (rated, days) = rows["pollster"].tolist(), who_and_when(rows)
    asked = [rows[name].tolist() for name in ("party", "dem_candidate", "rep_candidate") if name in rows]
    poll_ids, imports, sizes = (rows[name].tolist() for name in ("poll_id", "import_id", "sample_size"))
    questions = map(question, *asked) if asked else repeat(())
    figures = figures_of(kind, rows)
    return list(
        map(_Witness, names, map(firms, names, rated), poll_ids, imports, days, sizes, figures, questions)
    )
