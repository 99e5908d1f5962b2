-- $1 destination, $2 keys, $3 how many to free for each
WITH freed AS (
    UPDATE outbox.open_row SET state = 'ready'
    WHERE id = ANY (ARRAY(
        SELECT held.id
        FROM unnest($2::text[], $3::integer[]) AS line (key, count),
        LATERAL (
            SELECT id, bool_and(state = 'parked') OVER (ORDER BY pos ROWS UNBOUNDED PRECEDING) AS is_free
            FROM outbox.held($1, line.key)
            ORDER BY pos
            LIMIT line.count
        ) AS held
        WHERE is_free
    ))
    RETURNING lane, pos
)
UPDATE outbox.lane SET floor = least(floor, (SELECT min(pos) - 1 FROM freed WHERE freed.lane = lane.lane))
WHERE destination_id = $1 AND lane = ANY (ARRAY(SELECT lane FROM freed))
