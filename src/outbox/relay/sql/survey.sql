-- $1 destination, $2 worker
SELECT lane, token, floor, discarded, paused, outage_error,
       coalesce((
           SELECT due_at <= now() FROM outbox.open_delivery AS d
           WHERE d.destination_id = $1 AND d.lane = lane.lane AND due_at IS NOT NULL
           ORDER BY due_at
           LIMIT 1
       ), false) AS has_due
FROM outbox.lane, outbox.destination
WHERE destination.id = $1 AND destination_id = $1 AND worker_id = $2
