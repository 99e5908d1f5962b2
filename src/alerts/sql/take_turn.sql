-- $1 channel, $2 seconds that the turn may last
INSERT INTO outbox.alert_channel AS channel (name, busy_until)
SELECT $1, now() + make_interval(secs => $2)
WHERE EXISTS (SELECT FROM outbox.alert WHERE channel = $1 AND state = 'waiting')
ON CONFLICT (name) DO UPDATE SET busy_until = excluded.busy_until, turn = channel.turn + 1
WHERE channel.busy_until <= now()
RETURNING turn
