-- $1 deliveries that have just been settled. A receipt may have come first. After a resend, the first
-- delivery stays the one that awaits it.
INSERT INTO outbox.receipt (event_id, destination_id, delivery_id, published_at)
SELECT event_id, destination_id, id, finished_at
FROM (SELECT * FROM outbox.delivery WHERE id = ANY ($1) OFFSET 0) AS settled
WHERE state = 'success'
ORDER BY event_id, id
ON CONFLICT DO NOTHING
