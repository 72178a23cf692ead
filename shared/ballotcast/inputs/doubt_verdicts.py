"""Which doubted polls still wait for an editor.

Nothing records a release. It follows from the imports and corrections that stand, so undoing one undoes it too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.agreement import find_seconds
from ballotcast.inputs.amendments import amended_rows, apply_amendments
from ballotcast.inputs.corrected import originals_of
from ballotcast.inputs.corrections import Amend, Correction, amendments_of
from ballotcast.inputs.doubts import DOUBTS, Doubt, figures_of, read_doubts
from ballotcast.inputs.kinds import Kind, PollRows
from ballotcast.inputs.ledger import Revisions
from ballotcast.inputs.revisions import latest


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
    current = kind.type(latest(kind, revisions))
    amendments = [pinned(kind, current, each) for each in amendments_of(kind, corrections)]
    doubted = Revisions(apply_amendments(kind, kind.type(doubted), amendments))
    # An acceptance holds for the poll's figures wherever its dates are moved, and for their copies.
    allowed = {(poll_id, doubt.figures) for _, poll_id, doubt in _each_doubt(accepted)}
    allowed |= {(poll_id, doubt.figures) for _, poll_id, doubt in _each_doubt(doubted) if doubt.accepted}
    figures = figures_of(kind, doubted)
    standing = [each for each in _each_doubt(doubted) if each[2].figures == figures[each[0]]]
    vouched = doubted.iloc[[row for row, poll_id, doubt in standing if (poll_id, doubt.figures) in allowed]]
    copies = originals_of(kind, doubted, vouched, corrections)
    open_doubts = {row: doubt for row, _, doubt in standing if row not in copies}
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


def _each_doubt(rows: Revisions) -> Iterator[tuple[int, str, Doubt]]:
    """Give each doubt with its row's position and poll."""
    for row, (poll_id, cell) in enumerate(zip(rows["poll_id"].tolist(), rows[DOUBTS].tolist(), strict=True)):
        for doubt in read_doubts(cell):
            yield row, poll_id, doubt


def pinned(kind: Kind, polls: PollRows, amend: Amend) -> Amend:
    """Name the version that an amendment takes among these polls, so that it takes no other among fewer."""
    version = amended_rows(kind, polls, amend)[1]
    return (
        msgspec.structs.replace(amend, row_id=kind.row_ids(polls.iloc[version])[0]) if len(version) else amend
    )
