"""Typed approval and primary polls, written as the file that their readers check."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TypedPoll:
    cells: Mapping[str, str]
    """By the plain file's headings."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """A primary's, by candidate."""


@dataclass(frozen=True)
class TypedFile:
    content: bytes
    poll_of_line: Mapping[int, int]
    """The place of each line's poll, from 1."""


def write_typed_file(polls: Sequence[TypedPoll]) -> TypedFile:
    """Give each candidate a line. As a heading, a name such as White could be taken for something else."""
    lines = []
    for number, poll in enumerate(polls, 1):
        cells = {name: " ".join(cell.split()) for name, cell in poll.cells.items()}
        answers = [
            {"question_id": str(number), "candidate": " ".join(name.split()), "pct": f"{share:g}"}
            for name, share in poll.shares.items()
        ]
        lines += [(number, cells | answer) for answer in answers or [{}]]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for _, cells in lines for name in cells)))
    writer.writeheader()
    writer.writerows(cells for _, cells in lines)
    places = {line: number for line, (number, _) in enumerate(lines, 2)}
    return TypedFile(text.getvalue().encode(errors="replace"), places)
