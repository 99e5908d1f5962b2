-- $1 types, $2 tenant or NULL, $3 limit. The ids that Sendoff draws rise with time, and a producer's own may not.
SELECT id, type, key, payload::text, coalesce(headers, '{}'), created_at
FROM (
    SELECT * FROM (SELECT * FROM outbox.event ORDER BY id DESC LIMIT 100000) AS newest
    WHERE erased_at IS NULL AND outbox.takes((SELECT outbox.patterns_of($1)), $2, type, headers ->> 'tenant')
    LIMIT $3
) AS matching
ORDER BY created_at DESC
