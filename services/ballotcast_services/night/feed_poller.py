"""Asking each night's feeds for counts when they are due. Only its writer asks, so the AP's quota is spent once."""

import asyncio
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prometheus_client import Counter

from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.runs.night import intake
from ballotcast.runs.night.acts.proposals import propose
from ballotcast.runs.night.clock import election_day
from ballotcast.runs.night.counts import FEED
from ballotcast.runs.night.events import feed_waits
from ballotcast.v1.night_pb2 import NightState
from ballotcast.wire.hashes import content_hash
from ballotcast_services.night import feeds, store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.mappings import count_reader
from ballotcast_services.night.state_writer import LeaseLostError, Writer
from ballotcast_services.runtime.database import DatabaseUnavailableError
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.mappings import layout_among, packed_response, settled_response, store_layout
from ballotcast_services.runtime.rpc import as_error
from ballotcast_services.runtime.service import Service

FETCHES = Counter("ballotcast_night_fetches", "Fetches of election night's feeds", ["outcome"])
for _outcome in ("good", "failed"):
    FETCHES.labels(_outcome)


class Poller:
    def __init__(self, service: Service, desk: Desk, leases: Leases) -> None:
        self._service, self._desk, self._leases = service, desk, leases
        self._polling: dict[UUID, asyncio.Task[None]] = {}
        """By the feed's revision, so that a feed which an editor has changed does not wait for its old fetch."""
        self.more_waiting = asyncio.Event()

    async def poll_night_feeds(self) -> None:
        """Start fetching each feed that is due."""
        self._polling = {revision: task for revision, task in self._polling.items() if not task.done()}
        query = "SELECT * FROM night.feeds WHERE night_id = $1 AND due_time <= now() AND revision <> ALL($2)"
        for writer, night in await self._leases.held_nights("AND id IN (SELECT night_id FROM night.feeds)"):
            if not night.state.HasField("final_time"):
                for feed in await self._desk.database.fetch(query, night.id, list(self._polling)):
                    self._polling[feed["revision"]] = self._service.spawn(
                        self._poll(writer, feed, night.state)
                    )

    async def _poll(self, writer: Writer, feed: Any, state: NightState) -> None:
        try:
            with ordinary_failures():
                await self._take(writer, feed, state)
            FETCHES.labels("good").inc()
        except (DatabaseUnavailableError, LeaseLostError, store.NightEndedError):
            pass  # this is no fault of the feed's
        except Exception as failure:
            FETCHES.labels("failed").inc()
            await self._note_failure(writer, feed, failure)

    async def _take(self, writer: Writer, feed: Any, state: NightState) -> None:
        """Store the counts, the proposals and the place in the feed together, so that nothing is skipped."""
        desk, url, place = self._desk, feed["url"], feed["place"]
        occasion = intake.Occasion(election_day(state), state.rehearsal, datetime.now(UTC))
        layout, response = None, None
        if feed["format"] == "ap":
            content = await feeds.fetch(place or url, desk.settings.secret("ap_key").strip())
            taken = await asyncio.to_thread(intake.from_ap_reply, content, occasion)
            place = taken.next_request and feeds.next_address(url, taken.next_request)
        else:
            kept = await settled_response(feed)
            content = kept or await feeds.fetch(url, None)
            place, taken = content_hash(content), intake.Intake([], [])
            if place != feed["place"] or feed["note"]:  # a count that was dated ahead may have come due
                taken, layout = await self._read_file(
                    feed, state, content, feed["response_time"] if kept else None
                )
                response = await packed_response(layout, content) if layout else None
        unseen = await store.unseen(desk.database, feed["night_id"], taken.counts)
        at_once = taken.truncated and bool(place) and place != feed["place"]
        async with writer.transaction() as connection:
            night = await store.get(connection, feed["night_id"], for_update=True)
            if night.state.HasField("final_time"):
                return
            current = await connection.fetchval(
                "UPDATE night.feeds SET place = $3, success_time = now(), error = '', note = $4,"
                " reported = false, due_time = now() + make_interval(secs => $5)"
                " WHERE revision = $1 AND place = $2 RETURNING id",
                *(
                    feed["revision"],
                    feed["place"],
                    place,
                    _left_out(taken),
                    0 if at_once else feed["interval_seconds"],
                ),
            )
            if current and layout:
                await store_layout(connection, "night.feeds", feed, layout, response)
                if layout.waiting and not feed["waiting"]:
                    await writer.tell(connection, night, feed_waits(feed["name"], layout.waiting))
            if current:
                await store.add_counts(connection, night.id, unseen, feed["name"], FEED)
                state, entries = propose(night.state, taken.winners)
                await store.log(connection, night, entries, feed["name"])
                await writer.save(connection, night, state)
        desk.counts_added.set()
        if at_once:
            self.more_waiting.set()

    async def _read_file(
        self, feed: Any, state: NightState, content: bytes, received: datetime | None
    ) -> tuple[intake.Intake, FeedLayout | None]:
        database = self._desk.database
        reader = await count_reader(database, state, datetime.now(UTC), received)
        layout = await layout_among(database, "night.feeds", feed, "night_id")
        response = await self._desk.files_lane.run(intake.from_feed, content, layout, reader)
        if response.empty:
            return intake.Intake([], []), None
        taken = response.read or intake.Intake([], [])
        return await store.with_stored_times(database, feed["night_id"], taken), response.layout

    async def _note_failure(self, writer: Writer, feed: Any, failure: Exception) -> None:
        error, refusal = str(as_error(failure)), failure if isinstance(failure, feeds.RefusedError) else None
        if error != feed["error"]:
            log.warning("night feed failed", feed=feed["name"], error=error)
        async with writer.transaction() as connection:
            await connection.execute(
                "UPDATE night.feeds SET error = $2, due_time = now() + make_interval(secs => $3),"
                " place = CASE WHEN $4 THEN '' ELSE place END, response = CASE WHEN waiting <> '' THEN response END"
                " WHERE revision = $1",
                feed["revision"],
                error.replace("\0", ""),
                (refusal and refusal.wait_seconds) or feed["interval_seconds"],
                bool(refusal and refusal.place_is_lost),
            )


def _left_out(taken: intake.Intake) -> str:
    if not taken.rejected:
        return ""
    first, more = taken.rejected[0], len(taken.rejected) - 1
    line = f"line {first.line}: " if first.line else ""
    return (line + first.reason + (f" (and {more:,} more)" if more else "")).replace("\0", "")
