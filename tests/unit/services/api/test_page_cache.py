"""A flood of counts does not become a flood of work, and neither an act of the desk nor a new Run waits."""

import asyncio
import pickle
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from ballotcast.page.newsroom import Newsroom
from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.v1 import internal_pb2
from ballotcast.v1.forecast_service_pb2 import Call, Night
from ballotcast.v1.report_pb2 import Movement, Report
from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.api import page_cache
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.pace import Pace

READER = Caller(Role.READER)


@pytest.fixture
def desk(monkeypatch):
    """`ask` gives the sequence of the night that a file is made from. Nights in `meanwhile` come as it is made."""
    desk = SimpleNamespace(night=Night(sequence=1), now=0, meanwhile=[])
    pages = page_cache.PageCache(None, None, None, Newsroom())

    async def file(caller, recipe, path):
        if desk.meanwhile:
            desk.night = desk.meanwhile.pop()
        return pickle.loads(recipe.pickled).args[0].sequence

    monkeypatch.setattr(pages, "file", file)
    monkeypatch.setattr(page_cache, "time", SimpleNamespace(monotonic=lambda: desk.now))
    desk.ask = lambda path: asyncio.run(pages.night_file(READER, lambda: desk.night, "", path))
    return desk


def test_counts_remake_a_file_only_so_often_and_the_last_one_still_arrives(desk):
    seen = []
    for eighth in range(1, 41):
        desk.now, desk.night = eighth / 8, Night(sequence=eighth)
        seen.append((desk.ask("index.html"), desk.ask("charts/map.png")))
    assert sorted(set(seen)) == [(1, 1), (9, 1), (17, 1), (25, 1), (33, 1)]
    desk.now = 11
    assert (desk.ask("index.html"), desk.ask("charts/map.png")) == (40, 40)


@pytest.mark.parametrize("act", [{"calls": [Call(unit="PA", party="dem")]}, {"estimate_on_air": True}])
def test_an_act_reaches_a_picture_at_once_and_so_does_undoing_it_while_it_is_drawn(desk, act):
    assert desk.ask("charts/map.png") == 1
    desk.night = Night(sequence=2, **act)
    assert desk.ask("charts/map.png") == 2
    desk.meanwhile.append(Night(sequence=3))
    assert desk.ask("charts/map.png") == 3


def test_the_runs_own_files_are_not_the_nights(desk):
    assert desk.ask("charts/chance-over-time.html") is None
    desk.night = None
    assert desk.ask("index.html") is None


class SlowToExplain:
    def __init__(self):
        self.may_finish, self.begun = asyncio.Event(), 0
        shelf = SimpleNamespace(
            catalogue=Catalogue(internal_pb2.Catalogue()), outlook=AsyncMock(return_value=None)
        )
        self.cache = page_cache.PageCache(self, shelf, SimpleNamespace(pace=Pace(100)), Newsroom())

    async def report(self, run, model, caller, *, explained):
        if explained:
            self.begun += 1
            await self.may_finish.wait()
        return Report(model=model, movement=Movement(new_polls=1) if explained else None)

    async def shown(self, home):
        return pickle.loads((await self.cache.forecast(Run(), home, READER)).pickled).args[0]


async def test_a_new_runs_page_does_not_wait_for_what_moved_and_gains_it_later(monkeypatch):
    monkeypatch.setattr(page_cache, "_PATIENCE_SECONDS", 0.01)
    reading = SlowToExplain()
    for _ in range(2):
        assert not (await reading.shown("cycles/2028/")).HasField("movement")
    reading.may_finish.set()
    await asyncio.sleep(0.01)
    assert (await reading.shown("cycles/2028/")).movement.new_polls == 1
    assert reading.begun == 1


async def test_readers_of_many_earlier_runs_do_not_push_out_the_page_that_stands():
    reading, earlier = SlowToExplain(), [f"runs/{number}/" for number in range(30)]
    reading.may_finish.set()
    for home in ("cycles/2028/", *earlier, "cycles/2028/"):
        await reading.shown(home)
    assert reading.begun == 1 + len(earlier)
