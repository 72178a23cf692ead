"""The names that wait for an editor, as the API's messages."""

from collections import defaultdict
from collections.abc import Iterable

from ballotcast.inputs.casts import NAMING_KINDS
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.name_waits import NameWait
from ballotcast.inputs.roster import NewName
from ballotcast.inputs.row_lists import held_for_names
from ballotcast.v1 import input_service_pb2 as pb


def encode_new_names(rows: Iterable[tuple[NameWait, str]]) -> list[pb.NewName]:
    """List the names of these rows, each with its pollster: the near misses, and then the commonest."""
    pollsters: defaultdict[NewName, list[str]] = defaultdict(list)
    for wait, pollster in rows:
        for each in wait.names:
            pollsters[each].append(pollster)
    order = sorted(pollsters, key=lambda each: (not each.likely, -len(pollsters[each]), each.name))
    return [
        pb.NewName(
            name=each.name,
            likely=each.likely,
            rows=len(pollsters[each]),
            pollsters=sorted(set(pollsters[each])),
        )
        for each in order
    ]


def list_new_names(holdings: Holdings) -> list[pb.NewName]:
    """A name needs no editor while it is only in rows that are retracted, or that could never count."""

    def make() -> list[pb.NewName]:
        rows: list[tuple[NameWait, str]] = []
        for kind in NAMING_KINDS:
            held, waits = held_for_names(kind, holdings), holdings.name_waits(kind)
            held = held[held["left_out"] == ""]
            rows += zip(
                map(waits.__getitem__, held["serial"].tolist()), held["pollster"].tolist(), strict=True
            )
        return encode_new_names(rows)

    return holdings.remembered("new names", POLLS, None, make)
