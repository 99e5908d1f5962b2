-- $1 destination, $2 events in rising order, $3 when each was applied, $4 who reports. One snapshot sees a
-- delivery in one place or another, even while the relay is moving it.
WITH reported AS MATERIALIZED (
    SELECT event_id, applied_at, coalesce(
        (SELECT true FROM outbox.delivery AS d WHERE d.event_id = r.event_id AND destination_id = $1 LIMIT 1),
        false
    ) AS is_known
    FROM unnest($2::uuid[], $3::timestamptz[]) AS r (event_id, applied_at)
), recorded AS (
    INSERT INTO outbox.receipt (event_id, destination_id, state, closed_at, applied_at, closed_by)
    SELECT event_id, $1, 'applied', now(), applied_at, $4 FROM reported WHERE is_known
    ON CONFLICT (event_id, destination_id) DO UPDATE
    SET state = 'applied', closed_at = now(), applied_at = excluded.applied_at, closed_by = $4, reason = NULL
    WHERE receipt.state <> 'applied'
    RETURNING 1
)
SELECT (SELECT count(*) FROM recorded) AS recorded,
       count(*) FILTER (WHERE is_known) - (SELECT count(*) FROM recorded) AS repeated,
       coalesce(array_agg(event_id) FILTER (WHERE NOT is_known), '{}') AS unknown
FROM reported
