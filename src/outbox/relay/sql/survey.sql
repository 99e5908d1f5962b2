-- $1 destination, $2 worker. Stuck deliveries come first in the index, so a lane without any takes one look.
SELECT lane, token, floor, paused, outage_error, version, tenant, coalesce(is_stuck, false) AS has_stuck,
       discarded + coalesce(backfill.latest, 0) AS upheavals,
       CASE WHEN backfill.unlisted > drained_for THEN backfill.unlisted END AS drain_for,
       least(9223372036854775807, backfill.reached, unsifted.pos) AS ceiling, unsifted.pos IS NOT NULL AS has_unsifted,
       date_part('epoch', CASE WHEN is_stuck THEN (
           SELECT due_at FROM outbox.open_row AS d
           WHERE d.destination_id = $1 AND d.lane = lane.lane AND outage_count = 0 AND due_at IS NOT NULL
           ORDER BY due_at
           LIMIT 1
       ) ELSE first.due_at END - now()) AS due_in_secs
FROM outbox.destination,
(
    SELECT (SELECT max(id) FROM outbox.backfill WHERE destination_id = $1) AS latest, min(reached) AS reached,
           max(id) FILTER (WHERE NOT is_listed) AS unlisted
    FROM outbox.backfill
    WHERE destination_id = $1 AND reached IS NOT NULL
) AS backfill,
outbox.lane
LEFT JOIN LATERAL (
    SELECT pos FROM outbox.unsifted AS d WHERE d.destination_id = $1 AND d.lane = lane.lane ORDER BY pos LIMIT 1
) AS unsifted ON true
LEFT JOIN LATERAL (
    SELECT outage_count > 0 AS is_stuck, due_at FROM outbox.open_row AS d
    WHERE d.destination_id = $1 AND d.lane = lane.lane AND due_at IS NOT NULL
    ORDER BY outage_count DESC, due_at
    LIMIT 1
) AS first ON true
WHERE destination.id = $1 AND destination_id = $1 AND worker_id = $2
