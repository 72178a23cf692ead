"""Which of a file's polls would count in a forecast or a tracker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pandas as pd

from ballotcast.election.calendar import cutoff_of, eastern_time
from ballotcast.election.cycles import Cycle
from ballotcast.inputs.corrections import Correction
from ballotcast.inputs.embargoes import with_copies_covered
from ballotcast.inputs.kinds import POLLS, Kind, PollRows, Tables, table_time
from ballotcast.inputs.selection import select
from ballotcast.sources.reading import Reading, Rejection


@dataclass(frozen=True, eq=False)
class PollCheck:
    accepted: PollRows
    """The file's rows that count, as the selection gives them and with their `line`, in the file's order."""
    set_aside: tuple[Rejection, ...]
    """The lines that can be stored, but do not count."""
    rejected: tuple[Rejection, ...]
    """Every line of data that does not count: those set aside, and those that the reader rejected."""
    left_out: list[str]
    """For each of the reading's rows, why it does not count, or ""."""
    embargoed: Mapping[int, datetime]
    """When each row that is still under embargo lifts, by its position."""


def check_polls(
    reading: Reading,
    cycle: Cycle,
    as_of: date,
    tables: Tables | None = None,
    corrections: Sequence[Correction] = (),
    now: datetime | None = None,
    kind: Kind[PollRows] = POLLS,
    held_back: Mapping[int, str] | None = None,
) -> PollCheck:
    """Find the file's polls that count by the end of `as_of`, beside any stored ones in `tables`.

    `held_back` has the reasons of the rows that no Snapshot will get, by their positions.
    """
    tables, sent = tables or {}, kind.conform(reading.rows)
    both = pd.concat([kind.among(tables), sent], ignore_index=True)
    lines = pd.Series(reading.rows["line"].to_numpy(), both.index[len(both) - len(sent) :])
    both, first = with_copies_covered(kind, both, corrections), len(both) - len(sent)
    kept_out = {first + row: why for row, why in (held_back or {}).items()}
    polls = both.drop(list(kept_out))
    polls = polls[~polls.duplicated(list(kind.key), keep="last") | polls.index.isin(lines.index)]
    times = both["embargo_until"][both["embargo_until"] > table_time(cutoff_of(as_of, now))]
    theirs = times.loc[first:].dt.tz_localize(UTC)
    embargoed = dict(zip((theirs.index - first).tolist(), theirs.tolist(), strict=True))
    held = {first + row: f"embargoed until {eastern_time(until)}" for row, until in embargoed.items()}
    public = polls[~polls.index.isin(times.index)]
    selection = select(kind, cycle, as_of, {**tables, kind.name: public}, corrections)

    counted = selection.counted[selection.counted.index.isin(lines.index)].sort_index()
    accepted = counted.assign(line=lines[counted.index]).reset_index(drop=True)
    reason_of = held | kept_out | selection.left_out.to_dict()
    left_out = [reason_of.get(row, "") for row in lines.index.tolist()]
    used = set(accepted["line"].tolist())
    reasons: dict[int, str] = {
        line: why
        for line, why in zip(reading.rows["line"].tolist(), left_out, strict=True)
        if line not in used
    }
    reasons |= {line: reasons[first] for line, first in reading.continued.items() if first in reasons}
    set_aside = tuple(sorted(Rejection(line, reason) for line, reason in reasons.items()))
    return PollCheck(accepted, set_aside, tuple(sorted([*reading.rejected, *set_aside])), left_out, embargoed)
