"""Fetching any feed over HTTP: conditionally, page by page, and within limits. No error quotes a feed's address."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING

from ballotcast.errors import BallotcastError, LimitError, UnavailableError
from ballotcast.runs.acts.inputs.feeds import without_password
from ballotcast.runs.feeds.addresses import is_loopback
from ballotcast.runs.feeds.live import ANSWERED, FAILED, NOT_ASKED
from ballotcast.sources.feeds import next_cursor
from ballotcast.sources.limits import MAX_FILE_BYTES
from ballotcast.v1.feed_pb2 import FeedFetch
from ballotcast_services.runtime.failures import ordinary_failures
from ballotcast_services.runtime.rpc import as_error

if TYPE_CHECKING:
    import httpx

MAX_PAGES = 1000
PAUSE_SECONDS = 0.5
"""The least time between two feeds of one host. FRED is reported to allow two requests a second."""
_MAX_REDIRECTS = 5


class NotAskedError(UnavailableError):
    """A feed is left alone, as when it is on the network and a mirror stands in for that."""


def host_of(url: str) -> str:
    return re.split("[/?#]", without_password(url))[2].lower()


@dataclass
class Fetch:
    """One fetch of a feed. It keeps the pages that came, even if a later one fails."""

    url: str
    paged: bool
    etag: str = ""
    last_modified: str = ""
    loopback_only: bool = False
    key_headers: dict[str, str] = field(default_factory=dict, repr=False)
    """Headers with a key for the source. They go to this address alone, so no redirect is followed."""
    pages: list[tuple[str, bytes]] = field(default_factory=list)
    """The address and content of each. None at all means that the feed has not changed."""
    refusal_status: int = 0
    retry_after_seconds: int = 0

    async def attempt(self, seconds: float) -> BallotcastError | None:
        """Fetch within so many seconds, and give the failure if there is one."""
        try:
            with ordinary_failures():
                await asyncio.wait_for(self.run(), seconds)
        except TimeoutError:
            return UnavailableError(f"no answer in {round(seconds, 1):g} seconds")
        except Exception as failure:
            return as_error(failure)
        return None

    async def run(self) -> None:
        import httpx  # it is slow to import

        conditions = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        headers = {name: value for name, value in conditions.items() if value}
        cursors: set[str] = set()
        try:
            address = httpx.URL(self.url)
            own = is_loopback(address.host)
            if self.loopback_only and not own:
                raise NotAskedError("BALLOTCAST_MIRROR is set, and its address is beyond this machine")
            # FRED stalls on a User-Agent that it does not know, and answers that of httpx.
            # A proxy would take a request for this machine to another, and making a client is slow.
            async with await asyncio.to_thread(httpx.AsyncClient, timeout=30, trust_env=not own) as client:
                while await self._page(client, address, headers):
                    cursor = next_cursor(self.pages[-1][1]) if self.paged else ""
                    if not cursor:
                        return
                    if cursor in cursors or len(cursors) >= MAX_PAGES:
                        raise LimitError("its pages never end")
                    cursors.add(cursor)
                    # A later page can change while the first does not, so only a lone page may answer "unchanged".
                    headers, self.etag, self.last_modified = {}, "", ""
                    address = address.copy_set_param("cursor", cursor)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise UnavailableError(f"cannot fetch it ({type(error).__name__})") from None

    async def _page(self, client: "httpx.AsyncClient", address: "httpx.URL", headers: dict[str, str]) -> bool:
        for _ in range(_MAX_REDIRECTS):
            async with client.stream("GET", address, headers=headers | self.key_headers) as response:
                if response.status_code == HTTPStatus.NOT_MODIFIED and headers:
                    return False
                if response.next_request is None:
                    await self._keep(response)
                    return True
                address = self._redirected(address, response.next_request.url)
        raise UnavailableError("it redirects without end")

    def _redirected(self, address: "httpx.URL", target: "httpx.URL") -> "httpx.URL":
        """Give the target back if it is safe to follow: a feed's owner must not point us at other machines."""
        if self.key_headers:
            raise UnavailableError("it redirects, so give the address that it leads to")
        if target.netloc != address.netloc:
            raise UnavailableError(f"it redirects to another host, {target.host}")
        if target.scheme not in (address.scheme, "https"):  # a netloc leaves out its scheme's usual port
            raise UnavailableError("it redirects to an address that is not encrypted")
        return target

    async def _keep(self, response: "httpx.Response") -> None:
        if not response.is_success:
            wait = response.headers.get("Retry-After", "")
            self.refusal_status = response.status_code
            self.retry_after_seconds = int(wait) if wait.isdecimal() else 0
            raise UnavailableError(f"it answered HTTP {response.status_code}")
        if "," in response.headers.get("Content-Encoding", ""):  # one chunk could then fill the memory
            raise LimitError("it is compressed more than once")
        content, room = bytearray(), MAX_FILE_BYTES - sum(len(page) for _, page in self.pages)
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > room:
                raise LimitError(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        if not self.pages:
            self.etag = response.headers.get("ETag", "")
            self.last_modified = response.headers.get("Last-Modified", "")
        self.pages.append((str(response.url), bytes(content)))


async def fetch_together(feeds: Sequence[tuple[FeedFetch, Fetch]], seconds: float) -> list[FeedFetch]:
    """Fetch, within so many seconds in all, each feed that is given no reason to be left alone.

    Hosts are asked side by side. A host's next feed waits for the last, but only for a share of half the time.
    """
    clock = asyncio.get_running_loop().time
    deadline = clock() + seconds
    failures: dict[str, asyncio.Task[BallotcastError | None]] = {}

    async def ask_host(own: Sequence[tuple[str, Fetch]]) -> None:
        share = seconds / 2 / len(own)
        for place, (name, fetch) in enumerate(own, 1):
            started = clock()
            failures[name] = task = group.create_task(fetch.attempt(deadline - started))
            await asyncio.wait([task], timeout=share)
            if place < len(own) and not (task.done() and isinstance(task.result(), NotAskedError)):
                await asyncio.sleep(started + min(PAUSE_SECONDS, share) - clock())

    wanted = [(told.name, fetch) for told, fetch in feeds if not told.reason]
    async with asyncio.TaskGroup() as group:
        for host in {host_of(fetch.url) for _, fetch in wanted}:
            group.create_task(ask_host([each for each in wanted if host_of(each[1].url) == host]))

    def result(told: FeedFetch) -> FeedFetch:
        failure = NotAskedError(told.reason) if told.reason else failures[told.name].result()
        state = NOT_ASKED if isinstance(failure, NotAskedError) else FAILED if failure else ANSWERED
        return FeedFetch(name=told.name, kind=told.kind, state=state, reason=str(failure or ""))

    return [result(told) for told, _ in feeds]
