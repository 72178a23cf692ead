"""A cycle's inputs with the records of who changed them, which is all that an act on them reads."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.ledger import Ledger
from ballotcast.runs.acts.outcome import Outcome, Precedent
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import holdings_under


@dataclass(frozen=True)
class Definition:
    cycle: Cycle
    made: Precedent


@dataclass(frozen=True, eq=False)
class Inputs:
    holdings: Holdings
    corrections: tuple[pb.Correction, ...] = ()
    """Oldest first, the undone ones included."""
    definitions: tuple[Definition, ...] = ()
    """The desk's own definitions of the cycle, oldest first."""

    @property
    def in_force(self) -> list[pb.Correction]:
        return [each for each in self.corrections if not each.HasField("undo_time")]

    def with_corrections(self, corrections: Iterable[pb.Correction]) -> Self:
        return replace(self, corrections=tuple(corrections))._over(self.holdings.cycle, self.holdings.ledger)

    def with_undone(self, *undone: pb.Correction) -> Self:
        by_id = {each.id: each for each in undone}
        return self.with_corrections(by_id.get(each.id, each) for each in self.corrections)

    def with_definition(self, definition: Definition) -> Self:
        defined = replace(self, definitions=(*self.definitions, definition))
        return defined._over(definition.cycle, self.holdings.ledger)

    def with_ledger(self, ledger: Ledger) -> Self:
        return self._over(self.holdings.cycle, ledger)

    def _over(self, cycle: Cycle, ledger: Ledger) -> Self:
        holdings = holdings_under(cycle, ledger, self.in_force)
        holdings.inherit(self.holdings)
        return replace(self, holdings=holdings)


@dataclass(frozen=True, eq=False)
class Change:
    inputs: Inputs
    """As the act leaves them. A new correction has no id yet."""
    outcome: Outcome
    correction: pb.Correction | None = None
    """The one that the act makes or undoes or, if it changes nothing, the one that already stands."""
    ended: tuple[pb.Correction, ...] = ()
    """Other corrections that the act undoes, as they are then to be stored."""


def as_undone(correction: pb.Correction, author: str, reason: str, now: datetime) -> pb.Correction:
    undone = deepcopy(correction)
    undone.undo_author, undone.undo_reason = author, reason
    undone.undo_time.FromDatetime(now)
    return undone


def maker_of(correction: pb.Correction) -> Precedent:
    return Precedent.of(correction.author, correction.create_time)
