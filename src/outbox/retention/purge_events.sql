-- $1 events that have just lost a reference, $2 the deliveries that were purged. Removes the events that have none left,
-- and gives their keys. A receipt goes with its event. One that is still awaited, by a destination that no longer expects
-- receipts, goes with its delivery.
WITH gone AS (
    DELETE FROM outbox.event WHERE id = ANY ($1) AND (SELECT 1 FROM outbox.reference WHERE event_id = event.id LIMIT 1) IS NULL
    RETURNING id, key, deliver_at
), receipts AS (
    DELETE FROM outbox.receipt
    WHERE event_id = ANY ($1) AND (event_id IN (SELECT id FROM gone) OR state = 'awaited' AND delivery_id = ANY ($2))
), purged AS (
    DELETE FROM outbox.purged WHERE event_id = ANY (ARRAY(SELECT id FROM gone))
), delays AS (
    DELETE FROM outbox.delay WHERE event_id = ANY (ARRAY(SELECT id FROM gone WHERE deliver_at IS NOT NULL))
), withheld AS (
    DELETE FROM outbox.withheld WHERE event_id = ANY (ARRAY(SELECT id FROM gone))
), marks AS (
    DELETE FROM outbox.out_of_order WHERE event_id = ANY (ARRAY(SELECT id FROM gone))
)
SELECT DISTINCT key FROM gone WHERE key IS NOT NULL
