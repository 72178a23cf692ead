"""Following the API's backfills for editors, so that one goes on when its editor's phone falls asleep."""

import asyncio
from collections.abc import AsyncIterable
from dataclasses import dataclass
from datetime import datetime

from ballotcast.errors import StateError
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.run_service_pb2 import BackfillProgress, BackfillRequest
from ballotcast_services.api.console.client import Api
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.rpc import as_error
from ballotcast_services.runtime.service import Service

_UNDER_WAY = "NOT ended AND update_time > now() - interval '5 minutes'"
"""A backfill that has been silent for longer went with its replica."""


@dataclass(frozen=True)
class Progress:
    author: str
    days_done: int
    days_total: int
    failure: str
    under_way: bool
    update_time: datetime


class Backfills:
    def __init__(self, service: Service, database: Database) -> None:
        self._service, self._database = service, database

    async def start(self, api: Api, request: BackfillRequest) -> BackfillProgress:
        """Start a backfill, and give its first step. A cycle has one at a time."""
        async with self._database.transaction(lock="backfills") as connection:
            await connection.execute(
                "DELETE FROM api.backfills WHERE request_id = $1 AND failure <> ''", request.request_id
            )
            if await connection.fetchval(
                "SELECT true FROM api.backfills WHERE request_id = $1", request.request_id
            ):
                return BackfillProgress(outcome=Outcome(changed=True, effects=["This backfill has started."]))
            other = await connection.fetchval(
                f"SELECT author FROM api.backfills WHERE cycle = $1 AND {_UNDER_WAY}", request.cycle
            )
            if other:
                raise StateError(f"a backfill by {other} is under way: wait for it to end")
            await connection.execute(
                "INSERT INTO api.backfills (request_id, cycle, author) VALUES ($1, $2, $3)",
                *(request.request_id, request.cycle, api.caller.signature),
            )
        begun = asyncio.Future[BackfillProgress]()
        self._service.spawn(self._follow(api, request, begun))
        return await asyncio.shield(begun)

    async def latest(self, cycle: int) -> Progress | None:
        rows = await self._database.fetch(
            f"SELECT author, days_done, days_total, failure, {_UNDER_WAY}, update_time FROM api.backfills"
            " WHERE cycle = $1 ORDER BY update_time DESC LIMIT 1",
            cycle,
        )
        return Progress(*rows[0]) if rows else None

    async def _follow(
        self, api: Api, request: BackfillRequest, begun: asyncio.Future[BackfillProgress]
    ) -> None:
        failure, request_id = "", request.request_id
        try:
            with ordinary_failures():
                steps: AsyncIterable[BackfillProgress] = api.runs.Backfill(request)
                async for step in steps:
                    if not begun.done():
                        begun.set_result(step)
                    await self._database.fetch(
                        "UPDATE api.backfills SET days_done = $2, days_total = $3, update_time = now()"
                        " WHERE request_id = $1",
                        *(request_id, step.days_done, step.days_total),
                    )
        except Exception as error:
            failure = str(as_error(error))
            if not begun.done():
                begun.set_exception(as_error(error))
        await self._database.fetch(
            "UPDATE api.backfills SET ended = true, failure = $2, update_time = now() WHERE request_id = $1",
            *(request_id, failure),
        )
