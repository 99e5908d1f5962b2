-- Follows take.sql. For each delivery, $2 the version that turned it down, or else $3 the backfill that leaves it out;
-- the other is 0. $4 destination. Removes the deliveries, and gives the keys of those that had rows, since others
-- may be shelved behind them.
, entries AS (
    DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM member))
    RETURNING id, coalesce(pos, id) AS pos, event_id, created_at, type, key
), own_rows AS (
    DELETE FROM outbox.open_row WHERE id = ANY ($1) RETURNING id, pos, event_id, created_at, type, key
), gone AS (
    TABLE entries UNION ALL TABLE own_rows
), noted AS (
    INSERT INTO outbox.skipped (event_id, pos, created_at, type, key, version, left_out_by, destination_id)
    SELECT event_id, pos, created_at, type, key, nullif(($2::integer[])[n], 0), nullif(($3::bigint[])[n], 0), $4
    FROM gone, width_bucket(id, $1) AS n
    ON CONFLICT (event_id, destination_id) DO UPDATE SET version = excluded.version, left_out_by = excluded.left_out_by
), no_longer_unrouted AS (
    DELETE FROM outbox.unrouted WHERE event_id = ANY (ARRAY(
        SELECT event_id FROM gone
        WHERE ($3::bigint[])[width_bucket(id, $1)] = 0 AND (SELECT left_out_by IS NOT NULL FROM outbox.unsifted WHERE id = gone.id)
    ))
), counted AS (
    -- progress.sql explains which deliveries are a backfill's.
    UPDATE outbox.backfill SET (left_out, filtered_out) = (
        SELECT left_out + count(*) FILTER (WHERE ($3::bigint[])[width_bucket(gone.id, $1)] = backfill.id),
               filtered_out + count(*) FILTER (WHERE (SELECT left_out_by IS NULL FROM outbox.unsifted WHERE id = gone.id))
        FROM gone
        WHERE gone.id BETWEEN first_id AND last_id AND pos <= last_pos
    )
    WHERE destination_id = $4 AND first_id <= $1[cardinality($1)] AND last_id >= $1[1]
)
SELECT DISTINCT key FROM own_rows WHERE key IS NOT NULL
