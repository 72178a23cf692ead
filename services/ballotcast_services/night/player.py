"""Playing a rehearsal's counts. They wait in PostgreSQL, so it goes on unwatched, and after a restart."""

from ballotcast.errors import BallotcastError
from ballotcast.runs.night.clock import election_day
from ballotcast.runs.night.counts import FEED
from ballotcast.runs.night.rehearsals import ARCHIVED_DAY, Script, archived_script, made_up_script
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Count
from ballotcast.v1.night_pb2 import NightState
from ballotcast.wire.counts import decode_count, encode_count
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.night import store
from ballotcast_services.night.state_writer import Keeper
from ballotcast_services.runtime.database import Connection

_SOURCE = "the rehearsal"


def write_script(frozen: tuple[Outlook, Forecast], speed: float, use_archive: bool) -> Script:
    """This may download a file, so it runs in a lane."""
    from ballotcast.sources.archive.counts import night_counts
    from ballotcast.sources.archive.files import Archive

    outlook, forecast = frozen
    day = election_day(NightState(forecast=forecast))
    if not use_archive:
        return made_up_script(outlook, day, speed, "this desk is set to do without it")
    try:
        return archived_script(night_counts(Archive.from_environment(), ARCHIVED_DAY.year), day, speed)
    except BallotcastError as error:
        return made_up_script(outlook, day, speed, str(error))


async def store_script(connection: Connection, night_id: int, script: Script) -> None:
    await connection.execute(
        "INSERT INTO forecaster.rehearsal_counts SELECT $1, place, now() + wait, count"
        " FROM unnest($2::interval[], $3::bytea[]) WITH ORDINALITY AS script (wait, count, place)",
        *(night_id, script.waits, [encode_count(each).SerializeToString() for each in script.counts]),
    )


class Player:
    def __init__(self, desk: Desk, keeper: Keeper) -> None:
        self._desk, self._keeper = desk, keeper

    async def play_rehearsals(self) -> None:
        """Store each count that has come due, as if a feed had brought it."""
        async with self._desk.database.transaction() as connection:
            due = "AND id IN (SELECT night_id FROM forecaster.rehearsal_counts WHERE due_time <= now())"
            nights = await store.select(connection, f"{due} ORDER BY id FOR NO KEY UPDATE")
            playing = [night for night in nights if not night.state.HasField("final_time")]
            for night in playing:
                rows = await connection.fetch(
                    "WITH played AS (DELETE FROM forecaster.rehearsal_counts"
                    " WHERE night_id = $1 AND due_time <= now() RETURNING place, count)"
                    " SELECT count FROM played ORDER BY place",
                    night.id,
                )
                counts = [decode_count(Count.FromString(row["count"])) for row in rows]
                await store.add_counts(connection, night.id, counts, _SOURCE, FEED)
        if playing:
            self._keeper.counts_added.set()
