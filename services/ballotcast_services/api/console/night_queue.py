"""The queue of decisions that every screen shows while a night is open."""

import asyncio
from dataclasses import dataclass

from ballotcast.errors import BallotcastError
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.night_pb2 import NightDesk
from ballotcast_services.api.console.client import Api, if_found

_PATIENCE_SECONDS = 3
"""A screen that has nothing to do with the night must not wait long for it."""


@dataclass(frozen=True)
class Queues:
    real: NightDesk | None = None
    rehearsal: NightDesk | None = None
    unknown: bool = False
    """True if the night could not be asked for."""


async def _open_night(api: Api, cycle: int) -> NightDesk | None:
    """Give this cycle's night or, failing that, the latest real cycle's, unless it is final."""
    desk = await if_found(api.runs.GetNightDesk(GetNightRequest()))
    if desk and cycle != desk.night.forecast.cycle:
        own = _unless_final(await if_found(api.runs.GetNightDesk(GetNightRequest(cycle=cycle))))
        desk = own or (None if desk.night.forecast.sample else desk)
    return _unless_final(desk)


def _unless_final(desk: NightDesk | None) -> NightDesk | None:
    return desk if desk and not desk.night.HasField("final_time") else None


async def night_queues(api: Api, cycle: int, *, rehearsal: bool) -> Queues:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            request = GetNightRequest(cycle=cycle, rehearsal=True)
            rehearsed = await if_found(api.runs.GetNightDesk(request)) if rehearsal else None
            return Queues(await _open_night(api, cycle), rehearsed)
    except (BallotcastError, TimeoutError):
        return Queues(unknown=True)
