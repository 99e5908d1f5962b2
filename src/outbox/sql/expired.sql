-- $1 limit. Locks long-finished deliveries, and then their lanes, whose counters are about to change.
WITH expired AS MATERIALIZED (
    SELECT id, event_id, destination_id, lane FROM outbox.finished_delivery
    WHERE finished_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
    ORDER BY finished_at
    LIMIT $1
    FOR UPDATE SKIP LOCKED
), locked AS MATERIALIZED (
    SELECT FROM outbox.lane WHERE (destination_id, lane) IN (SELECT destination_id, lane FROM expired)
    ORDER BY destination_id, lane
    FOR NO KEY UPDATE
), old_replays AS (
    DELETE FROM outbox.replay
    WHERE finished_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
)
SELECT id, event_id FROM expired WHERE (SELECT count(*) FROM locked) > 0
