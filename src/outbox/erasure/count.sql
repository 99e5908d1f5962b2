-- $1 key. Gives the number that erase.sql would, and that of the key's unfinished deliveries.
WITH deliveries AS (
    SELECT event_id, finished_at FROM outbox.delivery WHERE key <> '' AND key = $1
), events AS (
    SELECT id FROM outbox.event
    WHERE id = ANY (ARRAY(SELECT event_id FROM deliveries UNION SELECT event_id FROM outbox.skipped WHERE key <> '' AND key = $1))
      AND (erased_at IS NULL OR idempotency_key IS NOT NULL)
    UNION
    SELECT event_id FROM outbox.unrouted WHERE key <> '' AND key = $1
)
SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM outbox.parked_record WHERE key = convert_to($1, 'UTF8')),
       (SELECT count(*) FROM deliveries WHERE finished_at IS NULL)
