"""A long queue for the webhook is many short turns, so it never counts as a turn that has hung."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

from ballotcast_services.runtime.outbox import Outbox
from ballotcast_services.runtime.settings import Settings
from tests.web_server import web_server


async def test_a_turn_posts_one_event_and_asks_for_the_next_turn_at_once():
    loops, posts = [], []
    database = SimpleNamespace(fetch=AsyncMock(side_effect=[[(1, "{}", 1)], []]), value=AsyncMock())
    with web_server(lambda *request: posts.append(request) or (200, {}, b"")) as address:
        service = SimpleNamespace(
            name="ingest", settings=Settings(webhook_url=address), every=lambda _, *loop: loops.append(loop)
        )
        Outbox(service, database, None)
        turn, wake = loops[-1]
        await turn()
        assert len(posts) == database.fetch.await_count == 1
        assert wake.is_set()
        wake.clear()
        await turn()
        assert not wake.is_set()
