-- $1 channel, $2 error or NULL if the message was sent
INSERT INTO outbox.alert_channel AS channel (name, last_error, last_sent_at)
VALUES ($1, $2, CASE WHEN $2::text IS NULL THEN now() END)
ON CONFLICT (name) DO UPDATE
SET last_error = excluded.last_error, last_sent_at = coalesce(excluded.last_sent_at, channel.last_sent_at)
