-- $1 blockers before this id, $2 limit
SELECT (SELECT name FROM outbox.destination WHERE id = destination_id) AS destination,
       key, id AS blocker, state = 'failed' AS blocker_failed, last_error AS error, created_at AS since, waiting
FROM (
    SELECT * FROM outbox.open_row
    WHERE state IN ('waiting', 'failed') AND key IS NOT NULL AND id < $1
    ORDER BY id DESC
) AS head,
LATERAL (
    SELECT (
        SELECT count(*) FROM outbox.open_row
        WHERE key <> '' AND key = head.key AND destination_id = head.destination_id AND pos > head.pos
          AND state <> 'scheduled'
    ) + (
        -- No id in the log is below its position.
        SELECT count(*) FROM outbox.logged
        WHERE key <> '' AND key = head.key AND id > head.pos AND destination_id = head.destination_id AND pos > head.pos
          AND state = 'ready'
    ) AS waiting
    OFFSET 0
) AS line
WHERE waiting > 0
ORDER BY id DESC
LIMIT $2
