-- Follows take.sql. $2 the version that turned each down. Removes the deliveries, and gives for each destination the
-- keys of those that had rows, since others may be shelved behind them.
, entries AS (
    DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM member))
    RETURNING id, coalesce(pos, id) AS pos, event_id, created_at, type, key
), own_rows AS (
    DELETE FROM outbox.open_row WHERE id = ANY ($1) RETURNING id, pos, event_id, created_at, type, key, destination_id
), noted AS (
    INSERT INTO outbox.turned_down (event_id, pos, created_at, type, key, version, destination_id)
    SELECT event_id, pos, created_at, type, key, ($2::integer[])[width_bucket(id, $1)],
           (SELECT destination_id FROM outbox.unsifted WHERE id = gone.id)
    FROM (TABLE entries UNION ALL SELECT id, pos, event_id, created_at, type, key FROM own_rows) AS gone
    ON CONFLICT (event_id, destination_id) DO UPDATE SET version = excluded.version
)
SELECT destination_id, array_agg(DISTINCT key) FROM own_rows WHERE key IS NOT NULL GROUP BY destination_id
