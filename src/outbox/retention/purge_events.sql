-- $1 the events of $2, deliveries that have just been purged. A receipt goes with its event. One that is still
-- awaited, by a destination that no longer expects receipts, goes with its delivery.
WITH gone AS (
    DELETE FROM outbox.event WHERE id = ANY ($1)
      AND (SELECT 1 FROM outbox.log WHERE event_id = event.id LIMIT 1) IS NULL
      AND (SELECT 1 FROM outbox.open_row WHERE event_id = event.id LIMIT 1) IS NULL
      AND (SELECT 1 FROM outbox.finished_delivery WHERE event_id = event.id LIMIT 1) IS NULL
      AND (SELECT 1 FROM outbox.turned_down WHERE event_id = event.id LIMIT 1) IS NULL
    RETURNING id
)
DELETE FROM outbox.receipt
WHERE event_id = ANY ($1) AND (event_id IN (SELECT id FROM gone) OR state = 'awaited' AND delivery_id = ANY ($2))
