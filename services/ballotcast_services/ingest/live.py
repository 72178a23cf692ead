"""Asking a desk's feeds once, for a Run that somebody waits for. No feed is turned on."""

from typing import Any

from ballotcast.runs.feeds.addresses import has_mirror
from ballotcast.runs.feeds.live import ANSWERED, NOT_READ, Answer, answered, failed, is_read
from ballotcast.runs.products import product_named
from ballotcast.v1.feed_pb2 import FeedFetch, FetchFeedsRequest, FetchFeedsResponse
from ballotcast.v1.run_service_pb2 import StartRunRequest
from ballotcast_services.ingest.credits import own_credit
from ballotcast_services.ingest.schedule import FeedSchedule, fetch_of
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.http_fetch import Fetch, fetch_together


def _why_left_alone(feed: Any, request: StartRunRequest) -> str:
    """A feed that was only shipped turned off is asked. One that an editor turned off may be why a figure was wrong."""
    if not is_read(feed["kind"], request):
        return NOT_READ
    if feed["enabled"] or (feed["shipped"] and not feed["author"]):
        return ""
    return f"{feed['author'] or 'an editor'} turned it off"


class LiveFeeds:
    def __init__(self, store: Store, schedule: FeedSchedule, seconds: float) -> None:
        self._store, self._schedule, self._seconds = store, schedule, seconds

    async def _ask(self, request: StartRunRequest) -> list[tuple[Any, Fetch, FeedFetch]]:
        async with self._store.database.transaction() as connection:
            await self._store.cycle(connection, request.cycle)
            feeds = await connection.fetch(
                "SELECT * FROM ingest.feeds WHERE cycle = $1 ORDER BY name", request.cycle
            )
        fetches = [fetch_of(feed, loopback_only=request.live.loopback_only or has_mirror()) for feed in feeds]
        asked = [
            (FeedFetch(name=feed["name"], kind=feed["kind"], reason=_why_left_alone(feed, request)), fetch)
            for feed, fetch in zip(feeds, fetches, strict=True)
        ]
        return list(zip(feeds, fetches, await fetch_together(asked, self._seconds), strict=True))

    async def answers(self, request: StartRunRequest) -> list[Answer]:
        """Fetch for a trial. Nothing is stored, since a stored row would reach readers through the next Run."""
        return [
            Answer(told, feed["url"], await self._schedule.reader(feed, fetch), own_credit(feed["credit"]))
            if told.state == ANSWERED and fetch.pages
            else Answer(told)
            for feed, fetch, told in await self._ask(request)
        ]

    async def import_once(self, request: FetchFeedsRequest) -> FetchFeedsResponse:
        """Fetch and import as the schedule does. A feed that was not given its usual time is not called broken."""
        run = StartRunRequest(
            cycle=request.cycle, tracker=product_named(request.tracker).tracker, live=request.options
        )
        response = FetchFeedsResponse()
        for feed, fetch, told in await self._ask(run):
            if told.state != ANSWERED:
                response.feeds.append(told)
                continue
            report, error = await self._schedule.settle(feed, fetch, "")
            response.feeds.append(failed(told, error) if error else answered(report) if report else told)
        return response
