"""A transaction tells PostgreSQL's failures from those of its own work."""

import asyncio

import asyncpg
import psutil
import pytest

from ballotcast_services.runtime import database as module
from ballotcast_services.runtime.database import DatabaseUnavailableError, open_database
from ballotcast_services.runtime.rpc import as_error


@pytest.fixture
async def database(system):
    async with open_database(system.shared["database_url"], 60, migrate=False) as opened:
        yield opened


async def wait_too_long(_):
    await asyncio.wait_for(asyncio.Event().wait(), 0.01)


async def slow_statement(connection):
    await connection.execute("SELECT pg_sleep(60)", timeout=0.05)


async def statement_that_the_server_stops(connection):
    await connection.execute("SET LOCAL statement_timeout = 50")
    await connection.execute("SELECT pg_sleep(60)")


async def fail_to_reach_something_else(_):
    raise ConnectionResetError


async def forget_an_argument(connection):
    await connection.fetch("SELECT $1::integer")


@pytest.mark.parametrize(
    ("work", "kind"),
    [
        (wait_too_long, TimeoutError),
        (slow_statement, TimeoutError),
        (statement_that_the_server_stops, TimeoutError),
        (fail_to_reach_something_else, ConnectionResetError),
        (forget_an_argument, asyncpg.InterfaceError),
    ],
)
async def test_a_failure_of_the_work_is_its_own_and_is_rolled_back(database, work, kind):
    with pytest.raises(kind) as raised:
        async with database.transaction() as connection:
            await connection.execute("CREATE TABLE half_done ()")
            await work(connection)
    assert "PostgreSQL" not in str(as_error(raised.value))
    assert await database.value("SELECT to_regclass('half_done')") is None


async def test_a_connection_that_is_lost_midway_is_an_outage(database):
    with pytest.raises(DatabaseUnavailableError):
        async with database.transaction() as connection:
            await connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")
    assert await database.value("SELECT 1") == 1


@pytest.mark.parametrize("code", ["disk_full", "io_error", "internal_error"])
async def test_a_write_that_the_disk_refuses_is_an_outage(database, code):
    """PostgreSQL has no code of its own for a quota, so it gives the last of these."""
    with pytest.raises(DatabaseUnavailableError, match="could not extend file"):
        await database.value(f"DO $$ BEGIN RAISE 'could not extend file' USING ERRCODE = '{code}'; END $$")


@pytest.mark.parametrize("midway", [False, True])
async def test_a_server_that_does_not_answer_is_an_outage(database, monkeypatch, midway):
    backend = psutil.Process(await database.value("SELECT pg_backend_pid()"))

    def pause():
        monkeypatch.setattr(module, "_ANSWER_SECONDS", 0.1)
        backend.suspend()

    try:
        with pytest.raises(DatabaseUnavailableError, match="does not answer"):
            if not midway:
                pause()
            async with database.transaction() as connection:
                pause()
                await connection.execute("SELECT 1", timeout=0.05)
    finally:
        backend.resume()
    monkeypatch.undo()
    assert await database.value("SELECT 1") == 1
