"""Which doubted polls still wait for an editor.

Nothing records a release. It follows from the imports and corrections that stand, so undoing one undoes it too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

import msgspec

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.agreement import find_seconds, who_and_when
from ballotcast.inputs.amendments import amended_rows, apply_amendments
from ballotcast.inputs.corrections import Amend, Correction, Identities, amendments_of
from ballotcast.inputs.doubts import DOUBTS, Doubt, figures_of, read_doubts
from ballotcast.inputs.kinds import Kind, PollRows
from ballotcast.inputs.ledger import Revisions
from ballotcast.inputs.revisions import latest
from ballotcast.inputs.surveys import COPY_DAYS


@dataclass(frozen=True)
class Verdicts:
    """What has become of the doubted revisions of one kind, by their serials."""

    waiting: Mapping[int, Doubt]
    seconded: Mapping[int, str]
    """The pollster whose agreement lets each of these count."""

    def with_verdict_on(self, serial: int, other: "Verdicts") -> "Verdicts":
        """Take one revision's verdict from other verdicts."""

        def merged(mine: Mapping[int, Any], theirs: Mapping[int, Any]) -> dict[int, Any]:
            rest = {each: value for each, value in mine.items() if each != serial}
            return rest | ({serial: theirs[serial]} if serial in theirs else {})

        return Verdicts(merged(self.waiting, other.waiting), merged(self.seconded, other.seconded))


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
    # An acceptance holds for the poll's figures wherever its dates are moved, and for their copies.
    allowed, copies = set(), Figures(identities)
    for rows, by_hand in ((doubted, False), (accepted, True)):
        for _, poll_id, pollster, day, doubt in _each_doubt(rows):
            if by_hand or doubt.accepted:
                allowed.add((poll_id, doubt.figures))
                copies.add(pollster, day, doubt.figures, doubt)
    figures = figures_of(kind, doubted)
    open_doubts = {
        row: doubt
        for row, poll_id, pollster, day, doubt in _each_doubt(doubted)
        if doubt.figures == figures[row]
        and (poll_id, doubt.figures) not in allowed
        and not copies.find(pollster, day, doubt.figures)
    }
    suspects, doubts = doubted.iloc[list(open_doubts)], list(open_doubts.values())
    seconds = find_seconds(kind, suspects, doubts, revisions, cycle, corrections, cutoff)
    serials = suspects["serial"].tolist()
    return Verdicts(
        {
            serial: doubt
            for row, (serial, doubt) in enumerate(zip(serials, doubts, strict=True))
            if row not in seconds
        },
        {serials[row]: pollster for row, pollster in seconds.items()},
    )


def _each_doubt(rows: Revisions) -> Iterator[tuple[int, str, str, int, Doubt]]:
    """Give each doubt with its row's position, poll, pollster and last day."""
    columns = zip(rows["poll_id"].tolist(), *who_and_when(rows), rows[DOUBTS].tolist(), strict=True)
    for row, (poll_id, pollster, day, cell) in enumerate(columns):
        for doubt in read_doubts(cell):
            yield row, poll_id, pollster, day, doubt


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


def pinned(kind: Kind, polls: PollRows, amend: Amend) -> Amend:
    """Name the version that an amendment takes among these polls, so that it takes no other among fewer."""
    version = amended_rows(kind, polls, amend)[1]
    return (
        msgspec.structs.replace(amend, row_id=kind.row_ids(polls.iloc[version])[0]) if len(version) else amend
    )
