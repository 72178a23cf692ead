"""The night's unasked work. The leases and the writers are stand-ins."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

from ballotcast.v1.night_pb2 import NightState
from ballotcast_services.night.background_jobs import BackgroundJobs
from ballotcast_services.night.store import NightEndedError, StoredNight


async def test_a_night_that_is_thawed_meanwhile_is_no_failure_and_holds_up_no_other():
    behind = StoredNight(1, 2020, NightState(final_time={}), last_count=1)
    thawed = SimpleNamespace(catch_up=AsyncMock(side_effect=NightEndedError))
    other = SimpleNamespace(catch_up=AsyncMock(return_value=behind))
    leases = SimpleNamespace(held_nights=AsyncMock(return_value=[(thawed, behind), (other, behind)]))
    await BackgroundJobs(None, leases).reckon_nights()
    other.catch_up.assert_awaited_once()
