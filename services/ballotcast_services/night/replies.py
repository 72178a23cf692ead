"""Ending an act of the night: its entries in the log, its answer, and the same answer again for a retry."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from ballotcast.runs.acts.outcome import checked_text
from ballotcast.runs.night.acts.acted import Acted, Hand
from ballotcast.runs.night.views import desk_night, readers_night
from ballotcast.v1 import act_pb2
from ballotcast.v1.forecast_service_pb2 import Night
from ballotcast.v1.night_pb2 import CallUnitsResponse, NightDesk
from ballotcast_services.night import feeds, store
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.journal import Asked

Answer = TypeVar("Answer", Night, NightDesk, CallUnitsResponse)


def hand_of(request: Any, author: str) -> Hand:
    return Hand(author, datetime.now(UTC), checked_text(getattr(request, "reason", "")))


async def desk_view(connection: Connection, night: StoredNight) -> NightDesk:
    return desk_night(night.state, night.sequence, await feeds.listed(connection, night.id))


@dataclass(frozen=True)
class Reply(Generic[Answer]):
    asked: Asked
    kind: type[Answer]

    @classmethod
    def to(cls, request: Any, author: str, kind: type[Answer]) -> Self:
        return cls(Asked.of("night", request, author), kind)

    async def first(self, connection: Connection) -> Answer | None:
        return await self.asked.first_answer(connection, self.kind)

    async def answer(self, connection: Connection, night: StoredNight, told: act_pb2.Outcome) -> Answer:
        answer = self.kind(outcome=told)
        if isinstance(answer, NightDesk):
            answer.MergeFrom(await desk_view(connection, night))
        else:
            shown = answer if isinstance(answer, Night) else answer.night
            shown.MergeFrom(readers_night(night.state, night.sequence))
        return answer

    async def conclude(self, connection: Connection, night: StoredNight, acted: Acted) -> Answer:
        """Log, answer and remember an act whose changes this transaction has stored. A dry run is only answered.

        If the editor's dry run said anything else, this raises, and the transaction is undone.
        """
        told = self.asked.told(acted.outcome)
        answer = await self.answer(connection, night, told)
        if not self.asked.validate_only:
            await store.log(connection, night, acted.entries, self.asked.author, told)
            await self.asked.remember(connection, answer)
        return answer
