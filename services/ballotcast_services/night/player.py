"""Playing a rehearsal's counts. They wait in PostgreSQL, so it goes on unwatched, and after a restart."""

from contextlib import suppress

from ballotcast.errors import BallotcastError
from ballotcast.runs.night.clock import election_day
from ballotcast.runs.night.counts import FEED
from ballotcast.runs.night.rehearsals import ARCHIVED_DAY, Script, archived_script, made_up_script
from ballotcast.v1.forecast_service_pb2 import Count
from ballotcast.v1.night_pb2 import NightState
from ballotcast.wire.counts import decode_count, encode_count
from ballotcast.wire.outlooks import decode_outlook
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.store import FrozenRun
from ballotcast_services.runtime.database import Connection

_SOURCE = "the rehearsal"


def write_script(frozen: FrozenRun, speed: float, use_archive: bool) -> Script:
    """Choose the counts that a rehearsal will play. This may download a file, so it runs in a lane."""
    from ballotcast.sources.archive.counts import night_counts
    from ballotcast.sources.archive.files import Archive

    outlook, day = decode_outlook(frozen.outlook), election_day(NightState(forecast=frozen.forecast))
    if not use_archive:
        return made_up_script(outlook, day, speed, "this desk is set to do without it")
    try:
        return archived_script(night_counts(Archive.from_environment(), ARCHIVED_DAY.year), day, speed)
    except BallotcastError as error:
        return made_up_script(outlook, day, speed, str(error))


async def store_script(connection: Connection, night_id: int, script: Script) -> None:
    await connection.execute(
        "INSERT INTO night.rehearsal_counts SELECT $1, place, now() + wait, count"
        " FROM unnest($2::interval[], $3::bytea[]) WITH ORDINALITY AS script (wait, count, place)",
        *(night_id, script.waits, [encode_count(each).SerializeToString() for each in script.counts]),
    )


class Player:
    def __init__(self, desk: Desk, leases: Leases) -> None:
        self._desk, self._leases = desk, leases

    async def play_rehearsals(self) -> None:
        """Store each count that has come due, as if a feed had brought it."""
        due = "AND id IN (SELECT night_id FROM night.rehearsal_counts WHERE due_time <= now())"
        for writer, night in await self._leases.held_nights(due):
            with suppress(store.NightEndedError):
                async with writer.transaction() as connection:
                    if (await store.get(connection, night.id, for_update=True)).state.HasField("final_time"):
                        continue
                    rows = await connection.fetch(
                        "WITH played AS (DELETE FROM night.rehearsal_counts"
                        " WHERE night_id = $1 AND due_time <= now() RETURNING place, count)"
                        " SELECT count FROM played ORDER BY place",
                        night.id,
                    )
                    counts = [decode_count(Count.FromString(row["count"])) for row in rows]
                    await store.add_counts(connection, night.id, counts, _SOURCE, FEED)
            self._desk.counts_added.set()
