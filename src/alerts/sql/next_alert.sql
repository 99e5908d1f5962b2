-- $1 channel, $2 turn
SELECT $2::bigint AS turn, alert.id, attempts, message_id, alert.kind, alert.title, alert.detail, created_at,
       incident_id, incident.kind AS incident_kind, destination
FROM outbox.alert
JOIN outbox.incident ON incident.id = incident_id
WHERE channel = $1 AND state = 'waiting'
ORDER BY alert.id
LIMIT 1
