"""The fetcher of feeds: its redirects and limits, several feeds at once, and keeping to this machine."""

import gzip
import threading

import httpx
import pytest

from ballotcast.v1.feed_pb2 import FeedFetch
from ballotcast_services.night import feeds as night_feeds
from ballotcast_services.runtime.http_fetch import Fetch, fetch_together
from tests.web_server import web_server


async def states(*fetches, seconds=20):
    asked = [(FeedFetch(name=str(place)), each) for place, each in enumerate(fetches)]
    return [each.state for each in await fetch_together(asked, seconds)]


def mock_network(monkeypatch, answer):
    """Have a function answer every request, so that none leaves this process."""
    client, transport = httpx.AsyncClient, httpx.MockTransport(answer)
    monkeypatch.setattr(
        httpx, "AsyncClient", lambda timeout, **_: client(transport=transport, trust_env=False)
    )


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
    hosts = []
    mock_network(monkeypatch, lambda request: hosts.append(request.url.host) or httpx.Response(200))
    monkeypatch.setenv("BALLOTCAST_MIRROR", "folder")

    for url in ("https://feed.invalid/", "http://localhost@feed.invalid/", "http://127.0.0.1.invalid/"):
        assert await states(Fetch(url, False, loopback_only=True)) == ["not asked"]
    assert await states(Fetch("http://localhost/", False, loopback_only=True)) == ["answered"]
    assert await states(Fetch("https://own.invalid/", False)) == ["answered"]
    await night_feeds.fetch("https://night.invalid/", None)
    assert hosts == ["localhost", "own.invalid", "night.invalid"]


async def test_a_redirect_is_followed_on_the_feeds_own_host_and_port_alone():
    strays = []
    with web_server(lambda path, *_: strays.append(path) or (200, {}, b"")) as other:
        leads = {"/near": "/polls", "/far": other, "/round": "/round"}

        def answer(path, *_):
            return (302, {"Location": leads[path]}, b"") if path in leads else (200, {}, b"polls")

        with web_server(answer) as address:
            near, far, endless = (Fetch(f"{address}{path}", False) for path in leads)
            assert await near.attempt(20) is None
            assert "another host" in str(await far.attempt(20))
            assert "without end" in str(await endless.attempt(20))
    assert near.pages == [(f"{address}/polls", b"polls")]
    assert not strays


@pytest.mark.parametrize(("first", "then", "followed"), [("http", "https", True), ("https", "http", False)])
async def test_a_redirect_may_add_encryption_but_not_drop_it(monkeypatch, first, then, followed):
    schemes = []

    def answer(request):
        schemes.append(request.url.scheme)
        return httpx.Response(
            302 if len(schemes) == 1 else 200, headers={"Location": f"{then}://feed.invalid/"}
        )

    mock_network(monkeypatch, answer)
    failure = await Fetch(f"{first}://feed.invalid/", False).attempt(20)
    assert (schemes, failure is None) == ([first, then][: 1 + followed], followed)


@pytest.mark.parametrize(
    ("encoding", "body", "words"),
    [
        ("gzip", gzip.compress(bytes(2000)), "over the limit"),
        ("gzip, gzip", gzip.compress(gzip.compress(b"polls")), "more than once"),
    ],
    ids=["large", "twice"],
)
async def test_compression_is_no_way_round_the_limit_on_size(monkeypatch, encoding, body, words):
    monkeypatch.setattr("ballotcast_services.runtime.http_fetch.MAX_FILE_BYTES", 1000)
    with web_server(lambda *_: (200, {"Content-Encoding": encoding}, body)) as address:
        assert words in str(await Fetch(address, False).attempt(20))
