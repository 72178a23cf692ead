"""What an act about publishing gives, and the sentences that several of them share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.holds import next_holds
from ballotcast.runs.products import Product
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.wording import in_a_list


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    act: pb.Act
    """For the desk's record. It has an effect of its own only if the outcome is a change."""
    runs: tuple[pb.Run, ...] = ()
    """Changed copies of the Runs that it affects."""


def precedent_of(act: pb.Act | None) -> Precedent | None:
    return Precedent.of(act.author, act.act_time) if act else None


def names_of(products: Iterable[Product]) -> str:
    """Write "the forecast and the approval tracker"."""
    return in_a_list(f"the {product.title}" for product in products)


def coming_holds(state: ElectionRuns, product: Product) -> Iterator[Effect]:
    """Say so if the next Run will be held whatever its figures."""
    if holds := next_holds(state.series[product], state.approve_every_run):
        why = "; ".join(hold.reason for hold in holds)
        yield effect("The {name}'s next Run will be held for approval: {why}.", name=product.title, why=why)
