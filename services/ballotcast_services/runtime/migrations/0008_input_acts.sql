-- Who last set or switched a feed, so that a second editor can be told.
ALTER TABLE ingest.feeds ADD COLUMN author text, ADD COLUMN change_time timestamptz;

-- Earlier entries gave only a poll's id. Ingest adds its pollster, place and dates, which a migration cannot read.
ALTER TABLE ingest.log ADD COLUMN named boolean NOT NULL DEFAULT false;
ALTER TABLE ingest.log ALTER COLUMN named SET DEFAULT true;

-- The acts on keys. Those of earlier releases are known only from api.keys.
CREATE TABLE api.log (id text PRIMARY KEY, entry bytea NOT NULL /* LogEntry */);
CREATE TABLE api.requests (LIKE ingest.requests INCLUDING ALL);
