"""What a night's writer does unasked: it reckons new counts, follows the AP's calls and notices silence."""

from contextlib import suppress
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
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.replies import Reply
from ballotcast_services.night.state_writer import Writer
from ballotcast_services.night.store import NightEndedError, StoredNight
from ballotcast_services.runtime.journal import Asked

_TIMES = """
    SELECT now(),
        (SELECT receive_time FROM night.counts WHERE night_id = $1 AND id = $2),
        (SELECT receive_time FROM night.counts WHERE night_id = $1 AND id > $2 ORDER BY id LIMIT 1),
        count(*) FILTER (WHERE error <> ''),
        count(*) FILTER (WHERE waiting <> '')
    FROM night.feeds WHERE night_id = $1
"""
_NEWLY_FAILING = """
    UPDATE night.feeds SET reported = true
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


class BackgroundJobs:
    def __init__(self, desk: Desk, leases: Leases) -> None:
        self._desk, self._leases = desk, leases

    async def reckon_nights(self) -> None:
        for writer, night in await self._leases.held_nights():
            with suppress(NightEndedError):
                if night.state.counted_through < night.last_count:
                    night = await writer.catch_up(night.id)
                if not night.state.HasField("final_time"):
                    await self._follow(writer, night)
                    await self._mark_silence(writer, night.id)

    async def warm_up(self) -> None:
        """Keep the lane ready for every night that is under way, even one that another replica writes."""
        async with self._desk.database.transaction() as connection:
            nights = await store.select(connection)
        for night in nights:
            if not night.state.HasField("final_time"):
                with suppress(NightEndedError):
                    await self._desk.reckonings.warm_up(night)

    async def copy_catalogue(self) -> None:
        """Keep each night's copy of what is published, for an api replica that cannot reach the forecaster."""
        for writer, night in await self._leases.held_nights():
            catalogue = await self._desk.forecaster.catalogue(night.edition)
            if (catalogue.edition, catalogue.has_real_runs) != (night.edition, night.has_real_runs):
                if catalogue.edition == night.edition:  # a real Run that is not published makes no edition
                    catalogue = await self._desk.forecaster.catalogue()
                with suppress(NightEndedError):
                    async with writer.transaction() as connection:
                        night = await store.get(connection, night.id, for_update=True)
                        if await store.keep_catalogue(connection, night.id, night.cycle, catalogue):
                            await writer.advance(connection, night)  # api puts the desk's notes on the night

    async def expire_rehearsals(self) -> None:
        """Delete each rehearsal whose trial has expired."""
        cutoff = datetime.now(UTC) - timedelta(days=self._desk.settings.keep_days)
        await self._desk.database.value("DELETE FROM night.nights WHERE trial_time < $1", cutoff)

    async def watch_nights(self) -> None:
        """Set the gauges. This runs apart from the reckoning, so that it also tells of a reckoning that is stuck."""
        measured = []
        for writer, night in await self._leases.held_nights():
            if not night.state.HasField("final_time"):
                with suppress(NightEndedError):
                    measured.append((night, *await self._mark_silence(writer, night.id)))
        for gauge in (ALARMS, STALE, HEARD, BEHIND, ESTIMATE, UNITS, FAILING, WAITING):
            gauge.clear()
        for each in measured:
            _measure(*each)

    async def _follow(self, writer: Writer, night: StoredNight) -> None:
        hand, reply = Hand(FOLLOWER, datetime.now(UTC)), Reply(Asked("night", FOLLOWER), Night)
        following = partial(follow_proposals, hand=hand)
        if not (night.state.follow_calls and following(night.state).outcome.changed):
            return
        try:
            await writer.change(night, following, reply)
        except InputError as error:
            hand = Hand(FOLLOWER, hand.now, f"The AP's calls cannot all be made: {error}")
            await writer.change(night, partial(switch_following, follow=False, hand=hand), reply)

    async def _mark_silence(self, writer: Writer, night_id: int) -> tuple[float, int, int]:
        """Mark the night as stale or current. Give the counts' seconds of waiting, and the feeds that fail or wait."""
        patience = timedelta(seconds=self._desk.settings.night_stale_seconds)
        async with writer.transaction() as connection:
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
                await writer.tell(connection, night, Event("night.stale", text))
            failed = await connection.fetch(_NEWLY_FAILING, night.id, patience) if failing else []
            for name, error in failed:
                event = Event("night.feed_failing", f"the feed {name} is failing: {error}", {"feed": name})
                await writer.tell(connection, night, event)
            await writer.save(connection, night, state)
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
