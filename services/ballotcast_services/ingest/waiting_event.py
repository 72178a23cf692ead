"""The event that tells the desk of rows which begin to wait."""

from ballotcast.runs.acts.waiting_notices import WaitingNotice
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.database import Connection


async def announce_waiting(
    store: Store, connection: Connection, year: int, notice: WaitingNotice | None, import_id: int = 0
) -> None:
    if notice:
        await store.outbox.add(
            connection,
            *(
                "desk",
                "rows.waiting",
                notice.text,
                f"{year}/{'rows/names' if notice.names else 'rows?waiting=1'}",
            ),
            cycle=year,
            import_id=import_id,
            rows=notice.rows,
            pollsters=notice.pollsters,
            names=notice.names,
        )
