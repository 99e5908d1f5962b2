-- $1 destination or NULL, $2 groups to skip, $3 limit
SELECT name AS destination, groups.type AS event_type, groups.cause, count, first_seen, last_seen,
       latest.last_error AS example, outbox.error_pattern(latest.last_error) AS pattern
FROM (
    SELECT destination_id, type, cause, count(*), max(id) AS latest_id,
           min(last_attempt_at) AS first_seen, max(last_attempt_at) AS last_seen
    FROM outbox.open_delivery
    WHERE state = 'failed' AND ($1::text IS NULL OR destination_id = (SELECT id FROM outbox.destination WHERE name = $1))
    GROUP BY destination_id, type, cause
    ORDER BY count DESC, destination_id, type, cause
    OFFSET $2 LIMIT $3
) AS groups
JOIN outbox.destination ON destination.id = groups.destination_id,
LATERAL (SELECT last_error FROM outbox.open_delivery WHERE id = latest_id LIMIT 1) AS latest
ORDER BY count DESC, destination_id, groups.type, groups.cause
