-- $1 delivery, $2 reason
WITH gone AS (
    DELETE FROM outbox.open_delivery WHERE id = $1 RETURNING *
), kept AS (
    INSERT INTO outbox.finished_delivery
        (id, event_id, destination_id, lane, type, key, created_at, retry_count, last_attempt_at, last_error,
         finished_at, discard_reason)
    SELECT id, event_id, destination_id, lane, type, key, created_at, retry_count, last_attempt_at, last_error,
           clock_timestamp(), $2
    FROM gone
)
UPDATE outbox.lane SET discarded = discarded + 1
FROM gone
WHERE lane.destination_id = gone.destination_id AND lane.lane = gone.lane
RETURNING gone.destination_id, gone.key
