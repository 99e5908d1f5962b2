-- $1 destination, $2 lane, $3 first position, $4 rows to look through, $5 each key's first position to shelve
UPDATE outbox.open_row SET state = 'parked'
WHERE id = ANY (ARRAY(
    SELECT id FROM (
        SELECT id, key, pos FROM outbox.open_row
        WHERE state = 'ready' AND destination_id = $1 AND lane = $2 AND pos >= $3
        ORDER BY pos
        LIMIT $4
    ) AS ahead
    WHERE pos >= ($5 -> key)::bigint
))
