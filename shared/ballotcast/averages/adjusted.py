"""The polls as every model reads them: less the sponsor's lean and the bounce, with outliers discounted."""

from typing import NewType
from weakref import WeakKeyDictionary

from ballotcast.averages.bounce import expected_bounce
from ballotcast.averages.common import age_in_days
from ballotcast.averages.outliers import judge_polls
from ballotcast.averages.sponsors import sponsor_leans
from ballotcast.errors import TooLittleDataError
from ballotcast.fundamentals.lean import partisan_lean
from ballotcast.inputs.selection import CountedPolls
from ballotcast.snapshot import Snapshot

AdjustedPolls = NewType("AdjustedPolls", CountedPolls)
"""The rows of `Snapshot.polls`, in which `margin` is adjusted and `credit` is multiplied by `trust`, with

- `bounce`: the points of the Democrat's margin that were taken out for the conventions
- `expected`: the margin that the other pollsters imply, on the scale of the poll as it was published
- `trust`: the share of its weight that the poll keeps
"""

_kept: WeakKeyDictionary[Snapshot, AdjustedPolls] = WeakKeyDictionary()


def adjusted_polls(snapshot: Snapshot) -> AdjustedPolls:
    """Adjust a Snapshot's polls. The work is done once for each Snapshot, however many models ask."""
    if snapshot not in _kept:
        _kept[snapshot] = _adjust(snapshot)
    return _kept[snapshot]


def _adjust(snapshot: Snapshot) -> AdjustedPolls:
    polls, bias = snapshot.polls, snapshot.polls["bias"].to_numpy()
    bounce = expected_bounce(polls, snapshot.cycle, snapshot.as_of)
    passing = bounce + sponsor_leans(polls, snapshot.cycle.year)
    margins = (polls["margin"].to_numpy() - passing).clip(-100, 100)
    try:
        lean = partisan_lean(snapshot)
    except TooLittleDataError:
        lean = None
    verdicts = judge_polls(polls, margins - bias, -age_in_days(polls, snapshot.as_of), lean, snapshot.places)
    adjusted = polls.assign(
        margin=margins,
        credit=polls["credit"] * verdicts.trust,
        bounce=bounce,
        expected=verdicts.expected + bias + passing,
        trust=verdicts.trust,
    )
    return AdjustedPolls(adjusted)
