-- Up to $2 of the events whose delivery to destination $1 is PENDING or FAILED. Those past the first $3 bytes
-- come without their payload. Each branch has an index, which spares a scan of other destinations' backlogs.
WITH destination AS (SELECT id FROM outbox.destination WHERE name = $1),
open AS MATERIALIZED (
    SELECT event_id, type, created_at, payload_bytes FROM outbox.open_delivery
    WHERE state = 'ready' AND destination_id = (TABLE destination)
    UNION ALL
    SELECT event_id, type, created_at, payload_bytes FROM outbox.open_row
    WHERE state IN ('waiting', 'parked', 'failed') AND destination_id = (TABLE destination)
    UNION ALL
    SELECT event_id, type, created_at, payload_bytes FROM outbox.open_delivery
    WHERE state = 'scheduled' AND due_at IS NOT NULL AND destination_id = (TABLE destination)
    LIMIT $2
)
SELECT event_id, type, created_at,
       CASE WHEN sum(payload_bytes) OVER (ROWS UNBOUNDED PRECEDING) <= $3
           THEN (SELECT payload::text FROM outbox.event WHERE id = event_id)
       END
FROM open
