-- $1 channel, $2 turn, $3 alert, $4 error or NULL if it was sent, $5 seconds until the next turn
WITH attempted AS (
    UPDATE outbox.alert
    SET attempts = attempts + 1,
        last_error = $4,
        state = CASE WHEN $4::text IS NULL THEN 'sent' ELSE state END,
        sent_at = CASE WHEN $4 IS NULL THEN now() END
    WHERE id = $3 AND state <> 'sent'
)
UPDATE outbox.alert_channel
SET busy_until = now() + make_interval(secs => $5),
    last_error = $4,
    last_sent_at = CASE WHEN $4 IS NULL THEN now() ELSE last_sent_at END
WHERE name = $1 AND turn = $2
