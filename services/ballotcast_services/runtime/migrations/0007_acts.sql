-- The answer to each act that had a request id, which a retry gets again.
CREATE TABLE forecaster.requests (LIKE ingest.requests INCLUDING ALL);
