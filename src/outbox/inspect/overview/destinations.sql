SELECT name, kind, types, tenant, version, paused, retired, outage_since, outage_error, oldest_pending_at,
       (SELECT source FROM outbox.definition WHERE destination_id = d.id AND version = d.version),
       coalesce(success, 0) AS success,
       coalesce(discarded, 0) AS discarded,
       coalesce(pending, 0) AS pending,
       coalesce(failed, 0) AS failed,
       date_part('epoch', receipt_grace) AS receipt_grace_secs,
       (SELECT count(*) FROM outbox.unapplied WHERE destination_id = d.id) AS unapplied,
       (SELECT count(DISTINCT relay) FROM outbox.worker WHERE destination_id = d.id AND leased_until > now()) AS relays,
       EXISTS (
           SELECT FROM outbox.worker WHERE destination_id = d.id AND NOT reads_log AND seen_at > now() - interval '10 seconds'
       ) AS has_old_relay
FROM outbox.destination AS d
LEFT JOIN (
    SELECT destination_id, sum(succeeded)::bigint AS success, sum(discarded)::bigint AS discarded
    FROM outbox.lane
    GROUP BY destination_id
) AS finished ON finished.destination_id = d.id
LEFT JOIN (
    SELECT destination_id, sum(pending)::bigint AS pending, sum(failed)::bigint AS failed,
           min(since) FILTER (WHERE since <= now()) AS oldest_pending_at
    FROM (
        SELECT destination_id, count(*) FILTER (WHERE state <> 'failed') AS pending,
               count(*) FILTER (WHERE state = 'failed') AS failed, min(waiting_since) FILTER (WHERE state <> 'failed') AS since
        FROM outbox.open_row
        GROUP BY destination_id
        UNION ALL
        SELECT destination_id, count, 0, waiting_since FROM outbox.log_count
    ) AS parts
    GROUP BY destination_id
) AS open ON open.destination_id = d.id
ORDER BY name
