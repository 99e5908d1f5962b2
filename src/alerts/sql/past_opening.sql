-- $1 incident, $2 channel, $3 message id, $4 title, $5 detail, $6 attempts, $7 seconds since it was sent or NULL
INSERT INTO outbox.alert (incident_id, channel, kind, message_id, title, detail, attempts, state, sent_at)
VALUES ($1, $2, 'opening', $3, $4, $5, $6, CASE WHEN $7::float8 IS NULL THEN 'waiting' ELSE 'sent' END,
        now() - make_interval(secs => $7))
ON CONFLICT (incident_id, channel, kind) WHERE kind <> 'reminder' DO UPDATE
SET state = 'sent', sent_at = excluded.sent_at
WHERE excluded.state = 'sent' AND alert.state <> 'sent'
