-- Published but not applied: the overdue receipts, in a form that reads only their part of the index.
CREATE OR REPLACE VIEW outbox.unapplied AS
SELECT destination.id AS destination_id, overdue.*
FROM outbox.destination,
LATERAL (
    SELECT event_id, delivery_id, published_at FROM outbox.receipt
    WHERE state = 'awaited' AND destination_id = destination.id AND published_at <= now() - receipt_grace
    OFFSET 0
) AS overdue
WHERE receipt_grace IS NOT NULL;
