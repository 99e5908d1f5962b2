-- $1 the highest id, $2 limit
SELECT replay.*, coalesce(blocked, 0) AS blocked, ARRAY(
    SELECT name FROM outbox.destination
    WHERE finished_at IS NULL AND id = ANY (ARRAY(
        SELECT (SELECT destination_id FROM outbox.open_row WHERE id = delivery_id)
        FROM outbox.replay_item WHERE replay_id = replay.id AND turn <= released
    ))
    ORDER BY name
) AS waiting_on
FROM outbox.replay
LEFT JOIN outbox.replay_blockage ON replay_id = id
WHERE id <= $1
ORDER BY id DESC
LIMIT $2
