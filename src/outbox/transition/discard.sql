-- $1 deliveries, $2 reason, $3 whether to leave those that are not FAILED. Gives a row for each destination.
WITH gone AS (
    DELETE FROM outbox.open_row WHERE id = ANY ($1) AND (state = 'failed' OR NOT $3) RETURNING *
), kept AS (
    INSERT INTO outbox.finished_delivery
        (id, event_id, destination_id, lane, type, key, created_at, retry_count, last_attempt_at, last_error,
         cause, finished_at, discard_reason, first_at, first_pos)
    SELECT id, event_id, destination_id, lane, type, key, created_at, retry_count, last_attempt_at, last_error,
           cause, statement_timestamp(), $2, first_at, coalesce(first_pos, nullif(pos, id))
    FROM gone
), withheld AS (
    INSERT INTO outbox.withheld (event_id, destination_id)
    SELECT event_id, destination_id FROM gone
    WHERE awaits_filter OR (SELECT true FROM outbox.unsifted WHERE id = gone.id)
    ON CONFLICT DO NOTHING
), nudged AS (
    INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT destination_id FROM gone
), per_lane AS MATERIALIZED (
    SELECT destination_id, lane, count(*) FROM gone GROUP BY destination_id, lane
), counted AS (
    UPDATE outbox.lane SET discarded = discarded + per_lane.count
    FROM per_lane
    WHERE lane.destination_id = per_lane.destination_id AND lane.lane = per_lane.lane
)
SELECT destination_id, count(*), array_agg(DISTINCT key) FILTER (WHERE key IS NOT NULL)
FROM gone
GROUP BY destination_id
