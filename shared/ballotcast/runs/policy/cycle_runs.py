"""All of one cycle's Series together, with the desk's acts: the state on which an act about publishing works."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ballotcast.runs.policy import acts, notes
from ballotcast.runs.policy.series import Series
from ballotcast.runs.states import CANCELLED, SERIES
from ballotcast.v1 import run_service_pb2 as pb


@dataclass(frozen=True)
class CycleRuns:
    cycle: int
    runs: tuple[pb.Run, ...] = ()
    """The real cycle's or the sample's, without trials, in the order in which they were started."""
    acts: tuple[pb.Act, ...] = ()
    """The pauses, notes and switches, oldest first."""
    frozen_run_id: str = ""
    started: frozenset[str] = frozenset()
    """The trackers that an editor has run or readers have had, with an empty name for the forecast."""
    approve_every_run: bool = False

    @cached_property
    def series(self) -> dict[str, Series]:
        """By tracker, with an empty name for the forecast. One that has no Runs is here too."""

        def of(tracker: str) -> Series:
            runs = tuple(run for run in self.runs if run.tracker == tracker)
            frozen = any(run.id == self.frozen_run_id for run in runs)
            return Series(runs, self.acts, self.frozen_run_id if frozen else "")

        return {tracker: of(tracker) for tracker in SERIES}

    def with_runs(self, changed: Iterable[pb.Run]) -> Self:
        return replace(self, runs=Series(self.runs).with_runs(changed).runs)

    def with_act(self, act: pb.Act) -> Self:
        return replace(self, acts=(*self.acts, act))

    @property
    def scheduled(self) -> list[str]:
        return acts.scheduled(self.acts, self.started)

    @property
    def notes(self) -> list[pb.DeskNote]:
        """Every note that stands above any of the Series, newest first."""
        every = (note for series in self.series.values() for note in notes.standing_notes(series))
        return notes.newest_first(list({(note.life, note.tracker): note for note in every}.values()))

    @property
    def awaited(self) -> list[str]:
        """The trackers that still show the notice of a pause that has ended."""
        if acts.pause(self.acts):
            return []
        return [tracker for tracker, series in self.series.items() if notes.pause_shown(series)]

    @property
    def failed(self) -> list[pb.Run]:
        """Each Series' latest Run, if it failed and no editor stopped it."""
        latest = (max(each.runs, key=each.rank) for each in self.series.values() if each.runs)
        return [run for run in latest if run.failure and not run.failure.startswith(CANCELLED)]

    def is_kept(self, outdated: pb.OutdatedRun) -> pb.Act | None:
        """Give the act by which an editor left readers this Run, having seen these very changes."""
        return next(
            (act for act in self.acts if act.kept == outdated.etag and outdated.run.id in act.run_ids), None
        )

    def publishing(self) -> pb.Publishing:
        """Sum up how the cycle is being published, for the desk."""
        return pb.Publishing(
            cycle=self.cycle,
            pause=acts.pause(self.acts),
            editors_note=notes.editors_note(self.series[""]),
            scheduled=[tracker or acts.FORECAST for tracker in self.scheduled],
            last_act_time=self.acts[-1].act_time if self.acts else None,
            notes=self.notes,
            awaited=[tracker or acts.FORECAST for tracker in self.awaited],
        )
