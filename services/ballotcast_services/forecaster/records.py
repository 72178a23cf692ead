"""Runs, their Outlooks and the desk's acts in PostgreSQL."""

import secrets
from datetime import date

from ballotcast.errors import NotFoundError
from ballotcast.models.configuration import Configuration
from ballotcast.pipeline import RunSettings
from ballotcast.runs.policy import acts
from ballotcast.runs.policy.cycle_runs import CycleRuns
from ballotcast.runs.policy.series import Series
from ballotcast.runs.states import DAILY, NEW_INPUTS, word
from ballotcast.sources.sample import SAMPLE_YEAR
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RunKind
from ballotcast.v1.log_service_pb2 import LogEntry
from ballotcast.v1.night_pb2 import NightState
from ballotcast.v1.values_pb2 import Outlook, Results
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.workings import pack_workings
from ballotcast_services.forecaster import reports
from ballotcast_services.runtime.database import Connection

STARTS_A_SCHEDULE = (
    "NOT sample AND kind <> 'trial' AND (publication IN ('published', 'withdrawn')"
    f" OR (tracker = '' OR state = 'finished') AND coalesce(request_id, '') !~ '^({NEW_INPUTS}|{DAILY}) ')"
)
"""The condition on a Run that turns on what it is a Run of: readers have had it, or an editor started it.

A tracker that could not be computed stays off.
"""
_STANDING_ACTIONS = [word(pb.Action, action) for action in acts.STANDING_ACTIONS]


def new_run_id() -> str:
    return secrets.token_hex(6)


async def insert(
    connection: Connection, run: pb.Run, configuration: Configuration, request_id: str = ""
) -> pb.Run:
    """The Run, or the one that already has this request id."""
    record = await connection.fetchval(
        "INSERT INTO forecaster.runs (id, cycle, sample, as_of, kind, state, publication, record, configuration,"
        " request_id, tracker, predates_starts)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10, ''), $11, false)"
        " ON CONFLICT (request_id) DO UPDATE SET request_id = runs.request_id RETURNING record",
        *(run.id, run.cycle, run.sample, date.fromisoformat(run.as_of), word(RunKind, run.kind)),
        *(word(pb.RunState, run.state), word(pb.Publication, run.publication), run.SerializeToString()),
        *(configuration.to_json(), request_id, run.tracker),
    )
    return pb.Run.FromString(record)


async def save(connection: Connection, run: pb.Run) -> None:
    await connection.execute(
        "UPDATE forecaster.runs SET state = $2, publication = $3, record = $4 WHERE id = $1",
        *(
            run.id,
            word(pb.RunState, run.state),
            word(pb.Publication, run.publication),
            run.SerializeToString(),
        ),
    )


async def select(connection: Connection, clauses: str, *arguments: object) -> list[pb.Run]:
    rows = await connection.fetch(f"SELECT record FROM forecaster.runs {clauses}", *arguments)
    return [pb.Run.FromString(row["record"]) for row in rows]


async def first(connection: Connection, clauses: str, *arguments: object) -> pb.Run | None:
    return next(iter(await select(connection, f"{clauses} LIMIT 1", *arguments)), None)


async def get(connection: Connection, run_id: str, *, for_update: bool = False) -> pb.Run:
    runs = await select(connection, f"WHERE id = $1 {'FOR NO KEY UPDATE' if for_update else ''}", run_id)
    if not runs:
        raise NotFoundError(f"there is no Run {run_id!r}", hint="see `ballotcast runs list`")
    return runs[0]


async def series(connection: Connection, run: pb.Run) -> Series:
    """Load the Series that a Run belongs to, or would if it were stored."""
    runs = await select(
        connection,
        "WHERE (cycle, sample, tracker) = ($1, $2, $3) AND kind <> 'trial' ORDER BY number",
        *(run.cycle, run.sample, run.tracker),
    )
    frozen = await _frozen_run_id(connection, run.cycle)
    return Series(
        tuple(runs),
        tuple(await standing_acts(connection, run.cycle)),
        frozen if any(each.id == frozen for each in runs) else "",
    )


async def cycle_runs(connection: Connection, cycle: int, sample: bool, approve_every_run: bool) -> CycleRuns:
    """Load all of a cycle's Series, or the sample's, which cycle 0 names too."""
    runs = await select(
        connection,
        "WHERE $1 IN (0, cycle) AND sample = $2 AND kind <> 'trial' ORDER BY number",
        cycle,
        sample,
    )
    year = cycle or SAMPLE_YEAR
    return CycleRuns(
        cycle,
        tuple(runs),
        tuple(await standing_acts(connection, year)),
        await _frozen_run_id(connection, year),
        await _started(connection, cycle),
        approve_every_run,
    )


async def _frozen_run_id(connection: Connection, cycle: int) -> str:
    night = await connection.fetchval(
        "SELECT state FROM forecaster.nights WHERE cycle = $1 AND open AND NOT rehearsal", cycle
    )
    return NightState.FromString(night or b"").forecast.run_id


async def standing_acts(connection: Connection, cycle: int = 0) -> list[pb.Act]:
    """Load a cycle's pauses, notes and switches, oldest first. With cycle 0, load every cycle's."""
    rows = await connection.fetch(
        "SELECT record FROM forecaster.acts WHERE $1 IN (0, cycle) AND action = ANY($2) ORDER BY id",
        *(cycle, _STANDING_ACTIONS),
    )
    return [pb.Act.FromString(row["record"]) for row in rows]


async def add_act(connection: Connection, act: pb.Act) -> None:
    """One that changed nothing is filed apart, so that it never stands."""
    await connection.execute(
        "INSERT INTO forecaster.acts (cycle, action, record) VALUES ($1, $2, $3)",
        *(act.cycle, word(pb.Action, act.action) if act.outcome.changed else "none", act.SerializeToString()),
    )


async def add_start(connection: Connection, entry: LogEntry) -> None:
    await connection.execute(
        "INSERT INTO forecaster.starts VALUES ($1, $2, $3)", entry.id, entry.cycle, entry.SerializeToString()
    )


async def _started(connection: Connection, cycle: int) -> frozenset[str]:
    rows = await connection.fetch(
        f"SELECT DISTINCT tracker FROM forecaster.runs WHERE cycle = $1 AND {STARTS_A_SCHEDULE}", cycle
    )
    return frozenset(row["tracker"] for row in rows)


async def scheduled(connection: Connection, cycle: int) -> list[str]:
    """List the trackers that are on, with an empty name for the forecast."""
    return acts.scheduled(await standing_acts(connection, cycle), await _started(connection, cycle))


async def settings_of(connection: Connection, run: pb.Run) -> RunSettings:
    stored = await connection.fetchval("SELECT configuration FROM forecaster.runs WHERE id = $1", run.id)
    return RunSettings(Configuration.from_json(stored), run.seed, run.simulations)


async def save_results(connection: Connection, run_id: str, results: Results) -> None:
    contents = {model: outlook.SerializeToString() for model, outlook in results.outlooks.items()}
    await connection.executemany(
        "INSERT INTO forecaster.outlooks VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        [(run_id, model, content_hash(content), content) for model, content in contents.items()],
    )
    await reports.begin(connection, run_id, pack_workings(results.workings))


async def outlook_hashes(connection: Connection, run_id: str) -> dict[str, str]:
    rows = await connection.fetch("SELECT model, hash FROM forecaster.outlooks WHERE run_id = $1", run_id)
    return {row["model"]: row["hash"] for row in rows}


async def outlook(connection: Connection, *, name: str = "", run_id: str = "", model: str = "") -> Outlook:
    content = await connection.fetchval(
        "SELECT content FROM forecaster.outlooks WHERE hash = $1 OR (run_id = $2 AND model = $3) LIMIT 1",
        *(name, run_id, model),
    )
    if content is None:
        raise NotFoundError(f"there is no Outlook {name or model}")
    return Outlook.FromString(content)


async def new_edition(connection: Connection) -> None:
    """Tell api that what readers see has changed. A clock, not a count, so that a restore repeats no edition."""
    await connection.execute(
        "UPDATE forecaster.edition SET edition = greatest(edition + 1, extract(epoch FROM clock_timestamp()) * 1e6)"
    )
