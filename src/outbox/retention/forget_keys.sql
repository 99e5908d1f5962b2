-- $1 the keys of events that have just been removed. Forgets those that have no event left.
DELETE FROM outbox.last_sent
WHERE key = ANY ($1) AND (SELECT 1 FROM outbox.reference WHERE key <> '' AND key = last_sent.key LIMIT 1) IS NULL
