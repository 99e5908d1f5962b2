-- Each receipt as people see it. One that is awaited counts only while its destination expects receipts.
CREATE OR REPLACE VIEW outbox.receipt_status AS
SELECT event_id, destination_id, delivery_id, closed_at, applied_at, closed_by, reason,
       published_at + receipt_grace AS due_at,
       CASE WHEN state = 'awaited' AND published_at <= now() - receipt_grace THEN 'overdue' ELSE state END AS status
FROM outbox.receipt
JOIN outbox.destination ON destination.id = destination_id
WHERE state <> 'awaited' OR receipt_grace IS NOT NULL;
