-- As ready.sql, from the newest down, and only for deliveries at the front of their key's line. It looks above
-- position $7 and up to $8, through $9 of each lane's rows and of its batches' members, and passes over the types in $10.
SELECT held.number, front.*
FROM unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS held (lane, floor, number),
outbox.lowest_ready($1, lane, floor),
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
    WHERE CASE WHEN type <> ALL ($10::text[]) AND id NOT IN (SELECT unnest($4::bigint[])) THEN
        (SELECT 1 FROM outbox.open_before($1, held.lane, key, pos, lowest_row, lowest_member)) IS NULL
    END
    LIMIT $5
) AS front
