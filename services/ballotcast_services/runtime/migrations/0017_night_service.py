"""Give election night a schema of its own, and each open night its own copy of the frozen Run's figures."""

from ballotcast.v1.night_pb2 import NightState
from ballotcast_services.runtime.database import Connection

_TABLES = """
CREATE SCHEMA night;
ALTER TABLE forecaster.nights SET SCHEMA night;
ALTER TABLE forecaster.counts SET SCHEMA night;
ALTER TABLE forecaster.rehearsal_counts SET SCHEMA night;
ALTER TABLE forecaster.mappings SET SCHEMA night;
ALTER TABLE forecaster.night_feeds SET SCHEMA night;
ALTER TABLE forecaster.night_log SET SCHEMA night;
ALTER TABLE night.night_feeds RENAME TO feeds;
ALTER TABLE night.night_log RENAME TO log;
CREATE TABLE night.outbox (LIKE forecaster.outbox INCLUDING ALL);

ALTER TABLE night.nights
    DROP CONSTRAINT nights_run_id_fkey,
    DROP reserved_until,
    ADD outlook bytea, -- the frozen Run's Outlook, while the night is open
    ADD forecast bytea, -- and its Forecast
    ADD trial_time timestamptz, -- when the Run was started, if it is a trial, with which a rehearsal expires
    ADD catalogue bytea, -- the forecaster's Catalogue as it was last heard, which the next three sum up
    ADD edition bigint NOT NULL DEFAULT 0,
    ADD has_real_runs boolean NOT NULL DEFAULT false,
    ADD acts integer; -- the cycle's notes, pauses and switches

CREATE TABLE night.leases (
    cycle integer NOT NULL,
    rehearsal boolean NOT NULL,
    holds_runs boolean NOT NULL DEFAULT false, -- true while the forecaster may have the cycle frozen
    freeze_version bigint NOT NULL DEFAULT 0, -- of the last SetFreezeRequest
    term uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(), -- new whenever the lease is taken
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (cycle, rehearsal)
);
INSERT INTO night.leases SELECT cycle, rehearsal, NOT rehearsal FROM night.nights WHERE open;

-- Requests that wait for a night's writer. None has been acknowledged, so a crash may empty the table.
CREATE UNLOGGED TABLE night.inbox (
    id uuid PRIMARY KEY,
    cycle integer NOT NULL,
    rehearsal boolean NOT NULL,
    method text NOT NULL,
    author text NOT NULL,
    request bytea NOT NULL,
    answer bytea, -- the response or, if it failed, the error
    failed boolean NOT NULL DEFAULT false,
    create_time timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE forecaster.freezes (
    cycle integer PRIMARY KEY,
    run_id text NOT NULL, -- empty after a thaw
    version bigint NOT NULL
);
"""
_COPY = """
UPDATE night.nights SET
    run_id = $2,
    outlook = (SELECT content FROM forecaster.outlooks WHERE open AND (run_id, model) = ($2, $3)),
    forecast = (SELECT forecasts[array_position(models, $3)] FROM forecaster.reports WHERE open AND run_id = $2),
    trial_time = (SELECT create_time FROM forecaster.runs WHERE id = $2 AND kind = 'trial')
WHERE id = $1
"""
_FREEZES = (
    "INSERT INTO forecaster.freezes SELECT cycle, run_id, 0 FROM night.nights WHERE open AND NOT rehearsal"
)


async def migrate(connection: Connection) -> None:
    await connection.execute(_TABLES)
    for night_id, state in await connection.fetch("SELECT id, state FROM night.nights"):
        forecast = NightState.FromString(state).forecast  # release 0.1.0 named the Run only here
        await connection.execute(_COPY, night_id, forecast.run_id, forecast.model)
    await connection.execute(_FREEZES)
