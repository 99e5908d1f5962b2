SELECT name, paused, outage_since,
       coalesce(pending, 0) + coalesce(logged.count, 0) AS pending, coalesce(failed, 0) AS failed,
       coalesce(retried, 0) AS retried, least(oldest_at, logged.waiting_since) AS oldest_at,
       coalesce(stuck, 0) AS stuck, stuck_since,
       CASE WHEN NOT retired THEN
           coalesce((SELECT max(seen_at) FROM outbox.worker WHERE destination_id = destination.id AND reads_log), created_at)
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
    FROM outbox.open_row AS open,
    -- It has missed again and again, or so many have that its next try is long overdue.
    LATERAL (
        SELECT state = 'waiting' AND (outage_count >= 5 OR outage_count > 0 AND due_at < now() - interval '10 seconds')
    ) AS judged (is_stuck)
    GROUP BY destination_id
) AS counts ON counts.destination_id = destination.id
LEFT JOIN (
    SELECT destination_id, sum(count)::bigint AS count, min(waiting_since) AS waiting_since
    FROM outbox.log_count
    GROUP BY destination_id
) AS logged ON logged.destination_id = destination.id
ORDER BY name
