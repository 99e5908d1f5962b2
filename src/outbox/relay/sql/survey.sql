-- $1 destination, $2 worker. Stuck deliveries come first in the index, so a lane without any takes one look.
SELECT lane, token, floor, paused, outage_error, version, coalesce(is_stuck, false) AS has_stuck,
       discarded + coalesce(backfill.id, 0) AS upheavals,
       least(9223372036854775807, backfill.reached, (
           SELECT pos FROM outbox.unsifted AS d WHERE d.destination_id = $1 AND d.lane = lane.lane AND pos > floor
           ORDER BY pos
           LIMIT 1
       )) AS ceiling,
       date_part('epoch', CASE WHEN is_stuck THEN (
           SELECT due_at FROM outbox.open_row AS d
           WHERE d.destination_id = $1 AND d.lane = lane.lane AND outage_count = 0 AND due_at IS NOT NULL
           ORDER BY due_at
           LIMIT 1
       ) ELSE first.due_at END - now()) AS due_in_secs
FROM outbox.destination
LEFT JOIN (SELECT id, reached FROM outbox.backfill WHERE destination_id = $1 ORDER BY id DESC LIMIT 1) AS backfill ON true,
outbox.lane
LEFT JOIN LATERAL (
    SELECT outage_count > 0 AS is_stuck, due_at FROM outbox.open_row AS d
    WHERE d.destination_id = $1 AND d.lane = lane.lane AND due_at IS NOT NULL
    ORDER BY outage_count DESC, due_at
    LIMIT 1
) AS first ON true
WHERE destination.id = $1 AND destination_id = $1 AND worker_id = $2
