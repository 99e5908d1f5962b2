-- As succeed_members.sql, for the deliveries that have rows. $9 is the time that it gave: a resend goes by
-- that first, so one settle must have one.
WITH done AS (
    DELETE FROM outbox.open_row WHERE id = ANY ($1)
    RETURNING id, event_id, destination_id, lane, type, key, created_at, retry_count, waiting_since,
              width_bucket(id, $1) AS n, first_at, coalesce(first_pos, nullif(pos, id)) AS first_pos
), kept AS (
    INSERT INTO outbox.finished_delivery
        (id, event_id, lane, type, key, created_at, retry_count, destination_id, finished_at, last_attempt_at,
         first_at, first_pos, duration_ms, relay, broker_topic, broker_partition, broker_offset, version)
    SELECT id, event_id, lane, type, key, created_at, retry_count, destination_id, $9::timestamptz,
           $9, first_at, first_pos, ($2::real[])[n], $3, ($4::text[])[($5::smallint[])[n]],
           CASE WHEN $5[n] > 0 THEN ($6::integer[])[n] END, CASE WHEN $5[n] > 0 THEN ($7::bigint[])[n] END,
           $8::integer
    FROM done
)
SELECT coalesce(array_agg(lane), '{}'),
       coalesce(sum(greatest(date_part('epoch', $9 - waiting_since), 0)), 0) * 1000, $9::timestamptz
FROM done
