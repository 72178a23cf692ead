"""The one webhook event that names every day which a backfill has published."""

import uuid

from ballotcast.runs.policy.series import Series, is_public
from ballotcast.runs.policy.webhook import history_text
from ballotcast.runs.subject import subject_of
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.runtime.database import Connection


class HistoryEvent:
    """Each day's transaction rewrites it as a draft, so it is sent even if the forecaster dies before the end."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._draft = desk, str(uuid.uuid4())
        self._run_ids: set[str] = set()

    async def add_day(self, run_id: str, connection: Connection, series: Series) -> None:
        """Call it in the transaction that decides on the Run, with the Series that this leaves."""
        self._run_ids.add(run_id)
        if published := [run for run in series.runs if run.id in self._run_ids and is_public(run)]:
            await self._desk.tell(
                connection,
                subject_of(published[0]),
                "history.changed",
                history_text(published),
                "",
                self._draft,
                days={run.as_of: run.id for run in published},
            )

    async def send(self) -> None:
        await self._desk.outbox.release(self._draft)
