"""PostgreSQL, which holds the truth."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.resources import files
from typing import Any, TypeAlias

import asyncpg
from asyncpg.pool import PoolConnectionProxy

from ballotcast.errors import InputError, StateError, UnavailableError
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.patience import patiently

Connection: TypeAlias = "PoolConnectionProxy[asyncpg.Record]"

APPLICATION = "ballotcast"
MIGRATIONS = "public.ballotcast_migrations"

_SCRIPTS = f"{__package__}.migrations"
_SCRIPT_NAME = re.compile(r"\d{4}_\w+\.(sql|py)")
_POOL_SIZE = 8
_ANSWER_SECONDS = 5
"""How long a server that is well may take over what needs no work, such as BEGIN or ROLLBACK."""
_POOL_SECONDS = 30
_REFUSALS = (
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.PostgresSystemError,
    asyncpg.InternalServerError,  # also its code for a write that is over a quota or a limit on a file's size
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
)
"""The server's own words for a state that will pass, such as a shutdown or a full disk."""
_SILENCE = (OSError, asyncpg.InterfaceError, asyncpg.InternalClientError)
"""How a lost connection shows. A transaction's own work can raise these too, so they prove nothing there."""


class DatabaseUnavailableError(UnavailableError):
    """PostgreSQL cannot be reached or cannot write. The same work may succeed later."""

    def __init__(self, cause: Exception) -> None:
        words = str(cause) or type(cause).__name__
        if isinstance(cause, TimeoutError):
            words = "it does not answer"
        elif isinstance(cause, asyncpg.InterfaceError):
            words = "the connection was lost"
        super().__init__(f"PostgreSQL is unavailable ({words})")


@contextmanager
def _reaching_postgres() -> Iterator[None]:
    try:
        yield
    except _SILENCE as error:
        raise DatabaseUnavailableError(error) from error


@asynccontextmanager
async def _all_or_nothing(connection: Connection) -> AsyncIterator[None]:
    """If the work fails, the rollback shows whose failure it is: a server that answers is not unavailable."""
    try:
        with _reaching_postgres():
            await _promptly(connection, "BEGIN")
        try:
            yield
        except Exception:
            with _reaching_postgres():
                await _promptly(connection, "ROLLBACK")
            raise
        with _reaching_postgres():
            await connection.execute("COMMIT")
    except BaseException as failure:
        if isinstance(failure, DatabaseUnavailableError) or not isinstance(failure, Exception):
            with suppress(asyncpg.InterfaceError):  # it is already closed
                connection.terminate()
        raise


async def _promptly(connection: Connection, command: str) -> None:
    """asyncpg's own timeout does not cover its wait for an earlier statement to be cancelled."""
    async with asyncio.timeout(_ANSWER_SECONDS):
        await connection.execute(command)


async def take_lock(connection: Connection, name: str) -> None:
    """Wait until no other transaction has the lock of this name, and keep it until this one ends."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name)


async def apply_migration(connection: Connection, name: str) -> None:
    """A module is imported only here, so it costs nothing once a database has had it."""
    if name.endswith(".py"):
        await import_module(f"{_SCRIPTS}.{name.removesuffix('.py')}").migrate(connection)
    else:
        await connection.execute(files(_SCRIPTS).joinpath(name).read_text(encoding="utf-8"))


class Database:
    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self._pool = pool

    @asynccontextmanager
    async def transaction(self, lock: str = "") -> AsyncIterator[Connection]:
        """All or nothing. Transactions that name the same lock take turns, across all replicas.

        If the server is lost on the way, the caller gets `DatabaseUnavailableError` and repeats the whole.
        Any failure of the work itself, such as a `TimeoutError`, reaches the caller as it is.
        """
        try:
            async with self._connection() as connection, _all_or_nothing(connection):
                if lock:
                    await take_lock(connection, lock)
                yield connection
        except asyncpg.DataError as error:
            raise InputError(f"a value cannot be stored: {error}") from error
        except asyncpg.QueryCanceledError as error:  # as by the server's statement_timeout
            raise TimeoutError(str(error)) from error
        except _REFUSALS as error:
            await self._pool.expire_connections()
            raise DatabaseUnavailableError(error) from error
        except DatabaseUnavailableError:
            # After a restart the other idle connections look open and are just as dead.
            await self._pool.expire_connections()
            raise

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        try:
            async with asyncio.timeout(_POOL_SECONDS):
                with _reaching_postgres():
                    connection = await self._pool.acquire()
        except TimeoutError:
            raise UnavailableError(f"no connection to PostgreSQL came free in {_POOL_SECONDS} s") from None
        try:
            yield connection
        finally:
            with suppress(*_SILENCE):  # the pool drops the connection, and the work's outcome stands
                await self._pool.release(connection, timeout=_ANSWER_SECONDS)

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        async with self.transaction() as connection:
            return await connection.fetch(query, *arguments)

    async def value(self, query: str, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        async with self.transaction() as connection:
            return await connection.fetchval(query, *arguments)

    async def migrate(self) -> list[str]:
        """Apply each numbered file in migrations/ that this database has not had. Gives their names."""
        names = {each.name for each in files(_SCRIPTS).iterdir() if _SCRIPT_NAME.fullmatch(each.name)}
        try:
            async with self.transaction(lock=MIGRATIONS) as connection:
                await connection.execute(
                    f"CREATE TABLE IF NOT EXISTS {MIGRATIONS}"
                    " (name text PRIMARY KEY, apply_time timestamptz NOT NULL DEFAULT now())"
                )
                due = sorted(names - {row["name"] for row in await connection.fetch(f"TABLE {MIGRATIONS}")})
                for name in due:
                    await apply_migration(connection, name)
                    await connection.execute(f"INSERT INTO {MIGRATIONS} VALUES ($1)", name)
                    log.info("migration applied", name=name)
        except (asyncpg.InsufficientPrivilegeError, asyncpg.DuplicateSchemaError) as error:
            raise StateError(
                f"cannot make the tables ({error}): give Ballotcast a database of its own"
            ) from None
        except TimeoutError:
            raise UnavailableError("a migration is waiting for a lock, or is too slow") from None
        return due


async def _watch_for_death(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    """By default the server takes two hours to notice that a client's machine is gone, and keeps its locks."""
    await connection.execute(
        "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
    )


async def _no_reset(_: object) -> None:
    """Nothing outlives a transaction here, so a released connection needs no round trip to clean it."""


@asynccontextmanager
async def open_database(
    url: str, patience_seconds: float, *, migrate: bool = True, service: str = ""
) -> AsyncIterator[Database]:
    """Connected and migrated. The URL's `sslmode` and `sslrootcert` set TLS."""
    pool = await asyncpg.create_pool(
        url,
        min_size=0,
        max_size=_POOL_SIZE,
        timeout=_ANSWER_SECONDS,
        command_timeout=60,
        init=_watch_for_death,
        reset=_no_reset,
        server_settings={"application_name": f"{APPLICATION} {service}".strip()},
    )
    database = Database(pool)
    try:
        try:
            await patiently(
                database.migrate if migrate else partial(database.value, "SELECT 1"), patience_seconds
            )
        except (UnavailableError, asyncpg.PostgresError) as error:
            raise UnavailableError(f"{error}: check the server and BALLOTCAST_DATABASE_URL") from None
        except ValueError:  # its message could quote the password
            raise InputError("BALLOTCAST_DATABASE_URL is not a PostgreSQL URL") from None
        yield database
    finally:
        try:
            await asyncio.wait_for(pool.close(), 2)
        except TimeoutError:
            pool.terminate()
