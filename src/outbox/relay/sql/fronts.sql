-- As ready.sql, from the newest down, and only for deliveries at the front of their key's line. It looks above
-- position $7 and up to $8, through $9 of each lane's rows and of its batches' members, and passes over the types in $10.
SELECT held.number, front.*
FROM unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS held (lane, floor, number)
LEFT JOIN LATERAL (
    SELECT pos FROM outbox.ready_member
    WHERE destination_id = $1 AND lane = held.lane AND pos_block >= outbox.block_of(held.floor) AND last_pos > held.floor
    ORDER BY pos_block, pos
    LIMIT 1
) AS lowest ON true,
unnest(ARRAY[true, false]) AS in_batches,
LATERAL (
    SELECT * FROM (
        (
            SELECT id, pos, event_id, type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
                   date_part('epoch', now() - last_attempt_at) AS secs_since_attempt, NULL::tid AS event_address
            FROM outbox.open_row
            WHERE NOT in_batches AND state = 'ready' AND destination_id = $1 AND lane = held.lane
              AND pos > greatest(held.floor, $7) AND pos <= $8
            ORDER BY pos DESC
            LIMIT $9
        )
        UNION ALL
        SELECT member.id, member.pos, event_id, type, key, created_at, payload_bytes, NULL, NULL, NULL, NULL, event_address
        FROM (
            SELECT id, pos FROM outbox.ready_member
            WHERE in_batches AND destination_id = $1 AND lane = held.lane AND last_pos > greatest(held.floor, $7)
              AND pos_block BETWEEN outbox.block_of(greatest(held.floor, $7)) AND outbox.block_of($8)
              AND pos > $7 AND pos <= $8
            ORDER BY pos_block DESC, pos DESC
            LIMIT $9
        ) AS member,
        LATERAL (SELECT * FROM outbox.log WHERE id = member.id LIMIT 1) AS entry
        OFFSET 0
    ) AS d
    WHERE CASE WHEN type <> ALL ($10::text[]) AND id NOT IN (SELECT unnest($4::bigint[])) THEN coalesce(
        -- With an equal key, the planner might walk the primary key for the order.
        (
            SELECT 1 FROM outbox.open_row
            WHERE key <> '' AND key BETWEEN d.key AND d.key AND pos < d.pos AND destination_id = $1 AND state <> 'scheduled'
            ORDER BY key, id
            LIMIT 1
        ),
        -- No id in the log is below its position.
        (
            SELECT 1 FROM outbox.log AS earlier
            WHERE key <> '' AND (key, id) >= (d.key, lowest.pos) AND key <= d.key AND lowest.pos < d.pos
              AND coalesce(pos, id) < d.pos AND coalesce(destination_id, $1) = $1
              AND (
                  SELECT true FROM outbox.ready_batch
                  WHERE destination_id = $1 AND lane = held.lane AND pos_block = outbox.block_of(coalesce(earlier.pos, earlier.id))
                    AND last_pos >= coalesce(earlier.pos, earlier.id) AND earlier.id = ANY (ids)
                  LIMIT 1
              )
            ORDER BY key, id
            LIMIT 1
        )
    ) IS NULL END
    LIMIT $5
) AS front
