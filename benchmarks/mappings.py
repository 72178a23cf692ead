"""Reading 100,000 made-up rows through a mapping, against the plain file, and refusing too many cells."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import STATES
from ballotcast.errors import LimitError
from ballotcast.inputs.kinds import POLLS
from ballotcast.sources.counts import read_counts
from ballotcast.sources.limits import MAX_CELLS, MAX_COLUMNS
from ballotcast.sources.mapping import SourceMapping
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import ReadOptions
from benchmarks.imports import ROWS, made_up_polls
from benchmarks.measuring import medians, show

CYCLE = built_in_cycle(2020)


def _made_up_counts() -> pd.DataFrame:
    step = np.arange(ROWS) // len(STATES) + 1
    columns = {
        "time": pd.Timestamp("2020-11-03 19:00") + pd.to_timedelta(step, "min"),
        "state": np.resize(STATES, ROWS),
        "dem": 510 * step,
        "rep": 490 * step,
        "percent_in": (100 * step / step.max()).round(1),
    }
    return pd.DataFrame(columns)


def _polls_read(content: bytes, options: ReadOptions) -> int:
    return len(read_input(POLLS, content, CYCLE, options).rows)


def _counts_read(content: bytes, options: ReadOptions) -> int:
    return len(read_counts(content, options, CYCLE).counts)


def _compare(what: str, plain: pd.DataFrame, read: Callable[[bytes, ReadOptions], int]) -> None:
    """The mapped file has headings of its own, a label to check, a column to ignore and a constant."""
    roles = {f"Column {number}": role for number, role in enumerate(plain.columns)}
    own = plain.set_axis(list(roles), axis=1).assign(Group="All", Desk="Politics")
    mapping = SourceMapping(roles, {"timezone": "ET"}, {"Group": ["All"]})
    works = [
        partial(read, table.to_csv(index=False).encode(), options)
        for table, options in ((plain, ReadOptions()), (own, ReadOptions(mapping=mapping)))
    ]
    if not works[0]() == works[1]() > 0.9 * ROWS:
        raise SystemExit(f"the two files of {what} were not both read")
    without, through = medians(*works, repeats=3)
    figure = f"{without:.2f} s, {through:.2f} s; {through / without:.2f} times"
    show(f"100,000 rows of {what}, plain and mapped", figure, "1.5", through <= 1.5 * without)


def _refuse(content: bytes) -> None:
    with suppress(LimitError):
        _polls_read(content, ReadOptions())
        raise SystemExit("the file with too many cells was read")


def main() -> None:
    polls = made_up_polls()
    _compare("polls", polls, _polls_read)
    _compare("counts", _made_up_counts(), _counts_read)

    blanks = {f"c{number}": "" for number in range(MAX_COLUMNS - len(polls.columns))}
    header, row = (
        polls[:1].join(pd.DataFrame([blanks])).to_csv(index=False).encode().splitlines(keepends=True)
    )
    content = header + row * (MAX_CELLS // MAX_COLUMNS + 1)
    [took] = medians(partial(_refuse, content), repeats=3)
    show(f"{len(content) / 1e6:.0f} MB with too many cells, refused", f"{took:.2f} s", "1", took < 1)
