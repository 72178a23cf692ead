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
            with pytest.raises(UnavailableError, match=r"no answer in 0\.2 seconds"):
                await feeds.fetch(address, None)
        finally:
            over.set()


async def test_the_aps_key_goes_to_the_feeds_own_address_alone():
    asked = []

    def answer(path, headers, _):
        asked.append((path, headers["x-api-key"]))
        return (302, {"Location": "/moved"}, b"") if path == "/" else (200, {}, b"counts")

    with web_server(answer) as address:
        with pytest.raises(UnavailableError, match="give the address that it leads to"):
            await feeds.fetch(address, "made-up")
        assert await feeds.fetch(address, None) == b"counts"
    assert asked == [("/", "made-up"), ("/", None), ("/moved", None)]


@pytest.mark.parametrize(
    ("status", "words", "waits", "place_is_lost"),
    [(401, "check BALLOTCAST_AP_KEY", False, False), (403, "quota", True, False), (410, "410", False, True)],
)
async def test_a_refusal_says_what_to_do_next(status, words, waits, place_is_lost):
    with (
        web_server(lambda *_: (status, {}, b"")) as address,
        pytest.raises(feeds.RefusedError, match=words) as refusal,
    ):
        await feeds.fetch(address, "made-up")
    assert (bool(refusal.value.wait_seconds), refusal.value.place_is_lost) == (waits, place_is_lost)
