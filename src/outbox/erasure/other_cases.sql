-- $1 a key in upper case, $2 the same in lower case. Gives stored keys that differ from it only in the case of ASCII
-- letters. Keys sort by their bytes, so all of those lie between the two in the indexes.
SELECT DISTINCT key FROM (
    SELECT key FROM outbox.delivery
    UNION ALL SELECT key FROM outbox.skipped
    UNION ALL SELECT key FROM outbox.unrouted
) AS stored
WHERE key <> '' AND key BETWEEN $1 AND $2 AND lower(key) = $2
ORDER BY key LIMIT 10
