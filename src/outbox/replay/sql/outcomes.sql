-- $1 replay, $2 its last released turn. Removes the items whose outcome is known, and counts them.
WITH judged AS MATERIALIZED (
    SELECT turn, delivery_id, CASE
        WHEN open.state = 'failed' THEN 'failed'
        WHEN open.state = 'parked' AND (
            SELECT state = 'failed' FROM outbox.held(open.destination_id, open.key) ORDER BY pos LIMIT 1
        ) THEN 'blocked'
        WHEN open.state IS NOT NULL THEN NULL
        WHEN (SELECT discard_reason IS NULL FROM outbox.finished_delivery WHERE id = delivery_id) THEN 'succeeded'
        ELSE 'skipped'
    END AS outcome
    FROM outbox.replay_item
    LEFT JOIN LATERAL (
        SELECT state, key, destination_id FROM outbox.open_row WHERE id = delivery_id LIMIT 1
    ) AS open ON true
    WHERE replay_id = $1 AND turn <= $2
), removed AS (
    DELETE FROM outbox.replay_item
    WHERE replay_id = $1 AND turn = ANY (ARRAY(SELECT turn FROM judged WHERE outcome IS NOT NULL))
)
SELECT count(*) FILTER (WHERE outcome = 'succeeded'),
       count(*) FILTER (WHERE outcome = 'failed'),
       count(*) FILTER (WHERE outcome = 'skipped'),
       count(*) FILTER (WHERE outcome = 'blocked'),
       max(delivery_id) FILTER (WHERE outcome = 'failed')
FROM judged
