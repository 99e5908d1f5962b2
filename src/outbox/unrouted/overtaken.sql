-- $1 a type. Gives the other unrouted types that hold an earlier event under one of its keys, and in turn under
-- one of theirs, each with whether a destination takes it now. An event that is still delayed comes last.
WITH RECURSIVE span AS MATERIALIZED (
    SELECT key, type, min(pos) AS first, max(pos) AS last
    FROM (
        SELECT key, type, CASE WHEN delay.event_id IS NULL THEN unrouted.pos ELSE coalesce(delay.pos, 9223372036854775807) END AS pos
        FROM outbox.unrouted LEFT JOIN outbox.delay USING (event_id)
        WHERE key IS NOT NULL
    ) AS placed
    GROUP BY key, type
), overtaking AS MATERIALIZED (
    SELECT DISTINCT later.type AS later, earlier.type AS earlier
    FROM span AS later JOIN span AS earlier USING (key)
    WHERE earlier.first < later.last AND earlier.type <> later.type
), reached (type) AS (
    SELECT earlier FROM overtaking WHERE later = $1
    UNION
    SELECT earlier FROM overtaking JOIN reached ON later = type
)
SELECT type, EXISTS (
    SELECT FROM (SELECT DISTINCT tenant FROM outbox.unrouted WHERE unrouted.type = reached.type) AS each, outbox.takers(type, each.tenant)
)
FROM reached
WHERE type <> $1
ORDER BY type
