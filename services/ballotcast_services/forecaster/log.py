"""The forecaster's part of the log, which api merges with the other services'."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from ballotcast.v1 import log_service_pb2 as pb
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.forecast_pb2 import RUN_KIND_RECOMPUTED
from ballotcast.v1.log_service_pb2_grpc import LogPartServiceServicer
from ballotcast.v1.run_service_pb2 import PUBLICATION_PUBLISHED, Act, Action, NightEntry, Run
from ballotcast_services.runtime.database import MIGRATIONS, Database
from ballotcast_services.runtime.desk_log import log_entry, log_page
from ballotcast_services.runtime.rpc import Context

_BY_A_KEY = "key "
"""Every author whom api vouches for has these letters, and the schedule does not."""


def _acts(rows: Sequence[Any]) -> Iterator[pb.LogEntry]:
    for number, record in rows:
        act = Act.FromString(record)
        if act.HasField("outcome"):
            if unnamed := [each for each in act.run_ids if each not in act.outcome.summary]:
                act.outcome.summary += f"; Runs {' '.join(unnamed)}"
            yield log_entry(
                f"act {number}", act.cycle, act.outcome, act.author, act.act_time.ToDatetime(UTC), act.reason
            )
            continue
        parts = (act.tracker and f"{act.tracker} tracker", " ".join(f"Run {each}" for each in act.run_ids))
        summary = "; ".join(filter(None, (*parts, act.note and f"note: {act.note}")))
        yield pb.LogEntry(
            id=f"act {number}",
            act_time=act.act_time,
            cycle=act.cycle,
            author=act.author,
            action=Action.Name(act.action).removeprefix("ACTION_").lower(),
            summary=summary or "publishing",
            reason=act.reason,
        )


def _night_entries(rows: Sequence[Any]) -> Iterator[pb.LogEntry]:
    for number, cycle, record in rows:
        entry = NightEntry.FromString(record)
        outcome = entry.outcome if entry.HasField("outcome") else _night_outcome(entry)
        outcome.summary = ", ".join(
            filter(None, ("a rehearsal" if entry.rehearsal else "election night", outcome.summary))
        )
        yield log_entry(
            f"night {number}", cycle, outcome, entry.author, entry.entry_time.ToDatetime(UTC), entry.reason
        )


def _night_outcome(entry: NightEntry) -> Outcome:
    """Word an entry that has no Outcome, such as one of the AP's proposals."""
    return Outcome(
        action=entry.action, summary=", ".join(filter(None, (entry.unit, entry.party, entry.detail)))
    )


def _early_starts(runs: Sequence[Run]) -> Iterator[pb.LogEntry]:
    """Releases 0.1.0 and 0.2.0 kept a start only with its Run.

    Past days that one person recomputed in a row make one entry, as a backfill's do.
    """

    def batch(run: Run) -> tuple[object, ...]:
        when = run.create_time.ToDatetime(UTC).date() if run.kind == RUN_KIND_RECOMPUTED else run.id
        return run.author, run.cycle, run.tracker, when

    for _, group in groupby((run for run in runs if _BY_A_KEY in run.author), batch):
        first, *rest = group
        days = sorted(run.as_of for run in (first, *rest))
        what = (
            f"{len(days)} Runs, as of {days[0]} to {days[-1]}" if rest else f"Run {first.id}, as of {days[0]}"
        )
        yield pb.LogEntry(
            id=f"run {first.id}",
            act_time=first.create_time,
            cycle=first.cycle,
            author=first.author,
            action="recompute" if rest else "start run",
            summary=f"{first.tracker} tracker: {what}" if first.tracker else what,
        )


def _early_reviews(runs: Sequence[Run], acts_since: datetime) -> Iterator[pb.LogEntry]:
    """Release 0.1.0 kept an editor's decisions only with their Run."""
    for run in runs:
        for place, review in enumerate(run.reviews, 1):
            if review.review_time.ToDatetime(UTC) < acts_since:
                yield pb.LogEntry(
                    id=f"review {run.id} {place}",
                    act_time=review.review_time,
                    cycle=run.cycle,
                    author=review.author,
                    action="approve" if review.decision == PUBLICATION_PUBLISHED else "withdraw",
                    summary=f"Run {run.id}" + (review.note and f"; note: {review.note}"),
                )


class PublishingLog(LogPartServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def ListLog(self, request: pb.ListLogRequest, context: Context) -> pb.ListLogResponse:
        async with self._database.transaction() as connection:
            acts, night, starts, records = [
                await connection.fetch(query, request.cycle)
                for query in (
                    "SELECT id, record FROM forecaster.acts WHERE $1 IN (0, cycle)",
                    "SELECT id, cycle, entry FROM night.log WHERE $1 IN (0, cycle)",
                    "SELECT entry FROM forecaster.starts WHERE $1 IN (0, cycle)"
                    " UNION ALL SELECT entry FROM forecaster.mapping_log",
                    "SELECT record FROM forecaster.runs WHERE $1 IN (0, cycle) AND kind <> 'trial'"
                    " AND predates_starts ORDER BY number",
                )
            ]
            acts_since = await connection.fetchval(
                f"SELECT apply_time FROM {MIGRATIONS} WHERE name LIKE '0002%'"
            )

        def page() -> pb.ListLogResponse:
            runs = [Run.FromString(row["record"]) for row in records]
            return log_page(
                [
                    *_acts(acts),
                    *_night_entries(night),
                    *(pb.LogEntry.FromString(row["entry"]) for row in starts),
                    *_early_starts(runs),
                    *_early_reviews(runs, acts_since),
                ],
                request,
            )

        return await asyncio.to_thread(page)
