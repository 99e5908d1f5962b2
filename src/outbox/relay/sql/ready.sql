-- $1 destination, $2 lanes, $3 their tokens, $4 their floors, $5 ids already in hand, $6 limit for each lane
SELECT ready.*, held.lane, held.token
FROM unnest($2::smallint[], $3::bigint[], $4::bigint[]) AS held (lane, token, floor),
LATERAL (
    SELECT id, pos, event_id, type AS event_type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
           date_part('epoch', now() - last_attempt_at) AS secs_since_attempt,
           row_number() OVER (ORDER BY pos ROWS UNBOUNDED PRECEDING) AS rank
    FROM outbox.open_delivery
    WHERE state = 'ready' AND destination_id = $1 AND lane = held.lane AND pos > held.floor
      AND id NOT IN (SELECT unnest($5::bigint[]))
    ORDER BY pos
    LIMIT $6
) AS ready
