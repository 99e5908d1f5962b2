-- $1 destinations or NULL, $2 a position in the log, $3 what the keys end in
SELECT key FROM (
    SELECT key FROM outbox.open_delivery
    WHERE $1::text[] IS NULL OR destination_id IN (SELECT id FROM outbox.destination WHERE name = ANY ($1))
    UNION ALL
    SELECT key FROM outbox.log WHERE id > $2
) AS busy
WHERE right(key, length($3)) = $3
