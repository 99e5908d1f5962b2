-- $1 destination, $2 lanes, $3 their floors, $4 ids already in hand, $5 limit for each lane's rows and its batches,
-- $7 their ceilings
SELECT held.number, ready.*
FROM unnest($2::smallint[], $3::bigint[], $7::bigint[]) WITH ORDINALITY AS held (lane, floor, ceiling, number),
LATERAL (
    (
        SELECT id, pos, event_id, type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
               date_part('epoch', now() - last_attempt_at) AS secs_since_attempt, NULL::tid AS event_address
        FROM outbox.open_row
        WHERE state = 'ready' AND destination_id = $1 AND lane = held.lane AND pos > held.floor AND pos < held.ceiling
          AND id NOT IN (SELECT unnest($4::bigint[]))
        ORDER BY pos
        LIMIT $5
    )
    UNION ALL
    SELECT member.id, member.pos, event_id, type, key, created_at, payload_bytes, NULL, NULL, NULL, NULL, event_address
    FROM (
        SELECT id, pos FROM outbox.ready_member
        WHERE destination_id = $1 AND lane = held.lane
          AND pos_block >= outbox.block_of(held.floor) AND pos_block <= outbox.block_of(held.ceiling)
          AND last_pos > held.floor AND pos < held.ceiling AND id NOT IN (SELECT unnest($4::bigint[]))
        ORDER BY pos_block, pos
        LIMIT $5
    ) AS member,
    LATERAL (SELECT * FROM outbox.log WHERE id = member.id LIMIT 1) AS entry
) AS ready
