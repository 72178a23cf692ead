"""The known pollsters as the API's messages."""

from datetime import datetime

from ballotcast.election.calendar import default_as_of
from ballotcast.errors import Reason, StateError
from ballotcast.inputs.corrections import Identities
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.pollsters import known_pollsters
from ballotcast.v1.input_service_pb2 import KnownPollster
from ballotcast.wire.hashes import content_hash
from ballotcast.wording import signed


def encode_pollsters(holdings: Holdings, now: datetime, query: str = "") -> list[KnownPollster]:
    """List the pollsters that have the query in any of their names."""
    wanted = query.strip().casefold()
    known = known_pollsters(holdings.tables(), default_as_of(holdings.cycle, now), holdings.corrections)
    return [
        KnownPollster(
            name=each.name,
            polls=each.polls,
            score=each.score,
            bias=each.bias,
            excluded=each.excluded,
            source_names=[name for name in each.source_names if name != each.name],
            etag=content_hash(repr((each.score, each.bias, each.excluded)).encode()),
        )
        for each in known
        if any(wanted in name.casefold() for name in (each.name, *each.source_names))
    ]


def require_pollster_as_seen(name: str, etag: str, holdings: Holdings, now: datetime) -> None:
    """Refuse a correction of a pollster whose rating or exclusion has changed since the editor saw it."""
    key = Identities(holdings.corrections).pollster
    for each in encode_pollsters(holdings, now):
        if key(each.name) == key(name) and each.etag != etag:
            raise StateError(
                f"{each.name} has changed since you saw it. It now has a score of {each.score:g}"
                f" and a bias of {signed(each.bias)}{', and is excluded' * each.excluded}",
                reason=Reason.STALE_OUTCOME,
            )
