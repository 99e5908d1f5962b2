-- $1 finished deliveries
WITH gone AS (
    DELETE FROM outbox.finished_delivery WHERE id = ANY ($1) RETURNING destination_id, lane, discard_reason
), history AS (
    DELETE FROM outbox.attempt WHERE delivery_id = ANY ($1)
), per_lane AS MATERIALIZED (
    SELECT destination_id, lane, count(*) AS rows, count(discard_reason) AS discards FROM gone GROUP BY destination_id, lane
)
UPDATE outbox.lane SET succeeded = succeeded - (rows - discards), discarded = discarded - discards
FROM per_lane
WHERE lane.destination_id = per_lane.destination_id AND lane.lane = per_lane.lane
