"""Backing up and restoring PostgreSQL, with pg_dump and pg_restore."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import unquote, urlsplit

from ballotcast.errors import InputError, StateError
from ballotcast.sources.home import home_folder
from ballotcast_services.local.children import free_port
from ballotcast_services.local.home import Home
from ballotcast_services.local.programs import postgres_programs, programs_folder
from ballotcast_services.local.servers import postgres_server
from ballotcast_services.local.sessions import Tell, claimed_or_running
from ballotcast_services.runtime.database import APPLICATION, MIGRATIONS, Database, open_database
from ballotcast_services.runtime.settings import Settings

_IN_USE = """
    SELECT EXISTS (SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND split_part(application_name, ' ', 1) = $1
            AND pid <> pg_backend_pid())
"""
_HAS_TABLES = """
    SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema'))
"""


def _fetched_programs(settings: Settings, tell: Tell) -> Path:
    return postgres_programs(programs_folder(home_folder(), settings.servers_folder), tell)


@asynccontextmanager
async def _database_url(settings: Settings, tell: Tell) -> AsyncIterator[str]:
    """The configured database, that of `ballotcast up`, or the private one started for the purpose."""
    if settings.database_url or settings.api_address:  # a client of another machine must not get this one's
        yield settings.secret("database_url")
        return
    home = Home()
    with claimed_or_running(home, tell) as found:
        if isinstance(found, dict):
            yield found["database_url"]
        else:
            async with postgres_server(
                home, _fetched_programs(settings, tell), free_port(), [found]
            ) as server:
                yield server.url


@asynccontextmanager
async def _opened(settings: Settings, tell: Tell) -> AsyncIterator[tuple[Database, str]]:
    async with (
        _database_url(settings, tell) as url,
        open_database(url, settings.startup_seconds, migrate=False) as database,
    ):
        yield database, url


async def _program(name: str, database: Database, settings: Settings, tell: Tell) -> Path:
    """The installed one, unless it is older than the server, which it would then refuse."""
    if installed := shutil.which(name):
        version = await asyncio.to_thread(subprocess.getoutput, f"{name} --version")
        major = re.search(r"\) (\d+)", version)
        if major and int(major[1]) >= int(await database.value("SHOW server_version_num")) // 10_000:
            return Path(installed)
    return _fetched_programs(settings, tell) / name


def without_password(url: str) -> tuple[str, str]:
    """The URL and its password, apart. Any user of a machine can read a command line."""
    parts = urlsplit(url)
    account, at, hosts = parts.netloc.rpartition("@")
    user, _, password = account.partition(":")
    options = parts.query.split("&")
    password = password or dict(option.partition("=")[::2] for option in options).get("password", "")
    query = "&".join(option for option in options if not option.startswith("password="))
    return f"postgresql://{user}{at}{hosts}{parts.path}?{query}".rstrip("?"), unquote(password)


def _call(program: Path, url: str, *options: str | Path) -> None:
    address, password = without_password(url)
    done = subprocess.run(
        [program, "--dbname", address, "--no-password", "--no-owner", "--no-privileges", *options],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0] or f"{program.name} was stopped"
        raise StateError(f"nothing was written: {cause}")


def _dump(program: Path, url: str, path: Path) -> None:
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".ballotcast-", delete=False) as partial:
            try:
                _call(program, url, "--format=custom", "--file", partial.name)
                os.fsync(partial.fileno())
                Path(partial.name).replace(path)
            finally:
                Path(partial.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _load(program: Path, url: str, path: Path) -> None:
    contents = subprocess.run([program, "--list", "--", path], capture_output=True)
    if b" ballotcast_migrations " not in contents.stdout:
        cause = contents.stderr.decode(errors="replace").partition("\n")[0] or "it holds other tables"
        raise InputError(f"{path} is not a file from `ballotcast database backup` ({cause})")
    _call(program, url, "--single-transaction", "--", path)


async def migrate(settings: Settings, tell: Tell) -> list[str]:
    """The migrations that were applied."""
    async with _opened(settings, tell) as (database, _):
        return await database.migrate()


async def back_up(settings: Settings, path: Path, tell: Tell) -> None:
    """Everything as it stood at one instant, whatever the services do meanwhile."""
    if os.path.lexists(path):  # noqa: ASYNC240
        raise InputError(f"{path} exists, and a backup replaces nothing: choose a new name")
    async with _opened(settings, tell) as (database, url):
        if not await database.value("SELECT to_regclass($1)", MIGRATIONS):
            raise StateError(
                "Ballotcast has never used this database: check BALLOTCAST_DATABASE_URL or BALLOTCAST_HOME"
            )
        await asyncio.to_thread(_dump, await _program("pg_dump", database, settings, tell), url, path)


async def restore(settings: Settings, path: Path, tell: Tell) -> list[str]:
    """The migrations that the backup needed."""
    async with _opened(settings, tell) as (database, url):
        program = await _program("pg_restore", database, settings, tell)
        # The lock keeps a service that starts meanwhile from making tables of its own.
        async with database.transaction(lock=MIGRATIONS) as connection:
            if await connection.fetchval(_IN_USE, APPLICATION):
                raise StateError("services are using this database: stop them, and restore into an empty one")
            if await connection.fetchval(_HAS_TABLES):
                raise StateError(
                    "this database is not empty, and a restore replaces nothing:"
                    " point BALLOTCAST_DATABASE_URL at a new database, or BALLOTCAST_HOME at a new folder"
                )
            await asyncio.to_thread(_load, program, url, path)
        return await database.migrate()
