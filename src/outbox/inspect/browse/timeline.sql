-- $1 delivery, $2 its event, $3 its destination's name
SELECT (SELECT created_at FROM outbox.event WHERE id = $2) AS committed_at,
       broker_topic, broker_partition, broker_offset, status, due_at, closed_at, applied_at, closed_by, reason
FROM outbox.destination
LEFT JOIN (
    SELECT broker_topic, broker_partition, broker_offset FROM outbox.delivery WHERE id = $1 LIMIT 1
) AS delivery ON true
LEFT JOIN outbox.receipt_status AS receipt ON receipt.event_id = $2 AND receipt.destination_id = destination.id
WHERE name = $3
