-- $1 destination or NULL, $2 groups to skip, $3 limit
SELECT (SELECT name FROM outbox.destination WHERE id = destination_id) AS destination,
       type AS event_type, cause, count, first_seen, last_seen, latest_id, '' AS example, '' AS pattern
FROM (
    SELECT destination_id, type, cause, count(*), max(id) AS latest_id,
           min(last_attempt_at) AS first_seen, max(last_attempt_at) AS last_seen
    FROM outbox.open_row
    WHERE state = 'failed' AND ($1::text IS NULL OR destination_id = (SELECT id FROM outbox.destination WHERE name = $1))
    GROUP BY destination_id, type, cause
    ORDER BY count DESC, destination_id, type, cause
    OFFSET $2 LIMIT $3
) AS groups
ORDER BY count DESC, destination_id, type, cause
