-- $1 names, $2 kinds
SELECT name, kind, last_sent_at, last_error,
       (SELECT count(*) FROM outbox.alert WHERE channel = name AND state = 'waiting') AS waiting
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS configured (name, kind, n)
LEFT JOIN outbox.alert_channel USING (name)
ORDER BY n
