"""Polls that a person or a program gives field by field, checked as a file's rows are."""

from collections.abc import Mapping, Sequence

import msgspec
import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.header import squash, without_footnotes
from ballotcast.sources.polls.reader import polls_in
from ballotcast.sources.polls.wide import wide_layout
from ballotcast.sources.reading import NO_OPTIONS, Reading
from ballotcast.sources.table import Table


def typed_polls(polls: Sequence[Mapping[str, str]], cycle: Cycle) -> Reading:
    """Read polls given by the plain layout's column names. Each one's `line` is its position, from 1.

    `others` may hold named candidates' shares, as `inputs.shares` writes them. `other` then includes those.
    """
    cells = pd.DataFrame(list(map(_as_columns, polls)), range(1, len(polls) + 1), dtype="str").fillna("")
    headings = {str(name): str(name).removeprefix("third ") for name in cells}
    return polls_in(Table(wide_layout(cycle), cells, headings, cells[[]]), cycle, NO_OPTIONS)


def _as_columns(fields: Mapping[str, str]) -> dict[str, str]:
    """Give each candidate in `others` a column, and leave in `other` only what those do not account for."""
    row = {name: without_footnotes(" ".join(value.split())) for name, value in fields.items()}
    if not row.pop("others", ""):
        return row
    try:
        shares = read_shares(fields["others"])
    except msgspec.DecodeError as error:
        raise InputError("each of the others needs a share in percent", field="others") from error
    if len(set(map(squash, shares)) - {""}) < len(shares):
        raise InputError("each of the others needs a name of its own", field="others")
    rest = round(float(row.pop("other", "") or 0) - sum(shares.values()), 4)
    named = {f"third {' '.join(name.split())} (I)": f"{share:g}" for name, share in shares.items()}
    return row | named | ({"other": f"{rest:g}"} if rest > 0 else {})
