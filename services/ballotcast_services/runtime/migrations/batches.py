"""Reading and rewriting a table of any size in little memory."""

import uuid
from collections.abc import AsyncIterator, Callable

from asyncpg import Record

from ballotcast_services.runtime.database import Connection


async def batches(
    connection: Connection, query: str, size: int = 500, *arguments: object
) -> AsyncIterator[list[Record]]:
    """Yield a query's rows, as they stood when it began. Read them all, or its tables cannot be altered."""
    cursor = f"batches_{uuid.uuid4().hex}"  # asyncpg remembers a statement's columns by its text
    await connection.execute(f"DECLARE {cursor} NO SCROLL CURSOR FOR {query}", *arguments)
    while rows := await connection.fetch(f"FETCH {size} FROM {cursor}"):
        yield rows
    await connection.execute(f"CLOSE {cursor}")


async def each_row(connection: Connection, query: str, *arguments: object) -> AsyncIterator[Record]:
    async for rows in batches(connection, query, 50, *arguments):
        for row in rows:
            yield row


async def rewrite(
    connection: Connection, table: str, column: str, convert: Callable[[bytes], bytes | None]
) -> None:
    """Replace each value of a column by what `convert` makes of it, unless that is None."""
    query = f"SELECT ctid, {column} FROM {table} WHERE {column} IS NOT NULL"
    await connection.execute(f"LOCK {table} IN EXCLUSIVE MODE")  # so that no row moves from its ctid
    async for rows in batches(connection, query, 50):
        changed = [(place, new) for place, old in rows if (new := convert(old)) is not None]
        await connection.executemany(f"UPDATE {table} SET {column} = $2 WHERE ctid = $1", changed)
