"""Each Run's stored Report, which is the only lasting copy of its figures. It never changes once the Run has ended."""

from collections.abc import Iterable, Sequence

from ballotcast.errors import NotFoundError
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.internal_pb2 import StoredReport
from ballotcast_services.runtime.database import Connection, Database


async def begin(connection: Connection, run_id: str, packed: bytes) -> None:
    """Store a forecast's Workings, or a tracker. A repeat replaces them, but only while the Run is estimating."""
    await connection.execute(
        "INSERT INTO forecaster.reports SELECT id, $2 FROM forecaster.runs WHERE id = $1 AND state = 'estimating'"
        " FOR SHARE ON CONFLICT (run_id) DO UPDATE SET packed = excluded.packed",
        *(run_id, packed),
    )


async def complete(connection: Connection, run_id: str, forecasts: Sequence[Forecast]) -> None:
    """Add the Forecasts, in the transaction that publishes or holds the Run."""
    await connection.execute(
        "UPDATE forecaster.reports SET models = $2, forecasts = $3 WHERE run_id = $1",
        *(run_id, [each.model for each in forecasts], [each.SerializeToString() for each in forecasts]),
    )


async def load(database: Database, run_id: str) -> StoredReport:
    rows = await database.fetch("SELECT forecasts, packed FROM forecaster.reports WHERE run_id = $1", run_id)
    if not rows:
        raise NotFoundError(f"Run {run_id!r} has no Report")
    return StoredReport(forecasts=map(Forecast.FromString, rows[0]["forecasts"]), packed=rows[0]["packed"])


async def forecasts(database: Database, run_ids: Iterable[str], model: str = "") -> list[Forecast]:
    """Load one model's Forecasts from some Runs' Reports, or by default every model's."""
    rows = await database.fetch(
        "SELECT forecast FROM forecaster.reports, unnest(models, forecasts) WITH ORDINALITY"
        " AS each (model, forecast, place) WHERE run_id = ANY($1) AND $2 IN ('', model) ORDER BY run_id, place",
        *(list(run_ids), model),
    )
    return [Forecast.FromString(row["forecast"]) for row in rows]
