"""MappingService, which ingest serves for the kinds of input and night for counts."""

import asyncio
import zlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, ClassVar, TypeVar

from ballotcast.election.cycles import Cycle
from ballotcast.runs.acts import mappings as acts
from ballotcast.runs.acts.mappings import MappedFeed, MappingChange
from ballotcast.runs.acts.outcome import Precedent, checked_text
from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.runs.mappings.proposals import checked_kind, propose_for_feed, propose_for_file
from ballotcast.v1 import mapping_service_pb2 as pb
from ballotcast.v1.mapping_service_pb2_grpc import MappingServiceServicer
from ballotcast_services.runtime.database import Connection, Database
from ballotcast_services.runtime.journal import Asked, Scope, entry_name, log_act
from ballotcast_services.runtime.rpc import Context, author_of

T = TypeVar("T")
Decide = Callable[
    [Connection, Sequence[pb.SavedMapping], Sequence[MappedFeed], Precedent], Awaitable[MappingChange]
]


async def saved_mappings(source: "Database | Connection", schema: str, kind: str) -> list[pb.SavedMapping]:
    """With no kind, give every kind's."""
    rows = await source.fetch(
        f"SELECT record FROM {schema}.mappings WHERE $1 IN ('', kind) AND record IS NOT NULL ORDER BY kind, name",
        kind,
    )
    return [pb.SavedMapping.FromString(row["record"]) for row in rows]


def _layout_of(feed: Any) -> FeedLayout:
    return FeedLayout(feed["mapping"], feed["mapping_name"], tuple(feed["headings"]), feed["waiting"])


async def layout_among(database: Database, table: str, feed: Any, scope: str) -> FeedLayout:
    """Give a feed's layout, with the mappings of the other feeds that have its value in the column `scope`."""
    query = f"SELECT ARRAY(SELECT mapping_name FROM {table} WHERE {scope} = $1 AND url <> $2 AND name <> $3)"
    others = await database.value(query, feed[scope], feed["url"], feed["name"])
    return replace(_layout_of(feed), others_mappings=tuple(others))


async def settled_response(feed: Any) -> bytes | None:
    """Give the response that a feed waited with, once an editor has said how it is read."""
    if feed["response"] is None or feed["waiting"]:
        return None
    return await asyncio.to_thread(zlib.decompress, feed["response"])


async def packed_response(layout: FeedLayout, content: bytes) -> bytes | None:
    return await asyncio.to_thread(zlib.compress, content) if layout.waiting else None


async def store_layout(
    connection: Connection, table: str, feed: Any, layout: FeedLayout, response: bytes | None
) -> bool:
    """Store what a fetch showed of its source. Give False if an editor has changed the feed since it began."""
    stored = await connection.fetchval(
        f"UPDATE {table} SET mapping_name = $2, headings = $3, waiting = $4, response = $5,"
        " response_time = CASE WHEN response = $5 THEN response_time ELSE now() END WHERE revision = $1 RETURNING true",
        *(feed["revision"], layout.mapping_name, layout.headings, layout.waiting, response),
    )
    return bool(stored)


def _mapped(rows: Sequence[Any], *, with_responses: bool) -> list[MappedFeed]:
    return [
        MappedFeed(
            row["name"],
            row["rehearsal"],
            _layout_of(row),
            zlib.decompress(row["response"]) if with_responses and row["waiting"] else b"",
            row["settle_author"] and Precedent(row["settle_author"], row["settle_time"]),
            row["enabled"],
            row["format"] == "file",
        )
        for row in rows
    ]


class Mappings(MappingServiceServicer, ABC):
    schema: ClassVar[Scope]
    feed_table: ClassVar[str]
    feed_query: ClassVar[str]
    """Selects the rows, with `rehearsal` and `enabled`, of the feeds of the kind $1 that remember their headings."""
    forget_fetch: ClassVar[str]
    """The assignments after which a feed's next response is read even if it has not changed."""

    def __init__(self, database: Database, feeds_due: asyncio.Event) -> None:
        self._database, self._feeds_due = database, feeds_due

    @abstractmethod
    async def cycle(self, year: int, feed: Any, *, rehearsal: bool) -> Cycle:
        """Give the cycle that a request means. `feed` is the row of the feed that it names, or None."""

    @abstractmethod
    async def compute(self, function: Callable[..., T], *arguments: object) -> T: ...

    async def _facts(
        self, request: pb.ProposeMappingRequest | pb.SaveMappingRequest
    ) -> tuple[Cycle, list[pb.SavedMapping], list[MappedFeed]]:
        rows = await self._database.fetch(self.feed_query, request.kind)
        feeds = await asyncio.to_thread(_mapped, rows, with_responses=True)
        row = (
            rows[feeds.index(acts.feed_named(feeds, request.feed, request.rehearsal))]
            if request.feed
            else None
        )
        cycle = await self.cycle(request.cycle, row, rehearsal=request.rehearsal)
        return cycle, await saved_mappings(self._database, self.schema, request.kind), feeds

    async def ProposeMapping(self, request: pb.ProposeMappingRequest, context: Context) -> pb.MappingProposal:
        kind = request.kind = checked_kind(request.kind)
        cycle, saved, feeds = await self._facts(request)
        if not request.feed:
            return await self.compute(propose_for_file, kind, request.file, cycle, saved)
        feed = acts.feed_named(feeds, request.feed, request.rehearsal)
        if not feed.layout.waiting:
            raise acts.not_waiting(feed)
        request.file.content = feed.response
        return await self.compute(propose_for_feed, kind, request.file, cycle, saved, feed.layout)

    async def SaveMapping(self, request: pb.SaveMappingRequest, context: Context) -> pb.SavedMapping:
        asked = await asyncio.to_thread(Asked.of, self.schema, request, author_of(context))
        request.kind = checked_kind(request.kind)
        async with self._database.transaction() as connection:
            if first := await asked.first_answer(connection, pb.SavedMapping):
                return first
        tried = await self.compute(acts.try_mapping, request, *await self._facts(request))

        async def decide(
            _: Connection, saved: Sequence[pb.SavedMapping], feeds: Sequence[MappedFeed], made: Precedent
        ) -> MappingChange:
            return acts.save_mapping(request, tried, saved, feeds, made)

        return await self._act(request.kind, asked, request.reason, decide, keep=True)

    async def ListMappings(
        self, request: pb.ListMappingsRequest, context: Context
    ) -> pb.ListMappingsResponse:
        kind = request.kind and checked_kind(request.kind)
        return pb.ListMappingsResponse(mappings=await saved_mappings(self._database, self.schema, kind))

    async def DeleteMapping(self, request: pb.DeleteMappingRequest, context: Context) -> pb.SavedMapping:
        asked, kind = Asked.of(self.schema, request, author_of(context)), checked_kind(request.kind)

        async def decide(
            connection: Connection,
            saved: Sequence[pb.SavedMapping],
            feeds: Sequence[MappedFeed],
            _: Precedent,
        ) -> MappingChange:
            last = await connection.fetchrow(
                f"SELECT author, change_time FROM {self.schema}.mappings WHERE kind = $1 AND name = $2",
                *(kind, request.name.strip().casefold()),
            )
            return acts.delete_mapping(kind, request.name, saved, feeds, Precedent(*last) if last else None)

        return await self._act(kind, asked, request.reason, decide, keep=False)

    async def _act(
        self, kind: str, asked: Asked, reason: str, decide: Decide, *, keep: bool
    ) -> pb.SavedMapping:
        made, reason = Precedent(asked.author, datetime.now(UTC)), checked_text(reason)
        async with self._database.transaction(lock=f"mappings {kind}") as connection:
            if first := await asked.first_answer(connection, pb.SavedMapping):
                return first
            rows = await connection.fetch(self.feed_query, kind)
            saved = await saved_mappings(connection, self.schema, kind)
            change = await decide(connection, saved, _mapped(rows, with_responses=False), made)
            answer = pb.SavedMapping(outcome=asked.told(change.outcome))
            answer.MergeFrom(change.mapping)
            if asked.validate_only:
                return answer
            if change.outcome.changed and change.mapping.name:
                await connection.execute(
                    f"INSERT INTO {self.schema}.mappings VALUES ($1, $2, $3, $4, $5) ON CONFLICT (kind, name)"
                    " DO UPDATE SET record = $3, author = $4, change_time = $5",
                    *(
                        kind,
                        change.mapping.name.casefold(),
                        change.mapping.SerializeToString() if keep else None,
                    ),
                    *(made.author, made.time),
                )
            for row in rows:
                if layout := change.layouts.get((row["name"], row["rehearsal"])):
                    await self._settle_feed(connection, row, layout, made)
            await log_act(
                connection, entry_name("mapping"), 0, answer.outcome, made.author, made.time, reason
            )
            await asked.remember(connection, answer)
        self._feeds_due.set()
        return answer

    async def _settle_feed(
        self, connection: Connection, row: Any, layout: FeedLayout, made: Precedent
    ) -> None:
        await connection.execute(
            f"UPDATE {self.feed_table} SET mapping = $2, mapping_name = $3, headings = $4, settle_author = $6,"
            " settle_time = $7, waiting = CASE WHEN $5 THEN waiting ELSE '' END, revision = gen_random_uuid(),"
            f" due_time = now(), {self.forget_fetch} WHERE revision = $1",
            *(row["revision"], layout.mapping, layout.mapping_name, layout.headings, bool(layout.waiting)),
            *(made.author, made.time),
        )
