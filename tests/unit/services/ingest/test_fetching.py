"""Asking several feeds at once, and keeping to this machine where a mirror requires it."""

import threading

import httpx

from ballotcast.v1.feed_pb2 import FeedFetch
from ballotcast_services.ingest.http_fetch import Fetch, fetch_together
from ballotcast_services.night import feeds as night_feeds
from tests.web_server import web_server


async def states(*fetches, seconds=20):
    asked = [(FeedFetch(name=str(place)), each) for place, each in enumerate(fetches)]
    return [each.state for each in await fetch_together(asked, seconds)]


async def test_hosts_are_asked_side_by_side():
    both = threading.Barrier(2, timeout=5)

    def answer(*_):
        both.wait()
        return 200, {}, b""

    with web_server(answer) as one, web_server(answer) as other:
        assert await states(Fetch(one, False), Fetch(other, False)) == ["answered"] * 2


async def test_a_feed_that_hangs_does_not_use_up_the_time_of_its_hosts_next():
    over = threading.Event()
    with web_server(lambda path, *_: (path == "/good" or over.wait()) and (200, {}, b"")) as address:
        try:
            found = await states(Fetch(address, False), Fetch(f"{address}/good", False), seconds=2)
        finally:
            over.set()
    assert found == ["failed", "answered"]


async def test_a_mirror_stops_only_the_fetches_that_must_keep_to_loopback(monkeypatch):
    hosts, client = [], httpx.AsyncClient
    transport = httpx.MockTransport(lambda request: hosts.append(request.url.host) or httpx.Response(200))
    monkeypatch.setattr(
        httpx, "AsyncClient", lambda timeout, **_: client(transport=transport, trust_env=False)
    )
    monkeypatch.setenv("BALLOTCAST_MIRROR", "folder")

    for url in ("https://feed.invalid/", "http://localhost@feed.invalid/", "http://127.0.0.1.invalid/"):
        assert await states(Fetch(url, False, loopback_only=True)) == ["not asked"]
    assert await states(Fetch("http://localhost/", False, loopback_only=True)) == ["answered"]
    assert await states(Fetch("https://own.invalid/", False)) == ["answered"]
    await night_feeds.fetch("https://night.invalid/", None)
    assert hosts == ["localhost", "own.invalid", "night.invalid"]
