-- As ready.sql, from the newest down, and only for deliveries at the front of their key's line. It looks above
-- position $6 and up to $7, through $8 rows of each lane, and passes over the types in $9.
SELECT held.number, front.*
FROM unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS held (lane, floor, number),
LATERAL (
    SELECT id, pos, event_id, type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
           date_part('epoch', now() - last_attempt_at)
    FROM (
        SELECT * FROM outbox.open_delivery
        WHERE state = 'ready' AND destination_id = $1 AND lane = held.lane
          AND pos > greatest(held.floor, $6) AND pos <= $7
        ORDER BY pos DESC
        LIMIT $8
    ) AS d
    WHERE CASE WHEN type <> ALL ($9::text[]) AND id NOT IN (SELECT unnest($4::bigint[])) THEN (
        -- No id is above its position. With an equal key, the planner might walk the primary key for the order.
        SELECT 1 FROM outbox.open_delivery AS earlier
        WHERE key <> '' AND key >= d.key AND (key, id) < (d.key, d.pos)
          AND pos < d.pos AND destination_id = $1 AND state <> 'scheduled'
        ORDER BY key, id
        LIMIT 1
    ) IS NULL END
    LIMIT $5
) AS front
