-- $1 destination, $2 deliveries in rising order, $3 their durations, $4 relay, $5 topics. For each delivery: $6 the
-- number of its topic or 0, $7 partition, $8 offset. Gives the lane of each that was still open, which
-- advance.sql has to count, and their waits added up.
WITH done AS (
    DELETE FROM outbox.open_delivery WHERE id = ANY ($2)
    RETURNING id, event_id, lane, type, key, created_at, retry_count, waiting_since, width_bucket(id, $2) AS n,
              first_at, coalesce(first_pos, nullif(pos, id)) AS first_pos
), kept AS (
    INSERT INTO outbox.finished_delivery
        (id, event_id, lane, type, key, created_at, retry_count, destination_id, finished_at, last_attempt_at,
         first_at, first_pos, duration_ms, relay, broker_topic, broker_partition, broker_offset)
    SELECT id, event_id, lane, type, key, created_at, retry_count, $1, statement_timestamp(), statement_timestamp(),
           first_at, first_pos, ($3::real[])[n], $4, ($5::text[])[($6::integer[])[n]],
           CASE WHEN $6[n] > 0 THEN ($7::integer[])[n] END, CASE WHEN $6[n] > 0 THEN ($8::bigint[])[n] END
    FROM done
)
SELECT coalesce(array_agg(lane), '{}'),
       coalesce(sum(greatest(date_part('epoch', statement_timestamp() - waiting_since), 0)), 0) * 1000
FROM done
