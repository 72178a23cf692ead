"""What every request for an act has: an author, a dry run, and one effect however often it is sent."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

from google.protobuf.message import Message

from ballotcast.errors import InputError, Reason
from ballotcast.runs.acts.outcome import Outcome, answer_with
from ballotcast.v1 import act_pb2
from ballotcast.wire.hashes import content_hash
from ballotcast_services.runtime.database import Connection

Answer = TypeVar("Answer", bound=Message)
Owner = Literal["api", "forecaster", "ingest", "night"]


@dataclass(frozen=True)
class Asked:
    schema: Owner
    """The service whose table of requests remembers the answer."""
    author: str
    request_id: str = ""
    request_hash: str = ""
    """Names what was asked. It is empty for a feed's fetch."""
    validate_only: bool = False
    outcome_etag: str = ""

    @classmethod
    def of(cls, schema: Owner, request: Any, author: str) -> Self:
        """A dry run is neither remembered nor answered from memory, so the act itself may have the same id."""
        terms = request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)
        request_id = "" if request.validate_only else request.request_id
        return cls(
            schema, author, request_id, content_hash(terms), request.validate_only, request.outcome_etag
        )

    def told(self, outcome: Outcome) -> act_pb2.Outcome:
        """Give the Outcome for the answer and the log. Call it before writing, since it refuses a stale act."""
        return answer_with(outcome, validate_only=self.validate_only, seen_etag=self.outcome_etag)

    async def first_answer(self, connection: Connection, answer_class: type[Answer]) -> Answer | None:
        """Return the answer that this request has had already, if it is a retry."""
        if not self.request_id:
            return None
        first = await connection.fetchrow(
            f"SELECT hash, answer FROM {self.schema}.requests WHERE id = $1", self.request_id
        )
        if first and first["hash"] != self.request_hash:
            raise InputError(
                f"request id {self.request_id!r} was used for another act: choose a new one",
                reason=Reason.REQUEST_ID_REUSED,
                field="request_id",
            )
        return answer_class.FromString(first["answer"]) if first else None

    async def remember(self, connection: Connection, answer: Message) -> None:
        if self.request_id:
            await connection.execute(
                f"INSERT INTO {self.schema}.requests VALUES ($1, $2, $3)",
                *(self.request_id, self.request_hash, answer.SerializeToString()),
            )
