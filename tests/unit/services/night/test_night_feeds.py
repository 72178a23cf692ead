"""Fetching a night's feed from a local server."""

from threading import Event

import pytest

from ballotcast.errors import UnavailableError
from ballotcast_services.night import feeds
from tests.web_server import web_server


async def test_a_feed_that_hangs_is_reported_in_plain_words(monkeypatch):
    monkeypatch.setattr(feeds, "FETCH_SECONDS", 0.2)
    over = Event()
    with web_server(lambda *_: over.wait() and (200, {}, b"")) as address:
        try:
            with pytest.raises(UnavailableError, match=r"did not answer within 0\.2 seconds"):
                await feeds.fetch(address, None)
        finally:
            over.set()
