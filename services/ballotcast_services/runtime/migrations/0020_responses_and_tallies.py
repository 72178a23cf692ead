"""Clear the feeds' responses that, by their times, cannot have stored a row, and the Tallies of unfinished Runs.

Earlier releases kept every response. A Tally of 0.1.0 lacks the third candidates, so its Batches are simulated again.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from ballotcast.v1.input_service_pb2 import Import
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.migrations.batches import each_row

_SLACK_SECONDS = 600
"""More than an import takes, and than two machines' clocks differ."""
_RETRY_SECONDS = 60


def may_have_stored(
    first_seen: Sequence[datetime], imports: Sequence[datetime], interval_seconds: int, layout: str
) -> list[bool]:
    """Judge each response by when it first came. `imports` are the times at which the feed stored rows.

    An import that follows a new file before the feed could be asked again is that file's. Any other import may be of
    an earlier response that came a second time, so every response before it is kept.
    """
    seen = np.array([each.timestamp() for each in first_seen])
    kept = np.zeros(len(seen), dtype=bool)
    for time in imports:
        ages = time.timestamp() - seen
        just_before = (ages >= 0) & (ages < min(interval_seconds, _RETRY_SECONDS))
        kept |= (np.abs(ages) if layout != "pollresults" and just_before.any() else -ages) <= _SLACK_SECONDS
    return [bool(each) for each in kept]


async def migrate(connection: Connection) -> None:
    imports: defaultdict[str, list[datetime]] = defaultdict(list)
    query = "SELECT report, create_time FROM ingest.imports WHERE from_feed AND rows IS NOT NULL"
    async for report, time in each_row(connection, query):
        imports[Import.FromString(report).source].append(time)
    for feed, hashes, times, interval_seconds, layout in await connection.fetch(
        "SELECT feed, array_agg(hash), array_agg(fetch_time), interval_seconds, format"
        " FROM ingest.feed_responses JOIN ingest.feeds ON name = feed"
        " WHERE stored IS NOT false GROUP BY feed, interval_seconds, format"
    ):
        await connection.execute(
            "UPDATE ingest.feed_responses SET stored = verdict FROM unnest($2::text[], $3::boolean[])"
            " AS judged (name, verdict) WHERE feed = $1 AND hash = name AND stored IS NULL",
            *(feed, hashes, may_have_stored(times, imports[feed], interval_seconds, layout)),
        )
    await connection.execute("DELETE FROM ingest.feed_responses WHERE NOT stored AND NOT failed")
    await connection.execute(
        "UPDATE aggregator.forecasts SET tally = NULL, merged = '' WHERE tally IS NOT NULL"
    )
