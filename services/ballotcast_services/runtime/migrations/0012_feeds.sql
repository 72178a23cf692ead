-- Whom the page credits for the polls of a desk's own feed.
ALTER TABLE ingest.feeds ADD COLUMN credit bytea; -- Credit

ALTER TABLE ingest.feed_responses
    ADD COLUMN stored boolean, -- whether it may have stored a row; null until that is known
    ADD COLUMN failed boolean NOT NULL DEFAULT false; -- true for the pages of the feed's latest failed fetch

UPDATE ingest.feed_responses SET failed = true WHERE (feed, fetch_time) IN (
    SELECT feed, max(fetch_time) FROM ingest.feed_responses JOIN ingest.feeds ON name = feed
    WHERE failures > 0 GROUP BY feed
);
