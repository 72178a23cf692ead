"""The night's own turn: reckoning new counts, following the AP's calls, noticing silence, and the gauges."""

from copy import deepcopy
from datetime import UTC, datetime, timedelta
from functools import partial

from prometheus_client import Gauge

from ballotcast.errors import InputError
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.acts.proposals import FOLLOWER, follow_proposals
from ballotcast.runs.night.acts.switches import switch_following
from ballotcast.runs.night.clock import clock
from ballotcast.runs.night.events import Event
from ballotcast.runs.night.queue import alarms, open_proposals
from ballotcast.runs.night.views import is_on_air, stale_since
from ballotcast.v1.forecast_service_pb2 import Night
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.night import store
from ballotcast_services.night.replies import Reply
from ballotcast_services.night.state_writer import Keeper
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.requests import Asked

_TIMES = """
    SELECT now(),
        (SELECT receive_time FROM forecaster.counts WHERE night_id = $1 AND id = $2),
        (SELECT receive_time FROM forecaster.counts WHERE night_id = $1 AND id > $2 ORDER BY id LIMIT 1),
        count(*) FILTER (WHERE error <> ''),
        count(*) FILTER (WHERE waiting <> '')
    FROM forecaster.night_feeds WHERE night_id = $1
"""
_NEWLY_FAILING = """
    UPDATE forecaster.night_feeds SET reported = true
    WHERE night_id = $1 AND error <> '' AND NOT reported AND coalesce(success_time, create_time) < now() - $2::interval
    RETURNING name, error
"""

ALARMS = Gauge(
    "ballotcast_night_alarms", "Calls that the AP has turned from, with no editor's decision", ["night"]
)
STALE = Gauge("ballotcast_night_stale", "1 while readers are told that the counts are stale", ["night"])
HEARD = Gauge("ballotcast_night_count_timestamp_seconds", "When a new count last came", ["night"])
BEHIND = Gauge(
    "ballotcast_night_behind_seconds", "How long the oldest count not yet reckoned has waited", ["night"]
)
ESTIMATE = Gauge("ballotcast_night_estimate", "1 while the estimate is in this state", ["night", "state"])
UNITS = Gauge(
    "ballotcast_night_units", "Units that are counting, called, proposed or set aside", ["night", "state"]
)
WAITING = Gauge("ballotcast_night_feeds_waiting", "Feeds that wait for a mapping", ["night"])
FAILING = Gauge("ballotcast_night_feeds_failing", "Feeds whose last fetch failed", ["night"])


class Tender:
    def __init__(self, desk: Desk, keeper: Keeper) -> None:
        self._desk, self._keeper = desk, keeper

    async def _nights(self) -> list[StoredNight]:
        async with self._desk.database.transaction() as connection:
            return await store.select(connection, "ORDER BY rehearsal, cycle DESC")

    async def reckon_nights(self) -> None:
        for night in await self._nights():
            night = await self._keeper.catch_up(night, night.last_count)
            if night.state.HasField("final_time"):
                continue
            await self._follow(night)
            await self._mark_silence(night.id)
            if self._desk.settings.automatic:
                await self._keeper.warm_up(night)

    async def watch_nights(self) -> None:
        """This runs apart from the reckoning, so that it also tells of a reckoning that is stuck."""
        nights = [night for night in await self._nights() if not night.state.HasField("final_time")]
        measured = [(night, *await self._mark_silence(night.id)) for night in nights]
        for gauge in (ALARMS, STALE, HEARD, BEHIND, ESTIMATE, UNITS, FAILING, WAITING):
            gauge.clear()
        for each in measured:
            _measure(*each)

    async def _follow(self, night: StoredNight) -> None:
        hand, reply = Hand(FOLLOWER, datetime.now(UTC)), Reply(Asked("forecaster", FOLLOWER), Night)
        following = partial(follow_proposals, hand=hand)
        if not (night.state.follow_calls and following(night.state).outcome.changed):
            return
        try:
            await self._keeper.change(night, following, reply)
        except InputError as error:
            hand = Hand(FOLLOWER, hand.now, f"The AP's calls cannot all be made: {error}")
            await self._keeper.change(night, partial(switch_following, follow=False, hand=hand), reply)

    async def _mark_silence(self, night_id: int) -> tuple[float, int, int]:
        """Mark the night as stale or current. Give the counts' seconds of waiting, and the feeds that fail or wait."""
        patience = timedelta(seconds=self._desk.settings.night_stale_seconds)
        async with self._desk.database.transaction() as connection:
            night = await store.get(connection, night_id, for_update=True)
            [(now, shown_since, waiting_since, failing, waiting)] = await connection.fetch(
                _TIMES, night.id, night.state.counted_through
            )
            heard = min(filter(None, (shown_since or night.heard_time, waiting_since)), default=None)
            state, since = deepcopy(night.state), stale_since(night.state, heard, now, patience)
            if not since:
                state.ClearField("stale_since")
            elif not state.HasField("stale_since"):
                state.stale_since.FromDatetime(clock(state, since))
                text = f"no new counts for {(now - since).total_seconds():.0f} seconds"
                await self._keeper.tell(connection, night, Event("night.stale", text))
            failed = await connection.fetch(_NEWLY_FAILING, night.id, patience) if failing else []
            for name, error in failed:
                event = Event("night.feed_failing", f"the feed {name} is failing: {error}", {"feed": name})
                await self._keeper.tell(connection, night, event)
            await self._keeper.save(connection, night, state)
        if failed or state != night.state:
            self._desk.outbox.send()
        return (now - (waiting_since or now)).total_seconds(), failing, waiting


def _measure(night: StoredNight, behind_seconds: float, failing_feeds: int, waiting_feeds: int) -> None:
    state = night.state
    name = f"rehearsal {night.cycle}" if state.rehearsal else str(night.cycle)
    ALARMS.labels(name).set(len(alarms(state)))
    STALE.labels(name).set(state.HasField("stale_since"))
    BEHIND.labels(name).set(behind_seconds)
    FAILING.labels(name).set(failing_feeds)
    WAITING.labels(name).set(waiting_feeds)
    if night.heard_time:
        HEARD.labels(name).set(night.heard_time.timestamp())
    ESTIMATE.labels(name, "on_air").set(is_on_air(state))
    ESTIMATE.labels(name, "failing").set(bool(state.estimate_failure))
    units = {
        "counting": len(state.counts),
        "called": len(state.calls),
        "proposed": len(open_proposals(state)),
        "set_aside": len(state.set_aside),
    }
    for label, number in units.items():
        UNITS.labels(name, label).set(number)
