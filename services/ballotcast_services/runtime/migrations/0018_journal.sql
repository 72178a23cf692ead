-- Every service writes here, in the transaction of its act.
CREATE SCHEMA journal;

CREATE TABLE journal.entries (
    id text COLLATE "C" PRIMARY KEY,
    act_time timestamptz NOT NULL,
    cycle integer NOT NULL, -- 0 for an act of no cycle
    words text NOT NULL, -- what is searched, case-folded
    entry bytea NOT NULL, -- LogEntry
    place bigint, -- in the order of commits, so an entry never appears behind one that has been read
    office text NOT NULL DEFAULT '' -- empty for the presidency
);
CREATE INDEX ON journal.entries (place);

-- The lock is taken during COMMIT, so no service that hangs can hold up another's acts.
CREATE FUNCTION journal.place_entry() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('journal', 0));
    UPDATE journal.entries SET place = (SELECT coalesce(max(place), 0) + 1 FROM journal.entries) WHERE id = NEW.id;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER place_entry AFTER INSERT ON journal.entries INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.place IS NULL) EXECUTE FUNCTION journal.place_entry();

CREATE TABLE journal.requests (
    scope text NOT NULL,
    id text NOT NULL,
    call text NOT NULL, -- empty to match any
    hash text NOT NULL, -- of the request, or empty to match any
    answer bytea NOT NULL,
    PRIMARY KEY (scope, id, call, hash)
);

-- A replica that is still running must add nothing between the copying of a table and its end.
LOCK ingest.requests, ingest.log, ingest.imports, ingest.corrections, ingest.cycles,
    forecaster.requests, forecaster.runs, forecaster.acts, forecaster.starts, night.log,
    forecaster.mapping_log, api.requests, api.log, api.keys;

-- The forecaster used to keep the night, and its answers do not show which are the night's.
INSERT INTO journal.requests
SELECT 'ingest', id, '', hash, answer FROM ingest.requests
UNION ALL SELECT 'api', id, '', hash, answer FROM api.requests
UNION ALL SELECT scope, id, '', hash, answer FROM forecaster.requests, unnest(ARRAY['forecaster', 'night']) AS scope;

ALTER TABLE forecaster.runs ADD COLUMN scheduled boolean NOT NULL DEFAULT false; -- true if the schedule started it
UPDATE forecaster.runs SET scheduled = true WHERE request_id ~ '^(new inputs|daily schedule) ';

ALTER TABLE ingest.imports ADD COLUMN from_feed boolean NOT NULL DEFAULT false;
UPDATE ingest.imports SET from_feed = true WHERE request_hash = '';
