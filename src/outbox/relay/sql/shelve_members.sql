-- As shelve.sql, but it only names the members of batches that are to be shelved.
SELECT id FROM (
    SELECT id, pos FROM outbox.ready_member
    WHERE destination_id = $1 AND lane = $2 AND pos_block >= outbox.block_of($3) AND last_pos >= $3 AND pos >= $3
    ORDER BY pos_block, pos
    LIMIT $4
) AS ahead
WHERE pos >= ($5 -> (SELECT key FROM outbox.log WHERE id = ahead.id))::bigint
