"""Fill the journal from each service's own log, and from the records of the acts that had no entry."""

from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import UTC
from typing import Any

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.forecast_pb2 import RUN_KIND_RECOMPUTED, EditorsNote
from ballotcast.v1.input_service_pb2 import Correction, Import
from ballotcast.v1.key_service_pb2 import CreateKeyRequest, Key
from ballotcast.v1.log_service_pb2 import LogEntry
from ballotcast.v1.night_pb2 import CallUnitsResponse, NightState
from ballotcast.v1.run_service_pb2 import (
    ACTION_PAUSE,
    ACTION_RESUME,
    PUBLICATION_PUBLISHED,
    Act,
    Action,
    NightEntry,
    Publishing,
    Run,
)
from ballotcast.wire.hashes import content_hash
from ballotcast_services.runtime.database import MIGRATIONS, Connection
from ballotcast_services.runtime.migrations.batches import each_row

_Answered = tuple[str, str, str, str, Message]
"""A row of journal.requests."""

_FINISH = """
    UPDATE journal.entries SET place = ranked.place
    FROM (SELECT id, rank() OVER (ORDER BY act_time, id) AS place FROM journal.entries) AS ranked
    WHERE entries.id = ranked.id;
    DROP TABLE ingest.log, ingest.requests, api.log, api.requests,
        forecaster.requests, forecaster.starts, forecaster.mapping_log;
    ALTER TABLE ingest.imports DROP request_id, DROP request_hash;
    ALTER TABLE forecaster.runs DROP request_id, DROP predates_starts;
    ALTER TABLE forecaster.acts DROP request_id;
    ALTER TABLE night.log DROP request_id, DROP night;
    ALTER TABLE api.keys DROP request_id;
"""


async def migrate(connection: Connection) -> None:
    """Entries that were logged go first, so one that is made from a record only fills a gap."""
    for answers in (_answers, _night_answers):
        async for *request, answer in answers(connection):
            await connection.execute(
                "INSERT INTO journal.requests VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                *request,
                answer.SerializeToString(),
            )
    for source in (_logged, _imports, _corrections, _cycles, _acts, _nights, _runs, _keys):
        async for entry in source(connection):
            words = " ".join((entry.id, entry.author, entry.action, entry.summary, entry.reason))
            await connection.execute(
                "INSERT INTO journal.entries VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT DO NOTHING",
                *(entry.id, entry.act_time.ToDatetime(UTC), entry.cycle),
                *(words.casefold().replace("\0", ""), entry.SerializeToString()),
            )
    await connection.execute(_FINISH)


async def _answers(connection: Connection) -> AsyncIterator[_Answered]:
    """Answer the request ids that were kept with a Run, a key or an act."""
    runs = (
        "SELECT request_id, id, scheduled FROM forecaster.runs"
        " WHERE request_id > '' AND (scheduled OR predates_starts)"
    )
    async for request_id, run_id, scheduled in each_row(connection, runs):
        scope, call = ("schedule", "") if scheduled else ("forecaster", "StartRunRequest")
        yield scope, request_id, call, "", Run(id=run_id)
    keys = "SELECT request_id, name, role, create_time FROM api.keys WHERE request_id > ''"
    async for request_id, name, role, time in each_row(connection, keys):
        request = CreateKeyRequest(name=name, role=role, request_id=request_id).SerializeToString()
        request_hash = content_hash(b"CreateKeyRequest" + request)
        yield "api", request_id, "CreateKeyRequest", request_hash, Key(name=name, role=role, create_time=time)
    pauses: dict[int, Act | None] = {}
    async for request_id, stored in each_row(
        connection, "SELECT request_id, record FROM forecaster.acts ORDER BY id"
    ):
        act = Act.FromString(stored)
        if act.action in (ACTION_PAUSE, ACTION_RESUME):
            pauses[act.cycle] = act if act.action == ACTION_PAUSE else None
        if request_id:
            note = EditorsNote(text=act.note, post_time=act.act_time) if act.note else None
            state = Publishing(
                cycle=act.cycle, pause=pauses.get(act.cycle), editors_note=note, last_act_time=act.act_time
            )
            yield "forecaster", request_id, "ActRequest", "", state


async def _night_answers(connection: Connection) -> AsyncIterator[_Answered]:
    """Release 0.2.0 answered any act that had a known id with the night as it then stood."""
    query = (
        "SELECT DISTINCT ON (request_id) request_id, state, sequence FROM night.log JOIN night.nights"
        " USING (cycle, rehearsal) WHERE request_id > '' ORDER BY request_id, nights.id DESC"
    )
    async for request_id, stored, sequence in each_row(connection, query):
        from ballotcast.runs.night.views import desk_night  # slow to import

        desk = desk_night(NightState.FromString(stored), sequence, [])
        yield "night", request_id, "ChangeNightRequest", "", desk
        yield "night", request_id, "RetractCallRequest", "", desk.night
        yield "night", request_id, "CallUnitsRequest", "", CallUnitsResponse(night=desk.night)


def _entry(
    name: str, cycle: int, action: str, summary: str, author: str, time: Any, reason: str = ""
) -> LogEntry:
    """`time` is a Timestamp or a datetime."""
    return LogEntry(
        id=name, cycle=cycle, action=action, summary=summary, author=author, act_time=time, reason=reason
    )


def _joined(*parts: str, by: str = "; ") -> str:
    return by.join(filter(None, parts))


def _noted(summary: str, note: str) -> str:
    return _joined(summary, note and f"note: {note}")


async def _logged(connection: Connection) -> AsyncIterator[LogEntry]:
    """Release 0.2.0 logged a poll by its id alone, so the entry gains the poll's name."""
    logs = (
        "SELECT entry, named OR id !~ '^(undo )?(import|correction) [0-9]+$' FROM ingest.log"
        " UNION ALL SELECT entry, true FROM forecaster.starts UNION ALL SELECT entry, true FROM forecaster.mapping_log"
        " UNION ALL SELECT entry, true FROM api.log"
    )
    async for stored, named in each_row(connection, logs):
        entry = LogEntry.FromString(stored)
        if not named:
            *_, thing, number = entry.id.split()
            entry.summary = _joined(entry.summary, await _rows_named(connection, thing, int(number)))
        yield entry


async def _rows_named(connection: Connection, thing: str, number: int) -> str:
    from ballotcast_services.runtime.migrations import row_words  # slow to import

    return await (row_words.of_import if thing == "import" else row_words.of_correction)(connection, number)


def _made_and_undone(
    name: str, cycle: int, action: str, summary: str, record: Import | Correction, reason: str = ""
) -> Iterator[LogEntry]:
    yield _entry(name, cycle, action, summary, record.author, record.create_time, reason)
    if record.HasField("undo_time"):
        undoing = (record.undo_author, record.undo_time, record.undo_reason)
        yield _entry(f"undo {name}", cycle, "undo", f"{name}: {summary}", *undoing)


async def _imports(connection: Connection) -> AsyncIterator[LogEntry]:
    """Release 0.1.0 kept no log. A feed's fetch that brought nothing is no act."""
    unlogged = (
        "SELECT id, report FROM ingest.imports WHERE (rows IS NOT NULL OR NOT from_feed)"
        " AND NOT EXISTS (SELECT FROM ingest.log WHERE log.id = 'import ' || imports.id)"
    )
    async for number, stored in each_row(connection, unlogged):
        report = Import.FromString(stored)
        summary = (
            f"{report.kind} from {report.source}: {report.new:,} new, {report.changed:,} changed,"
            f" {report.unchanged:,} unchanged, {len(report.rejected):,} rejected"
        )
        if report.poll_ids:
            summary += f" ({', '.join(report.poll_ids[:10])}{', ...' * (len(report.poll_ids) > 10)})"
        summary = _joined(summary, await _rows_named(connection, "import", number))
        for entry in _made_and_undone(f"import {number}", report.cycle, "import", summary, report):
            yield entry


async def _corrections(connection: Connection) -> AsyncIterator[LogEntry]:
    """Corrections had no summary, so each is given the words of its entry."""
    async for number, cycle, stored in each_row(
        connection, "SELECT id, cycle, record FROM ingest.corrections"
    ):
        correction = Correction.FromString(stored)
        action = str(correction.WhichOneof("action"))
        if not correction.summary:
            correction.summary = _joined(
                _terms(correction), await _rows_named(connection, "correction", number)
            )
            await connection.execute(
                "UPDATE ingest.corrections SET record = $2 WHERE id = $1",
                number,
                correction.SerializeToString(),
            )
        summary = f"{action} {correction.summary}"
        for entry in _made_and_undone(
            f"correction {number}", cycle, action, summary, correction, correction.reason
        ):
            yield entry


def _terms(correction: Correction) -> str:
    terms = []
    for field, value in getattr(correction, str(correction.WhichOneof("action"))).ListFields():
        for name, term in sorted(value.items()) if isinstance(value, Mapping) else [(field.name, value)]:
            if isinstance(term, Timestamp):
                term = f"{term.ToDatetime(UTC):%Y-%m-%d %H:%M} UTC"
            terms.append(f"{name}={term:g}" if isinstance(term, float) else f"{name}={term}")
    return ", ".join(terms)


async def _cycles(connection: Connection) -> AsyncIterator[LogEntry]:
    query = "SELECT id, cycle, author, create_time FROM ingest.cycles"
    async for number, cycle, author, time in each_row(connection, query):
        yield _entry(f"cycle {number}", cycle, "define cycle", f"the {cycle} cycle", author, time)


async def _acts(connection: Connection) -> AsyncIterator[LogEntry]:
    async for number, stored in each_row(connection, "SELECT id, record FROM forecaster.acts"):
        act = Act.FromString(stored)
        if act.HasField("outcome"):
            unnamed = " ".join(each for each in act.run_ids if each not in act.outcome.summary)
            action, summary = act.outcome.action, _joined(act.outcome.summary, unnamed and f"Runs {unnamed}")
            summary = _noted(summary, act.outcome.note)
        else:
            action = Action.Name(act.action).removeprefix("ACTION_").lower()
            runs = " ".join(f"Run {each}" for each in act.run_ids)
            summary = (
                _noted(_joined(act.tracker and f"{act.tracker} tracker", runs), act.note) or "publishing"
            )
        yield _entry(f"act {number}", act.cycle, action, summary, act.author, act.act_time, act.reason)


async def _nights(connection: Connection) -> AsyncIterator[LogEntry]:
    async for number, cycle, stored in each_row(connection, "SELECT id, cycle, entry FROM night.log"):
        entry = NightEntry.FromString(stored)
        plain = Outcome(action=entry.action, summary=_joined(entry.unit, entry.party, entry.detail, by=", "))
        told = entry.outcome if entry.HasField("outcome") else plain
        summary = _joined("a rehearsal" if entry.rehearsal else "election night", told.summary, by=", ")
        made = (entry.author, entry.entry_time, entry.reason)
        yield _entry(f"night {number}", cycle, told.action, _noted(summary, told.note), *made)


async def _runs(connection: Connection) -> AsyncIterator[LogEntry]:
    """Both releases kept a start only with its Run, and 0.1.0 kept an editor's decisions there too."""
    acts_since = await connection.fetchval(f"SELECT apply_time FROM {MIGRATIONS} WHERE name LIKE '0002%'")
    query = "SELECT record FROM forecaster.runs WHERE kind <> 'trial' AND predates_starts ORDER BY number"
    group: list[Run] = []
    async for (stored,) in each_row(connection, query):
        run = Run.FromString(stored)
        for place, review in enumerate(run.reviews, 1):
            if review.review_time.ToDatetime(UTC) < acts_since:
                action = "approve" if review.decision == PUBLICATION_PUBLISHED else "withdraw"
                summary = _noted(f"Run {run.id}", review.note)
                yield _entry(
                    f"review {run.id} {place}", run.cycle, action, summary, review.author, review.review_time
                )
        if "key " in run.author:  # api signs every author so, and the schedule has no key
            if group and _occasion(group[0]) != _occasion(run):
                yield _start(group)
                group = []
            group.append(run)
    if group:
        yield _start(group)


def _occasion(run: Run) -> tuple[object, ...]:
    """Past days that one person recomputed in a row make one entry, as a backfill's do."""
    when = run.create_time.ToDatetime(UTC).date() if run.kind == RUN_KIND_RECOMPUTED else run.id
    return run.author, run.cycle, run.tracker, when


def _start(runs: list[Run]) -> LogEntry:
    first, days = runs[0], sorted(run.as_of for run in runs)
    action, what = "start run", f"Run {first.id}, as of {days[0]}"
    if len(runs) > 1:
        action, what = "recompute", f"{len(days)} Runs, as of {days[0]} to {days[-1]}"
    summary = f"{first.tracker} tracker: {what}" if first.tracker else what
    return _entry(f"run {first.id}", first.cycle, action, summary, first.author, first.create_time)


async def _keys(connection: Connection) -> AsyncIterator[LogEntry]:
    async for key in each_row(connection, "TABLE api.keys"):
        for act in ("create", "revoke"):
            if time := key[f"{act}_time"]:
                summary = f"{key['name']}, with the role {key['role']}"
                yield _entry(f"{act} key {key['name']}", 0, f"{act} key", summary, key[f"{act}_author"], time)
