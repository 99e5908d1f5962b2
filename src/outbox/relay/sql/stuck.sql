-- As ready.sql, for the stuck deliveries that have been due for as many seconds as $7 gives for their number of
-- misses. Those that have missed least, and then those that missed last, are the likeliest to pass.
SELECT held.number, stuck.*
FROM unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS held (lane, floor, number),
outbox.lowest_ready($1, lane, floor),
LATERAL (
    SELECT id, pos, event_id, type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
           date_part('epoch', now() - last_attempt_at) AS secs_since_attempt, NULL::tid AS event_address
    FROM outbox.open_row
    WHERE destination_id = $1 AND lane = held.lane AND outage_count > 0
      AND due_at <= now() - make_interval(secs => ($7::float8[])[1])
      AND due_at <= now() - make_interval(secs => $7[least(outage_count, cardinality($7))])
      AND id NOT IN (SELECT unnest($4::bigint[]))
      AND (SELECT 1 FROM outbox.open_before($1, held.lane, key, pos, lowest_row, lowest_member)) IS NULL
    ORDER BY outage_count, due_at DESC
    LIMIT $5
) AS stuck
