-- The saved mappings. The forecaster keeps those of counts, so that election night needs nothing of ingest.
CREATE TABLE ingest.mappings (
    kind text NOT NULL,
    name text NOT NULL, -- case-folded
    record bytea, -- SavedMapping; NULL once it is removed
    author text NOT NULL,
    change_time timestamptz NOT NULL,
    PRIMARY KEY (kind, name)
);
CREATE TABLE forecaster.mappings (LIKE ingest.mappings INCLUDING ALL);
CREATE TABLE forecaster.mapping_log (entry bytea NOT NULL /* LogEntry */);

-- How a feed is read. Both tables of feeds have the same columns for it.
ALTER TABLE ingest.feeds
    ADD COLUMN mapping text NOT NULL DEFAULT '',
    ADD COLUMN mapping_name text NOT NULL DEFAULT '',
    ADD COLUMN headings text[] NOT NULL DEFAULT '{}',
    ADD COLUMN waiting text NOT NULL DEFAULT '', -- why it waits for an editor
    ADD COLUMN response bytea, -- what it waits with, compressed by zlib, until that has been read
    ADD COLUMN response_time timestamptz, -- when that first came
    ADD COLUMN settle_author text,
    ADD COLUMN settle_time timestamptz,
    ADD COLUMN revision uuid NOT NULL DEFAULT gen_random_uuid(); -- an act changes it, and so overrules a fetch under way
ALTER TABLE forecaster.night_feeds
    ADD COLUMN mapping text NOT NULL DEFAULT '',
    ADD COLUMN mapping_name text NOT NULL DEFAULT '',
    ADD COLUMN headings text[] NOT NULL DEFAULT '{}',
    ADD COLUMN waiting text NOT NULL DEFAULT '',
    ADD COLUMN response bytea,
    ADD COLUMN response_time timestamptz,
    ADD COLUMN settle_author text,
    ADD COLUMN settle_time timestamptz,
    ADD COLUMN revision uuid NOT NULL DEFAULT gen_random_uuid();

-- Earlier feeds learn their headings from their next fetch, which must therefore not be answered "unchanged".
UPDATE ingest.feeds SET etag = '', last_modified = '';
UPDATE forecaster.night_feeds SET place = '' WHERE format = 'file';
