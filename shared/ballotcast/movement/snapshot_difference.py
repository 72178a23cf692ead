"""The polls and corrections in which two Snapshots differ, and the later Snapshot with some of them undone."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ballotcast.inputs.corrections import Amend, Correction, Retract
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.selection import CountedPolls
from ballotcast.snapshot import Snapshot

_FIGURES = ["pollster", "unit", "start_date", "end_date", "sample_size", "population", "dem", "rep"]


def fresh_polls(earlier: Snapshot, later: Snapshot) -> CountedPolls:
    """The rows of `later.polls` that did not count before with the same figures."""
    before, now = (pd.MultiIndex.from_frame(each.polls[_FIGURES]) for each in (earlier, later))
    return CountedPolls(later.polls[~now.isin(before)])


def poll_of(correction: Correction) -> str:
    """The id of the general-election poll that a correction is about, or "" if it is about anything else."""
    if isinstance(correction, Amend | Retract) and correction.kind == POLLS.name:
        return correction.poll_id
    return ""


@dataclass(frozen=True, eq=False)
class Difference:
    earlier: Snapshot
    later: Snapshot

    @cached_property
    def corrections(self) -> list[Correction]:
        """The corrections that were undone in between, then those that were made, oldest first."""
        before, now = self.earlier.corrections, self.later.corrections
        return [each for each in before if each not in now] + [each for each in now if each not in before]

    @cached_property
    def polls(self) -> CountedPolls:
        """The rows of `later.polls` whose own poll is new, revised by its source or amended by the desk."""
        before, now = (pd.MultiIndex.from_frame(each[POLLS]) for each in (self.earlier, self.later))
        amended = set(map(poll_of, self.corrections)) & set(self.earlier.polls["poll_id"])
        touched = amended | set(self.later[POLLS]["poll_id"][~now.isin(before)])
        fresh = fresh_polls(self.earlier, self.later)
        return CountedPolls(fresh[fresh["poll_id"].isin(touched)])

    @cached_property
    def removed(self) -> set[str]:
        """The ids of polls that have left the inputs, as they do when an import is undone."""
        return set(self.earlier[POLLS]["poll_id"]) - set(self.later[POLLS]["poll_id"])

    def undo_polls(self, poll_ids: Collection[str]) -> Snapshot:
        """The later Snapshot with these polls as they stood in the earlier one."""
        before, now = self.earlier[POLLS], self.later[POLLS]
        restored = before[before["poll_id"].isin(poll_ids)]
        known = set(restored["poll_id"])
        rows = pd.concat([now[~now["poll_id"].isin(known)], restored])
        corrections = (
            *(each for each in self.later.corrections if poll_of(each) not in known),
            *(each for each in self.earlier.corrections if poll_of(each) in known),
            # A retraction takes a new poll's copies out with it, where deleting its rows would let one stand in.
            *(Retract(poll_id) for poll_id in poll_ids if poll_id not in known),
        )
        tables = {**self.later.tables, POLLS.name: rows.sort_values(list(POLLS.key), ignore_index=True)}
        return replace(self.later, tables=tables, corrections=corrections)

    def undo_correction(self, correction: Correction) -> Snapshot:
        """The later Snapshot as if one of `corrections` had not been made, or had not been undone."""
        now = self.later.corrections
        kept = tuple(each for each in now if each != correction) if correction in now else (*now, correction)
        return replace(self.later, corrections=kept)
