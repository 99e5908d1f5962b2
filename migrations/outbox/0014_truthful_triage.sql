-- How many of a replay's skipped deliveries were left queued behind a FAILED one. It is a table of its own
-- because a running instance has prepared `SELECT * FROM outbox.replay`, which a new column would break.
CREATE TABLE outbox.replay_blockage (
    replay_id bigint PRIMARY KEY REFERENCES outbox.replay ON DELETE CASCADE,
    blocked   bigint NOT NULL
);

-- Attempts that found the destination unavailable, and so spent no retry.
ALTER TABLE outbox.tally ADD COLUMN probed bigint NOT NULL DEFAULT 0;
