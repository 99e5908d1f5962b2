-- $1 replay, $2 state, $3 released, succeeded, failed and skipped, $4 trial left, $5 strikes, $6 a delivery that
-- failed again, $7 seconds of the rate just used, $8 whether it is over, $9 how many are blocked
WITH dropped AS (
    DELETE FROM outbox.replay_item WHERE replay_id = $1 AND $8
), blockage AS (
    INSERT INTO outbox.replay_blockage SELECT $1, $9::bigint WHERE $9 > 0
    ON CONFLICT (replay_id) DO UPDATE SET blocked = excluded.blocked
)
UPDATE outbox.replay
SET state = $2, released = ($3::bigint[])[1], succeeded = $3[2], failed = $3[3], skipped = $3[4],
    trial_left = $4, strikes = $5, failed_id = coalesce($6, failed_id),
    -- At most a second of unused rate is carried over.
    released_at = greatest(released_at, now() - interval '1 second') + make_interval(secs => $7),
    finished_at = CASE WHEN $8 THEN now() END
WHERE id = $1
