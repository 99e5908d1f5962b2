SELECT name, paused, outage_since,
       coalesce(pending, 0) AS pending, coalesce(failed, 0) AS failed, coalesce(retried, 0) AS retried, oldest_at,
       coalesce(stuck, 0) AS stuck, stuck_since,
       CASE WHEN NOT retired THEN
           coalesce((SELECT max(seen_at) FROM outbox.worker WHERE destination_id = destination.id), created_at)
       END AS served_at,
       (SELECT count(*) FROM outbox.unapplied WHERE destination_id = destination.id) AS unapplied,
       EXISTS (SELECT FROM outbox.worker WHERE destination_id = destination.id AND leased_until > now()) AS has_relay
FROM outbox.destination
LEFT JOIN (
    SELECT destination_id,
           count(*) FILTER (WHERE state <> 'failed') AS pending,
           count(*) FILTER (WHERE state = 'failed') AS failed,
           count(*) FILTER (
               WHERE state <> 'failed' AND waiting_since > created_at
                 AND EXISTS (SELECT FROM outbox.attempt WHERE delivery_id = open.id AND outcome = 'manual_retry')
           ) AS retried,
           -- A parked delivery waits for another, which is either counted here or FAILED.
           min(waiting_since) FILTER (WHERE state NOT IN ('failed', 'parked')) AS oldest_at,
           count(*) FILTER (WHERE is_stuck) AS stuck, min(waiting_since) FILTER (WHERE is_stuck) AS stuck_since
    FROM outbox.open_delivery AS open,
    -- It has missed again and again, or so many have that its next try is long overdue.
    LATERAL (
        SELECT state = 'waiting' AND (outage_count >= 5 OR outage_count > 0 AND due_at < now() - interval '10 seconds')
    ) AS judged (is_stuck)
    GROUP BY destination_id
) AS counts ON destination_id = destination.id
ORDER BY name
