-- $1 finished deliveries. Those of lane N are taken off the counts in its twin, -1 - N, which has no deliveries and
-- an owner that never expires. So the purge waits for no worker, and a real lane's count of discards only rises.
WITH gone AS (
    DELETE FROM outbox.finished_delivery WHERE id = ANY ($1) RETURNING destination_id, lane, discard_reason, last_error
), outages AS (
    -- A paused destination keeps its outage. No erasure could find the error there once its delivery is gone.
    UPDATE outbox.destination SET outage_error = '[erased]'
    WHERE id = ANY (ARRAY(
        SELECT id FROM outbox.destination
        WHERE outage_error IS NOT NULL AND (id, outage_error) IN (SELECT destination_id, last_error FROM gone)
          AND NOT EXISTS (SELECT FROM outbox.open_row WHERE destination_id = destination.id AND last_error = outage_error)
        FOR NO KEY UPDATE SKIP LOCKED
    ))
), history AS (
    DELETE FROM outbox.attempt WHERE delivery_id = ANY ($1)
), amendments AS (
    DELETE FROM outbox.amendment WHERE delivery_id = ANY ($1)
)
INSERT INTO outbox.lane AS twin (destination_id, lane, worker_id, succeeded, discarded)
SELECT destination_id, -1 - lane, '00000000-0000-0000-0000-000000000000',
       count(discard_reason) - count(*), -count(discard_reason)
FROM gone
GROUP BY destination_id, lane
ON CONFLICT (destination_id, lane)
DO UPDATE SET succeeded = twin.succeeded + excluded.succeeded, discarded = twin.discarded + excluded.discarded
