-- $1 incident, $2 detail. A channel that has yet to take an earlier message gets no more to catch up on.
WITH reminded AS (
    UPDATE outbox.incident SET reminders = reminders + 1, told_at = now() WHERE id = $1 RETURNING title
)
INSERT INTO outbox.alert (incident_id, channel, kind, title, detail)
SELECT $1, channel, 'reminder', (SELECT title FROM reminded), $2
FROM outbox.alert
WHERE incident_id = $1
GROUP BY channel
HAVING bool_and(state = 'sent')
