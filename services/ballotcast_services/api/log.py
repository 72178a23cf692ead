"""One log of who did what, merged from ingest's part, the forecaster's, and the acts on keys."""

import asyncio
from collections.abc import Iterator, Sequence

from grpc import aio

from ballotcast.errors import LimitError
from ballotcast.runs.acts.inputs.keys import KeyRecord
from ballotcast.v1 import log_service_pb2 as pb
from ballotcast.v1.log_service_pb2_grpc import LogPartServiceStub
from ballotcast.wire.times import timestamp
from ballotcast_services.api.access import Caller
from ballotcast_services.api.key_service import stored_keys
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.desk_log import MAX_PAGE_SIZE, log_page

MAX_EXPORTED = 100_000


def _key_entries(keys: dict[str, KeyRecord]) -> Iterator[pb.LogEntry]:
    """Earlier releases kept no entries for keys, so these stand in where there is none."""
    for key in keys.values():
        for action, act in (("create key", key.made), ("revoke key", key.revoked)):
            if act:
                yield pb.LogEntry(
                    id=f"{action} {key.name}",
                    act_time=timestamp(act.time),
                    author=act.author,
                    action=action,
                    summary=key.summary,
                )


def _as_csv(entries: Sequence[pb.LogEntry]) -> str:
    from ballotcast.page.exports import Table  # slow to import

    names = ["id", "cycle", "author", "action", "summary", "reason"]
    rows = [[each.act_time.ToJsonString(), *(getattr(each, name) for name in names)] for each in entries]
    return Table(["time", *names], rows).csv().decode()


class Log:
    def __init__(self, database: Database, *channels: aio.Channel) -> None:
        self._database, self._parts = database, [LogPartServiceStub(channel) for channel in channels]

    async def ListLog(self, request: pb.ListLogRequest, _: Caller) -> pb.ListLogResponse:
        """Fail if any service does, since a log with a part missing would look whole."""
        pages = await asyncio.gather(*(part.ListLog(request) for part in self._parts))
        logged = [
            pb.LogEntry.FromString(entry)
            for (entry,) in await self._database.fetch("SELECT entry FROM api.log")
        ]
        keys = {each.id: each for each in (*_key_entries(await stored_keys(self._database)), *logged)}
        entries = [*keys.values(), *(entry for page in pages for entry in page.entries)]
        return log_page(entries, request, more=any(page.next_page_token for page in pages))

    async def ExportLog(self, request: pb.ListLogRequest, caller: Caller) -> pb.LogExport:
        request.page_size, request.page_token = MAX_PAGE_SIZE, ""
        entries: list[pb.LogEntry] = []
        while len(entries) < MAX_EXPORTED:
            page = await self.ListLog(request, caller)
            entries += page.entries
            request.page_token = page.next_page_token
            if not page.next_page_token:
                return pb.LogExport(csv=await asyncio.to_thread(_as_csv, entries))
        raise LimitError(f"over {MAX_EXPORTED:,} entries match: export a shorter period at a time")
