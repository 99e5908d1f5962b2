-- $1 key, $2 its finished deliveries, $3 their events. An unrouted event is given up and a parked record discarded,
-- since nothing is left of either to deliver. A trigger clears the payload's stored start.
WITH deliveries AS (
    UPDATE outbox.finished_delivery SET last_error = '[erased]', cause = NULL
    WHERE id = ANY ($2) AND last_error IS NOT NULL
), outages AS (
    -- An outage shows the error of its latest attempt. One that an open delivery has too is that of another key.
    UPDATE outbox.destination SET outage_error = '[erased]'
    WHERE outage_error IS NOT NULL
      AND id IN (SELECT destination_id FROM outbox.finished_delivery WHERE id = ANY ($2))
      AND NOT EXISTS (SELECT FROM outbox.open_row WHERE destination_id = destination.id AND last_error = outage_error)
), attempts AS (
    UPDATE outbox.attempt SET error = '[erased]' WHERE delivery_id = ANY ($2) AND error IS NOT NULL
), amendments AS (
    UPDATE outbox.amendment SET payload = '"[erased]"' WHERE delivery_id = ANY ($2)
), events AS (
    UPDATE outbox.event SET payload = '"[erased]"', headers = NULL, idempotency_key = NULL, erased_at = now()
    WHERE id = ANY ($3 || ARRAY(SELECT event_id FROM outbox.skipped WHERE key <> '' AND key = $1))
      AND (erased_at IS NULL OR idempotency_key IS NOT NULL)
    RETURNING id
), unrouted AS (
    DELETE FROM outbox.unrouted WHERE key <> '' AND key = $1 RETURNING event_id
), parked AS (
    UPDATE outbox.parked_record
    SET key = NULL, value = '', header_names = '{}', header_values = '{}', error = '[erased]', is_retrying = false,
        discarded_at = coalesce(discarded_at, now())
    WHERE key = convert_to($1, 'UTF8')
    RETURNING id
)
SELECT (SELECT count(*) FROM (TABLE events UNION TABLE unrouted) AS erased) + (SELECT count(*) FROM parked),
       encode(sha256(convert_to($1, 'UTF8')), 'hex'), ARRAY(SELECT event_id FROM unrouted)
