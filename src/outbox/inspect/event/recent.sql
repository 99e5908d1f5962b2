-- $1 types, $2 tenant or NULL, $3 limit. The ids that Sendoff draws rise with time, and a producer's own may not.
SELECT id, type, key, payload::text, coalesce(headers, '{}'), created_at
FROM (
    SELECT * FROM (SELECT * FROM outbox.event ORDER BY id DESC LIMIT 100000) AS newest
    WHERE erased_at IS NULL AND type LIKE ANY ((SELECT outbox.patterns_of($1))::text[])
      AND ($2::text IS NULL OR headers ->> 'tenant' = $2)
    LIMIT $3
) AS matching
ORDER BY created_at DESC
