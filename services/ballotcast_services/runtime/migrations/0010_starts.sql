-- Only ever added to: the log's entry for each Run or backfill that an editor started.
CREATE TABLE forecaster.starts (
    id text PRIMARY KEY,
    cycle integer NOT NULL,
    entry bytea NOT NULL -- LogEntry
);

-- Releases 0.1.0 and 0.2.0 kept a start only in the Run's record, which a migration cannot read.
-- The default stays, since a forecaster of theirs can still start a Run during an upgrade.
ALTER TABLE forecaster.runs ADD COLUMN predates_starts boolean NOT NULL DEFAULT true;

-- Names an event that is still being added to.
ALTER TABLE ingest.outbox ADD COLUMN draft text UNIQUE;
ALTER TABLE forecaster.outbox ADD COLUMN draft text UNIQUE;
