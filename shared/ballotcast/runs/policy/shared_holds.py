"""Rows that stop one product's Run hold every other that reads them.

A product covers another if it reads all of that one's inputs, as the forecast covers the approval tracker and the
general-election tracker. Their Runs may finish in any order. So the covering product's Run makes the other's checks
itself, and the other's Run waits for it. Nothing waits the other way. A product that is off, or that readers do not
have, holds no other.
"""

from dataclasses import dataclass

from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.holds import Findings, holds, leads, rival, stopped_runs
from ballotcast.runs.policy.series import Series, same_basis
from ballotcast.runs.products import Product, product_named, product_of
from ballotcast.runs.states import has_ended
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_TRIAL


@dataclass(frozen=True)
class Sharer:
    """Another product that reads some of a Run's rows."""

    product: Product
    kinds: tuple[str, ...]
    """The kinds of input that both read."""
    readers: pb.Run
    stopped: tuple[pb.Run, ...]
    """Its Runs that were stopped for their figures since readers got theirs, oldest first."""
    rival: pb.Run | None
    """Its Run against which the Run of a product that covers it tests its own rows."""
    first_held: pb.Run | None
    """The first Run of a covering product that this one has held since readers got theirs."""
    alongside: tuple[str, ...]
    """The ids of its Runs that are of the same day and the same stored inputs."""


def shared_kinds(one: Product, other: Product) -> tuple[str, ...]:
    """Give the kinds of input that two products share, if either covers the other."""
    return other.reads if one.covers(other) else one.reads if other.covers(one) else ()


def sharers(state: ElectionRuns, run: pb.Run) -> list[Sharer]:
    """List the products whose doubts can hold the Run. An earlier day needs none, since a later Run vets its inputs."""
    found, own = [], state.series_of(run)
    if run.sample or run.kind == RUN_KIND_TRIAL or not leads(own, run):
        return []
    for product in state.scheduled:
        series, kinds = state.series[product], shared_kinds(own.product, product)
        if kinds and series.standing:
            covered = own.product.covers(product)
            tested = rival(series, run) if covered and leads(series, run) else None
            held = (each for each in own.runs if covered and product in holders(each) and leads(own, each))
            alongside = tuple(
                each.id for each in series.runs if each.as_of == run.as_of and same_basis(each, run)
            )
            stopped = stopped_runs(series)
            found.append(
                Sharer(product, kinds, series.standing, stopped, tested, next(held, None), alongside)
            )
    return found


def holders(run: pb.Run) -> list[Product]:
    """List the products whose checks stopped some of the Run's rows."""
    return [product_named(name, run.office) for name in run.held_with]


def _covering(state: ElectionRuns, run: pb.Run) -> list[Series]:
    """List the Series whose Runs make this Run's checks too."""
    return [
        state.series[each.product] for each in sharers(state, run) if each.product.covers(product_of(run))
    ]


def awaits_cover(state: ElectionRuns, run: pb.Run) -> bool:
    """Say whether a covering product's Run that started before this one has yet to be judged."""
    place = Series(state.runs).place
    return any(
        not has_ended(each) and place(each) < place(run) and leads(series, each)
        for series in _covering(state, run)
        for each in series.runs
    )


def covers_to_start(state: ElectionRuns, run: pb.Run) -> list[Product]:
    """List the covering products that have no Run on the inputs of this one, which is not stored yet."""
    return [
        each.product for each in _covering(state, run) if all(other.stamp != run.stamp for other in each.runs)
    ]


def held_together(state: ElectionRuns, run: pb.Run) -> list[pb.Run]:
    """List the other products' held Runs whose rows this Run's product doubts, or the other way round."""
    return [
        each
        for each in state.runs
        if each.publication == pb.PUBLICATION_HELD
        and (product_of(run) in holders(each) or product_of(each) in holders(run))
        and leads(state.series_of(each), each)
    ]


def followers(state: ElectionRuns, run: pb.Run) -> list[pb.Run]:
    """List the Runs that this Run's product holds, and that their own checks passed."""
    return [
        each
        for each in held_together(state, run)
        if product_of(run) in holders(each) and set(each.hold_causes) == {pb.HOLD_CAUSE_SHARED}
    ]


def is_free(state: ElectionRuns, run: pb.Run) -> bool:
    """Say whether nothing has come to hold a follower since it finished, such as a pause or another Run for readers."""
    series = state.series_of(run)
    published = series.standing.publish_time.ToMicroseconds() if series.standing else 0
    return published <= run.finish_time.ToMicroseconds() and not holds(
        series, run, Findings(), state.approve_every_run
    )
