-- $1 incident, $2 title, $3 detail. The recovery goes to every channel that has the opening.
WITH resolved AS (
    UPDATE outbox.incident SET resolved_at = now(), title = $2, detail = $3 WHERE id = $1
)
INSERT INTO outbox.alert (incident_id, channel, kind, title, detail)
SELECT $1, channel, 'recovery', $2, $3
FROM outbox.alert
WHERE incident_id = $1 AND kind = 'opening'
ON CONFLICT DO NOTHING
