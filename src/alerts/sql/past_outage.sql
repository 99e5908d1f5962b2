-- $1 seconds since the outage began, $2 title. Instances whose outages overlap share one incident.
WITH known AS (
    SELECT id FROM outbox.incident
    WHERE kind = 'database_down' AND resolved_at > now() - make_interval(secs => $1)
    ORDER BY id DESC
    LIMIT 1
), added AS (
    INSERT INTO outbox.incident (kind, title, detail, opened_at)
    SELECT 'database_down', $2, '', now() - make_interval(secs => $1)
    WHERE NOT EXISTS (SELECT FROM known)
    RETURNING id
)
SELECT id FROM known UNION ALL SELECT id FROM added
