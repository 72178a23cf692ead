"""--live: asking a cycle's feeds once, and saying what came of it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ballotcast.client import Client
from ballotcast.errors import BallotcastError
from ballotcast.runs.feeds.addresses import has_mirror
from ballotcast.v1.feed_pb2 import FeedFetch, FetchFeedsRequest, LiveOptions
from ballotcast.v1.run_service_pb2 import Run, StartRunRequest
from ballotcast.wire.json import as_json_value
from ballotcast_services.cli.terminal import count, say, tell
from ballotcast_services.runtime.settings import Settings

if TYPE_CHECKING:
    from ballotcast.runs.feeds.live import CreditedInputs

LiveOption = Annotated[bool, Option("--live", help="Fetch the cycle's feeds once, and use what they bring.")]
_LINES_SHOWN = 3


@dataclass
class Live:
    """What one command has heard from the feeds."""

    fetches: Sequence[FeedFetch] | None = None
    """None until they have been asked."""
    stored_in: int = 0
    """The cycle whose store took the rows, if any did."""

    def fetch_here(
        self, inputs: "CreditedInputs", request: StartRunRequest, settings: Settings
    ) -> "CreditedInputs":
        """Ask the shipped feeds from this process."""
        from ballotcast.runs.feeds.live import ANSWERED, NOT_READ, Answer, is_read, with_answers
        from ballotcast.runs.feeds.pages import PAGED, read_pages
        from ballotcast.runs.feeds.shipped import shipped_feeds
        from ballotcast.runs.mappings.feeds import FeedLayout
        from ballotcast.sources.reading import ReadOptions
        from ballotcast_services.runtime.http_fetch import Fetch, fetch_together

        feeds, answers = shipped_feeds(request.cycle, settings.feed_urls), []
        options = ReadOptions(zone=settings.timezone)
        asked = [
            (
                FeedFetch(
                    name=feed.name, kind=feed.kind, reason="" if is_read(feed.kind, request) else NOT_READ
                ),
                Fetch(feed.url, feed.format == PAGED, loopback_only=has_mirror()),
            )
            for feed in feeds
        ]
        results = asyncio.run(fetch_together(asked, settings.live_timeout_seconds))
        for feed, (_, fetch), told in zip(feeds, asked, results, strict=True):
            pages = [content for _, content in fetch.pages]
            read = partial(read_pages, feed.kind, feed.format, pages, FeedLayout(), (), options)
            answers.append(Answer(told, feed.url, read if told.state == ANSWERED else None))
        inputs = with_answers(inputs, answers, datetime.now(UTC))
        self.fetches = inputs.fetches
        return inputs

    def fetch_at_desk(self, client: Client, request: StartRunRequest, settings: Settings) -> None:
        """Have the desk import its feeds. A trial must change nothing, so it is told to ask them for itself."""
        from ballotcast.models.configuration import Configuration
        from ballotcast.runs.trials import is_trial

        if settings.feed_urls:
            tell("BALLOTCAST_FEED_URLS is only for --in-process: the desk's own feeds are asked")
        options, own = (
            LiveOptions(loopback_only=has_mirror()),
            Configuration.from_file(settings.configuration_file),
        )
        if request.configuration or is_trial(request, own, datetime.now(UTC)):
            request.live.CopyFrom(options)
            return
        asked = FetchFeedsRequest(cycle=request.cycle, tracker=request.tracker, options=options)
        self.fetches, self.stored_in = client.inputs.FetchFeeds(asked).feeds, request.cycle

    def hear(self, run: Run) -> None:
        if not self.stored_in:
            self.fetches = run.feeds

    def as_json(self, newest_poll: str) -> dict[str, object]:
        return {"live": {"feeds": list(map(as_json_value, self.fetches or ())), "newest_poll": newest_poll}}

    def show(self, newest_poll: str, *, as_json: bool) -> None:
        write = tell if as_json else say
        if not as_json:
            say()
        self.show_feeds(write)
        write(f"The newest poll ended on {newest_poll}." if newest_poll else "No poll counts.")

    def show_feeds(self, write: Callable[[str], None]) -> None:
        from ballotcast.runs.feeds.live import ANSWERED, FAILED, NOT_READ

        if not (fetches := self.fetches):
            write("This cycle has no feeds.")
            return
        silent: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for each in fetches:
            if each.state == ANSWERED:
                for line in _brought(each):
                    write(line)
            elif each.reason != NOT_READ:
                silent[each.state, each.reason].append(each.name)
        for (state, reason), names in silent.items():
            verb = "failed" if state == FAILED else "was not asked" if len(names) == 1 else "were not asked"
            write(f"{', '.join(names)} {verb}: {reason}.")
        if not any(each.state == ANSWERED for each in fetches):
            write("No feed answered, so this uses only the inputs that were already at hand.")
        if self.stored_in and (new := {name for each in fetches for name in each.new_names}):
            write(f"To confirm {count(len(new), 'new name')}: ballotcast names list --cycle {self.stored_in}")
        elif self.stored_in and any(each.waiting for each in fetches):
            write(f"To settle what waits: ballotcast rows list --waiting --cycle {self.stored_in}")


def _brought(fetch: FeedFetch) -> Iterator[str]:
    rows = f"{fetch.new:,} new and {fetch.changed:,} changed" if fetch.new or fetch.changed else "nothing new"
    yield f"{fetch.name} answered: {rows}."
    for lines, label in ((fetch.waiting, "Left out"), (fetch.rejected, "Rejected")):
        yield from (f"  {label}: {line}" for line in lines[:_LINES_SHOWN])
        if len(lines) > _LINES_SHOWN:
            yield f"  {label}: {len(lines) - _LINES_SHOWN:,} more"


@contextmanager
def live_if(wanted: bool) -> Iterator[Live | None]:
    """If the command fails after the feeds were asked, what they answered may be why."""
    live = Live() if wanted else None
    try:
        yield live
    except BallotcastError:
        if live and live.fetches is not None:
            live.show_feeds(tell)
        raise
