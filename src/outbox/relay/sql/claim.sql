-- $1 destination, $2 worker, $3 share, $4 rows in a window. Gives all the lanes that the worker now holds, and for
-- those of a dead worker, the position up to which one window of theirs reaches.
WITH held AS (
    SELECT lane, token FROM outbox.lane WHERE destination_id = $1 AND worker_id = $2
), free AS MATERIALIZED (
    -- Only an owner that this snapshot shows to be expired is replaced. One that it does not show is new.
    SELECT lane, worker_id IS NOT NULL AS is_orphan
    FROM outbox.lane
    WHERE destination_id = $1
      AND (worker_id IS NULL OR worker_id = ANY (ARRAY(SELECT id FROM outbox.worker WHERE leased_until <= now())))
    ORDER BY lane
    LIMIT greatest($3 - (SELECT count(*) FROM held), 0)
    FOR NO KEY UPDATE SKIP LOCKED
), claimed AS (
    UPDATE outbox.lane SET worker_id = $2, token = token + 1
    FROM free
    WHERE destination_id = $1 AND lane.lane = free.lane
    RETURNING lane.lane, token, floor, is_orphan
), front AS (
    SELECT lane, pos, row_number() OVER (PARTITION BY lane ORDER BY pos) AS turn
    FROM claimed,
    LATERAL (
        (
            SELECT pos FROM outbox.open_row
            WHERE state = 'ready' AND destination_id = $1 AND lane = claimed.lane AND pos > floor
            ORDER BY pos
            LIMIT $4
        )
        UNION ALL
        (
            SELECT pos FROM outbox.ready_member
            WHERE destination_id = $1 AND lane = claimed.lane AND pos_block >= outbox.block_of(floor) AND last_pos > floor
            ORDER BY pos_block, pos
            LIMIT $4
        )
    ) AS ready
    WHERE is_orphan
), first_window AS MATERIALIZED (
    -- Lanes take turns, as they do in a poll.
    SELECT lane, pos FROM front ORDER BY turn LIMIT $4
)
SELECT lane, token, NULL::bigint FROM held
UNION ALL
SELECT lane, token, CASE WHEN is_orphan THEN (SELECT coalesce(max(pos), 0) FROM first_window WHERE lane = claimed.lane) END
FROM claimed
