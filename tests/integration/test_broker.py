"""A service that can do without NATS starts before it. The server is real."""

import asyncio
from pathlib import Path

import pytest

from ballotcast.errors import UnavailableError
from ballotcast_services.local.children import free_port
from ballotcast_services.local.home import Home
from ballotcast_services.local.programs import nats_program, programs_folder
from ballotcast_services.local.servers import nats_server
from ballotcast_services.runtime import broker as module
from ballotcast_services.runtime.broker import open_broker
from ballotcast_services.runtime.settings import Settings
from tests.system import environment


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(module, "_BRIEF_SECONDS", 0.3)


async def test_a_broker_opens_without_nats_and_hears_announcements_once_it_comes(tmp_path):
    home, port, chosen = Home(tmp_path), free_port(), environment(tmp_path).get("BALLOTCAST_SERVERS_FOLDER")
    program = nats_program(programs_folder(tmp_path, chosen and Path(chosen)), print)
    settings = Settings(nats_url=f"nats://{home.secret('nats-token')}@127.0.0.1:{port}")
    async with open_broker(settings, essential=False) as broker:
        await broker.announce("runs")
        with pytest.raises(UnavailableError):
            await broker.backlog("batches")
        assert not broker.closed
        async with nats_server(home, program, port), asyncio.timeout(60):
            with broker.listen("runs") as heard:
                while not heard.is_set():
                    await broker.announce("runs")
                    await asyncio.sleep(0.05)
            assert await broker.backlog("batches") == 0


async def test_a_server_that_hangs_up_at_once_never_makes_the_service_look_dead():
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as server:
        settings = Settings(nats_url=f"nats://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with open_broker(settings, essential=False) as broker:
            end = asyncio.get_running_loop().time() + 0.6
            while asyncio.get_running_loop().time() < end:
                await asyncio.sleep(0)
                assert not broker.closed


async def test_an_address_that_can_never_work_still_stops_the_start():
    with pytest.raises(UnavailableError, match="BALLOTCAST_NATS_URL"):
        async with open_broker(Settings(nats_url="nats://127.0.0.1:port"), essential=False):
            pass
