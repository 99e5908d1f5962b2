-- $1 deliveries in rising order that a filter could not judge, $2 its version, $3 the error, $4 relay. One that is
-- scheduled is judged again when it comes due.
WITH put_off AS (
    UPDATE outbox.open_row SET awaits_filter = true WHERE id = ANY ($1) AND (state = 'scheduled') IS TRUE
), failed AS (
    UPDATE outbox.open_row
    SET (awaits_filter, state, last_attempt_at, last_error, cause) = (
        SELECT true, 'failed', statement_timestamp(), error, outbox.cause_of(error)
        FROM (SELECT ($3::text[])[width_bucket(id, $1)] AS error) AS own
    )
    WHERE id = ANY ($1) AND (state <> 'scheduled') IS TRUE
    RETURNING id, last_error
)
INSERT INTO outbox.attempt (delivery_id, at, outcome, relay, error, version)
SELECT id, statement_timestamp(), 'rejected', $4, last_error, ($2::integer[])[width_bucket(id, $1)] FROM failed
