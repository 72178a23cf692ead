-- True for a feed as Ballotcast ships it. One that an admin has set is the desk's own.
ALTER TABLE ingest.feeds ADD COLUMN shipped boolean NOT NULL DEFAULT false;

-- So is one that was in use before, since earlier releases kept no record of who had switched it on or off.
UPDATE ingest.feeds SET shipped = true
WHERE NOT enabled AND success_time IS NULL AND failures = 0
    AND name LIKE '%-2028' AND url ~ '^https://(api\.pollresults\.org|www\.nytimes\.com|fred\.stlouisfed\.org)/';
