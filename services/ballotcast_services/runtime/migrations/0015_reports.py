"""Gather each Run's Forecasts and Workings, or its tracker, into one stored Report."""

from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.migrations.batches import batches

_TABLE = """
ALTER TABLE forecaster.trackers RENAME TO reports;
ALTER TABLE forecaster.reports RENAME report TO packed; -- Workings or TrackerReport, compressed by zlib
ALTER TABLE forecaster.reports
    ADD models text[] NOT NULL DEFAULT '{}',
    ADD forecasts bytea[] NOT NULL DEFAULT '{}'; -- a Forecast for each of `models`, once the Run has finished
"""
_MOVES = (
    "INSERT INTO forecaster.reports SELECT id, workings FROM forecaster.runs WHERE id = ANY($1)",
    """
    WITH moved AS (
        DELETE FROM aggregator.forecasts USING forecaster.runs
        WHERE run_id = id AND id = ANY($1) AND state = 'finished' RETURNING forecasts.*
    )
    UPDATE forecaster.reports SET (models, forecasts) = (
        SELECT array_agg(model ORDER BY place), array_agg(forecast ORDER BY place)
        FROM moved WHERE moved.run_id = reports.run_id
    ) WHERE run_id IN (SELECT run_id FROM moved)
    """,
)


async def migrate(connection: Connection) -> None:
    await connection.execute(_TABLE)
    async for rows in batches(connection, "SELECT id FROM forecaster.runs WHERE workings IS NOT NULL", 100):
        for statement in _MOVES:
            await connection.execute(statement, [row["id"] for row in rows])
    await connection.execute("ALTER TABLE forecaster.runs DROP workings")
    # Only a rewrite frees the room that the column took, which this table would never use again.
    await connection.execute("CLUSTER forecaster.runs USING runs_pkey")
