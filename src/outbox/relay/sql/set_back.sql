-- $1 deliveries in rising order. For each: $2 seconds until the next attempt, or NULL for FAILED, $3 retry
-- count, $4 outage count, $5 suspicion, $6 error, $7 outcome, $8 duration, $10 version. $9 relay.
WITH changed AS (
    UPDATE outbox.open_row
    SET (state, due_at, retry_count, outage_count, suspicion, last_error, last_attempt_at, cause) = (
        SELECT CASE WHEN ($2::float8[])[n] IS NULL THEN 'failed' ELSE 'waiting' END,
               statement_timestamp() + make_interval(secs => $2[n]),
               ($3::integer[])[n], ($4::integer[])[n], ($5::smallint[])[n], ($6::text[])[n], statement_timestamp(),
               CASE WHEN $2[n] IS NULL THEN outbox.cause_of($6[n]) END
        FROM width_bucket(id, $1) AS n
    )
    WHERE id = ANY ($1)
    RETURNING id, last_error, width_bucket(id, $1) AS n
)
INSERT INTO outbox.attempt (delivery_id, at, outcome, duration_ms, relay, error, version)
SELECT id, statement_timestamp(), ($7::text[])[n], ($8::real[])[n], $9, last_error, ($10::integer[])[n] FROM changed
