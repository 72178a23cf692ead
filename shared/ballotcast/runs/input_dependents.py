"""Which Runs rest on an input, so that the desk can withdraw them together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ballotcast.errors import InputError, NotFoundError, Reason
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, Tables
from ballotcast.inputs.pollster_names import taken_by
from ballotcast.runs.input_changes import Facts, Key, facts_of, names_of_rows, rows_among, rows_in_use
from ballotcast.runs.products import product_of
from ballotcast.snapshot import Snapshot
from ballotcast.sources.plain import plain_cells
from ballotcast.v1.run_service_pb2 import Run, WithdrawInputRequest
from ballotcast.wire.descriptions import row_figures

_NAMED = 4


@dataclass(frozen=True)
class Dependents:
    name: str
    """The input, as a Review keeps it."""
    title: str
    """The same for an editor, with a poll's pollster, place and date."""
    runs: tuple[Run, ...]
    spared: tuple[Run, ...] = ()
    """The Runs that have the input only as the desk has corrected it."""
    corrected: bool = False
    """True if the store has the input only with corrected figures."""
    figures: str = ""
    """The poll's figures in the Runs that are spared, if one poll is the input."""
    stored: bool = True
    """True if a new Run might have the mistake too."""


@dataclass(frozen=True)
class Found:
    """What one Snapshot has of an input."""

    facts: Facts
    title: str = ""
    figures: str = ""
    """Only if that is one row."""


def require_one_input(request: WithdrawInputRequest) -> None:
    names = (
        request.poll_id,
        request.pollster,
        request.import_id,
        request.since_run_id,
        request.outdated_run_id,
    )
    if sum(map(bool, names)) != 1:
        raise InputError("name one input: a poll, a pollster, an import, or the first Run that had it")
    if request.keep_present and request.all_figures:
        raise InputError("the stored figures cannot be both right and wrong: choose one", field="all_figures")


def runs_since(runs: Sequence[Run], request: WithdrawInputRequest) -> Dependents:
    """Give a Run with every later one of its Series, from a cycle's Runs in the order of their start."""
    name = f"what came in with Run {request.since_run_id}"
    for place, first in enumerate(runs):
        if first.id == request.since_run_id:
            return Dependents(
                name, name, tuple(run for run in runs[place:] if product_of(run) == product_of(first))
            )
    raise NotFoundError(
        f"{request.cycle} has no Run {request.since_run_id!r} for publication",
        reason=Reason.UNKNOWN_RUN,
        field="since_run_id",
    )


@dataclass(frozen=True, eq=False)
class NamedInput:
    """A poll, a pollster's polls, the rows of an import, or those of a Run's rows that have been taken back."""

    request: WithdrawInputRequest
    imported: Tables = field(default_factory=dict)
    """The rows that the import stored."""
    wrong: Mapping[Key, frozenset[int]] = field(default_factory=dict)
    """The figures that have been taken back from the outdated Run."""

    def __str__(self) -> str:
        request = self.request
        if request.outdated_run_id:
            return f"what was taken back from Run {request.outdated_run_id}"
        if request.import_id:
            return f"import {request.import_id}"
        return f"poll {request.poll_id}" if request.poll_id else f"the polls of {request.pollster}"

    def found_in(self, snapshot: Snapshot) -> Found:
        tables = self._rows_in(snapshot)
        facts = facts_of(snapshot, tables)
        if self.request.outdated_run_id:
            wrong = {key: both for key, gone in self.wrong.items() if (both := facts.of(key) & gone)}
            names = names_of_rows(snapshot, list(wrong)[:_NAMED])
            return Found(Facts(wrong, {}), "; ".join(names.values()) + "; and more" * (len(wrong) > _NAMED))
        if len(facts.figures) != 1:
            return Found(facts)
        [key], kind = facts.figures, KINDS[next(iter(facts.figures))[0]]
        versions = plain_cells(kind, rows_in_use(snapshot, kind, tables[kind.name]))
        return Found(facts, names_of_rows(snapshot, [key])[key], " and ".join(map(row_figures, versions)))

    def _rows_in(self, snapshot: Snapshot) -> Tables:
        request = self.request
        if request.outdated_run_id:
            return {name: snapshot.tables[name] for name in {name for name, _ in self.wrong}}
        if request.import_id:
            return rows_among(snapshot, self.imported)
        polls = {kind.name: snapshot.tables[kind.name] for kind in POLL_KINDS}
        if request.poll_id:
            return {name: rows[rows["poll_id"] == request.poll_id] for name, rows in polls.items()}
        return {
            name: rows[taken_by(rows, request.pollster, snapshot.corrections)] for name, rows in polls.items()
        }

    def dependents(
        self, runs: Sequence[Run], found: Mapping[str, Found], present: Sequence[Found]
    ) -> Dependents:
        """Sort a cycle's Runs, in the order of their start, into those with the wrong figures and those with the right.

        `found` has the answer of `found_in` for each Run's Snapshot, and `present` for those that would be taken now.
        """
        having = [run for run in runs if found[run.snapshot].facts.figures]
        if not having:
            raise NotFoundError(f"no Run of {self.request.cycle} rests on {self}")
        stored = {key: figures for each in present for key, figures in each.facts.figures.items()}
        history = [found[run.snapshot].facts for run in having]
        right = {
            key: figures
            for now in present
            for key, figures in now.facts.figures.items()
            if self._is_right(key, now.facts, history)
        }
        wrong = {
            run.id
            for run, facts in zip(having, history, strict=True)
            if not facts.figures.items() <= right.items()
        }
        title = found[having[-1].snapshot].title
        return Dependents(
            str(self),
            f"{title} ({self})" if title else str(self),
            tuple(run for run in having if run.id in wrong),
            tuple(run for run in having if run.id not in wrong),
            figures="".join(each.figures for each in present),
            corrected=bool(stored) and right == stored,
            stored=right != stored,
        )

    def _is_right(self, key: Key, now: Facts, history: Sequence[Facts]) -> bool:
        """Say whether a row's stored figures are the desk's correction of others that a Run had.

        They are if its amendment made them so, or if the first are back. A source's latest figures may be the mistake
        or its correction, so those are never assumed to be right. Neither is any poll of a pollster who is withdrawn.
        """
        request = self.request
        if request.keep_present or request.all_figures or request.pollster:
            return request.keep_present
        seen = [facts for facts in history if facts.of(key)]
        others = [facts for facts in seen if facts.of(key) != now.of(key)]
        return bool(others) and (
            others[-1].amendments.get(key) != now.amendments.get(key) or seen[0].of(key) == now.of(key)
        )
