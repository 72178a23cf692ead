"""The credits of a cycle's imports that came from feeds."""

import asyncio

from ballotcast.runs.feeds.credits import publisher_credit
from ballotcast.v1.feed_pb2 import Credit
from ballotcast.v1.input_service_pb2 import Import
from ballotcast_services.runtime.database import Database


def own_credit(stored: bytes | None) -> Credit | None:
    return Credit.FromString(stored) if stored else None


class CreditBook:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._origins: dict[int, tuple[str, str]] = {}
        """The feed and the layout of each import, by its id. Its report can be long, so it is read once."""

    async def credits(self, year: int) -> dict[int, Credit]:
        """A credit belongs to the feed's name, so one that is added later covers the polls that came before."""
        imports = await self._database.fetch(
            "SELECT id, CASE WHEN id <> ALL($2) THEN report END FROM ingest.imports"
            " WHERE cycle = $1 AND from_feed AND rows IS NOT NULL",
            *(year, list(self._origins)),
        )
        if not imports:
            return {}
        for number, stored in imports:
            if stored is not None:
                report = await asyncio.to_thread(Import.FromString, stored)
                self._origins[number] = report.source, report.layout
        rows = await self._database.fetch("SELECT name, url, credit FROM ingest.feeds")
        feeds, origins = (
            {name: rest for name, *rest in rows},
            {number: self._origins[number] for number, _ in imports},
        )
        found = {}
        for name, layout in set(origins.values()):
            url, own = feeds.get(name, ("", None))
            found[name, layout] = own_credit(own) or publisher_credit(name, url, layout)
        return {number: credit for number, origin in origins.items() if (credit := found[origin])}
