"""The log of who did what, and the answers to request ids. Every service writes both in its act's transaction."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypeVar

from google.protobuf.message import Message

from ballotcast.election.offices import Office, parse_office
from ballotcast.errors import InputError, Reason
from ballotcast.runs.acts.outcome import Outcome, answer_with
from ballotcast.v1 import act_pb2
from ballotcast.v1.log_service_pb2 import ListLogRequest, LogEntry
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.times import timestamp
from ballotcast_services.runtime.database import Connection, Database, take_lock

Answer = TypeVar("Answer", bound=Message)
Scope = Literal["api", "forecaster", "ingest", "night", "schedule"]
"""Each service has request ids of its own, and so has the schedule, so that no caller can use up one of them."""

_LONGEST_ID = 600
"""At four bytes to a character, a longer one might not fit in PostgreSQL's index."""


@dataclass(frozen=True)
class Asked:
    """What every request for an act has: an author, a dry run, and one effect however often it is sent."""

    scope: Scope
    author: str
    request_id: str = ""
    call: str = ""
    request_hash: str = ""
    validate_only: bool = False
    outcome_etag: str = ""

    @classmethod
    def of(cls, scope: Scope, request: Any, author: str, call: str = "") -> Self:
        """Name the `call` if several take this type of request.

        A dry run is neither remembered nor answered from memory, so the act itself may have the same id.
        """
        if len(request.request_id) > _LONGEST_ID:
            raise InputError(f"a request id may have at most {_LONGEST_ID} characters", field="request_id")
        kind, request_id = request.DESCRIPTOR.name, "" if request.validate_only else request.request_id
        request_hash = content_hash(kind.encode() + request.SerializeToString(deterministic=True))
        return cls(
            scope, author, request_id, call or kind, request_hash, request.validate_only, request.outcome_etag
        )

    def told(self, outcome: Outcome) -> act_pb2.Outcome:
        """Give the Outcome for the answer and the log. Call it before writing, since it refuses a stale act."""
        return answer_with(outcome, validate_only=self.validate_only, seen_etag=self.outcome_etag)

    async def first_answer(self, connection: Connection, answer_class: type[Answer]) -> Answer | None:
        """Give the answer that this request has had, if it is a retry. Refuse an id that another request had.

        The id stays locked until the transaction ends, so no other replica can use it meanwhile.
        """
        if not self.request_id:
            return None
        await take_lock(connection, f"request {self.scope} {self.request_id}")
        first = await connection.fetchrow(
            "SELECT call IN ($3, '') AND hash IN ($4, '') AS same, answer FROM journal.requests"
            " WHERE (scope, id) = ($1, $2) ORDER BY same DESC, hash DESC LIMIT 1",
            *(self.scope, self.request_id, self.call, self.request_hash),
        )
        if first and not first["same"]:
            raise InputError(
                f"request id {self.request_id!r} was used for another act: choose a new one",
                reason=Reason.REQUEST_ID_REUSED,
                field="request_id",
            )
        return answer_class.FromString(first["answer"]) if first else None

    async def remember(self, connection: Connection, answer: Message) -> None:
        """Store the answer, in the transaction in which `first_answer` found none."""
        if self.request_id:
            await connection.execute(
                "INSERT INTO journal.requests VALUES ($1, $2, $3, $4, $5)",
                *(self.scope, self.request_id, self.call, self.request_hash, answer.SerializeToString()),
            )


def entry_name(thing: str, number: int = 0) -> str:
    """Name an entry for the number of what its act made, or else at random."""
    return f"{thing} {number or uuid.uuid4().hex[:12]}"


async def log_act(
    connection: Connection,
    name: str,
    cycle: int,
    outcome: act_pb2.Outcome,
    author: str,
    time: datetime,
    reason: str = "",
    office: Office = Office.PRESIDENT,
) -> None:
    """Add an act's entry, made from the Outcome that its author was given. An entry of cycle 0 is every cycle's."""
    entry = LogEntry(
        id=name,
        act_time=timestamp(time),
        cycle=cycle,
        office=office.stored,
        author=author,
        action=outcome.action,
        summary=outcome.summary + (outcome.note and f"; note: {outcome.note}"),
        reason=reason,
    )
    words = _searchable(" ".join((name, author, entry.action, entry.summary, reason)))
    await connection.execute(
        "INSERT INTO journal.entries (id, act_time, cycle, office, words, entry) VALUES ($1, $2, $3, $4, $5, $6)",
        *(name, time, cycle, entry.office, words, entry.SerializeToString()),
    )


async def find_entries(
    database: Database, request: ListLogRequest, most: int, before: int = 0
) -> dict[int, bytes]:
    """Give the encoded entries that match, by their places in the log, last first."""
    try:
        start = request.start_time.ToDatetime(UTC)
        end = (
            request.end_time.ToDatetime(UTC)
            if request.HasField("end_time")
            else datetime.max.replace(tzinfo=UTC)
        )
    except (ValueError, OverflowError):
        raise InputError("a time is out of range") from None
    rows = await database.fetch(
        "SELECT place, entry FROM journal.entries WHERE ($1 IN (0, cycle) AND office = $7 OR cycle = 0)"
        " AND act_time >= $2 AND act_time < $3 AND place < $4"
        " AND NOT EXISTS (SELECT FROM unnest($5::text[]) AS word WHERE strpos(words, word) = 0)"
        " ORDER BY place DESC LIMIT $6",
        *(request.cycle, start, end, before or 2**63 - 1, _searchable(request.query).split(), most),
        parse_office(request.office).stored,
    )
    return {row["place"]: row["entry"] for row in rows}


def _searchable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL, and its own folding of case depends on the server's locale."""
    return text.casefold().replace("\0", "")
