-- $1 whether open, or NULL for both, $2 before this id, $3 limit
SELECT id, kind, destination, title, detail, opened_at, calm_since, resolved_at,
       coalesce((SELECT json_agg(alert ORDER BY id) FROM outbox.alert WHERE incident_id = incident.id), '[]') AS alerts
FROM outbox.incident
WHERE id < $2 AND ($1::boolean IS NULL OR $1 = (resolved_at IS NULL))
ORDER BY id DESC
LIMIT $3
