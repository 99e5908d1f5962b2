-- Follows take.sql. For each delivery, $2 the version that turned it down, or else $3 the backfill that leaves it out;
-- the other is 0. $4 destination. Removes the deliveries, and gives the keys of those that had rows, since others
-- may be shelved behind them.
, entries AS (
    DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM member))
    RETURNING id, coalesce(pos, id) AS pos, event_id, created_at, type, key
), own_rows AS (
    DELETE FROM outbox.open_row WHERE id = ANY ($1) RETURNING id, pos, event_id, created_at, type, key
), noted AS (
    INSERT INTO outbox.skipped (event_id, pos, created_at, type, key, version, left_out_by, destination_id)
    SELECT event_id, pos, created_at, type, key, nullif(($2::integer[])[n], 0), nullif(($3::bigint[])[n], 0), $4
    FROM (TABLE entries UNION ALL TABLE own_rows) AS gone, width_bucket(id, $1) AS n
    ON CONFLICT (event_id, destination_id) DO UPDATE SET version = excluded.version, left_out_by = excluded.left_out_by
    RETURNING left_out_by
), counted AS (
    UPDATE outbox.backfill SET left_out = left_out + (SELECT count(*) FROM noted WHERE left_out_by = backfill.id)
    WHERE id = ANY (ARRAY(SELECT DISTINCT left_out_by FROM noted))
)
SELECT DISTINCT key FROM own_rows WHERE key IS NOT NULL
