-- "typed", "file" or "feed". Release 0.2.0 did not record it.
ALTER TABLE forecaster.counts ADD COLUMN origin text NOT NULL DEFAULT '';

-- True once the webhook has been told that the feed is failing, until it works again.
ALTER TABLE forecaster.night_feeds ADD COLUMN reported boolean NOT NULL DEFAULT false;

-- The counts that a rehearsal has still to play.
CREATE TABLE forecaster.rehearsal_counts (
    night_id integer NOT NULL REFERENCES forecaster.nights ON DELETE CASCADE,
    place integer NOT NULL,
    due_time timestamptz NOT NULL,
    count bytea NOT NULL, -- Count
    PRIMARY KEY (night_id, place)
);
