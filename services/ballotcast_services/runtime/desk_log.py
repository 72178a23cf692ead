"""Searching and paging the log of the desk's acts, of which each service keeps its own part."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from ballotcast.errors import InputError
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.log_service_pb2 import ListLogRequest, ListLogResponse, LogEntry
from ballotcast.wire.times import timestamp

_DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE = 50, 1000
_EPOCH = datetime.fromtimestamp(0, UTC)
_NEVER = datetime(9999, 1, 1, tzinfo=UTC)


def log_entry(name: str, cycle: int, outcome: Outcome, author: str, time: datetime, reason: str) -> LogEntry:
    """Make an act's entry from the same Outcome that its author was given."""
    return LogEntry(
        id=name,
        act_time=timestamp(time),
        cycle=cycle,
        author=author,
        action=outcome.action,
        summary=outcome.summary + (outcome.note and f"; note: {outcome.note}"),
        reason=reason,
    )


def words_of(entry: LogEntry) -> str:
    """Return the text in which a query's words are looked for."""
    return " ".join((entry.id, entry.author, entry.action, entry.summary, entry.reason)).casefold()


def page_size(request: ListLogRequest) -> int:
    if request.page_size < 0:
        raise InputError("page_size cannot be negative", field="page_size")
    return min(request.page_size or _DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)


def bounds(request: ListLogRequest) -> tuple[datetime, tuple[datetime, str]]:
    """Return the earliest time wanted, and the time and id that every entry of the page comes before."""
    try:
        last = (request.end_time.ToDatetime(UTC) if request.HasField("end_time") else _NEVER, "")
        if request.page_token:
            microseconds, _, name = request.page_token.partition("-")
            last = min(
                last, (_EPOCH + timedelta(microseconds=int(microseconds)), bytes.fromhex(name).decode())
            )
        return request.start_time.ToDatetime(UTC), last
    except (ValueError, OverflowError):
        raise InputError("a time is out of range, or page_token is not from the previous page") from None


def log_page(entries: Iterable[LogEntry], request: ListLogRequest, more: bool = False) -> ListLogResponse:
    """Keep one page of the entries that match. `more` says that older ones exist beyond those given."""
    (first, last), size, words = bounds(request), page_size(request), request.query.casefold().split()
    found = [
        entry
        for entry in entries
        if (first, "") <= _place(entry) < last
        and (not request.cycle or entry.cycle in (0, request.cycle))
        and all(word in words_of(entry) for word in words)
    ]
    page = ListLogResponse(entries=sorted(found, key=_place, reverse=True)[:size])
    if page.entries and (more or len(found) > size):
        page.next_page_token = (
            f"{page.entries[-1].act_time.ToMicroseconds()}-{page.entries[-1].id.encode().hex()}"
        )
    return page


def _place(entry: LogEntry) -> tuple[datetime, str]:
    return entry.act_time.ToDatetime(UTC), entry.id
