-- Every row that keeps an event stored, with the event's position as that row has it. The purge removes an event when
-- the last of them goes.
CREATE OR REPLACE VIEW outbox.reference AS
SELECT event_id, coalesce(pos, id) AS pos, type, key, created_at,
       id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1) AS is_in_tail
FROM outbox.log
UNION ALL
-- A resend has a time of its own.
SELECT event_id, coalesce(first_pos, pos), type, key,
       CASE WHEN first_at IS NULL THEN created_at ELSE (SELECT created_at FROM outbox.event WHERE id = event_id) END, false
FROM outbox.open_row
UNION ALL
SELECT event_id, coalesce(first_pos, id), type, key,
       CASE WHEN first_at IS NULL THEN created_at ELSE (SELECT created_at FROM outbox.event WHERE id = event_id) END, false
FROM outbox.finished_delivery
UNION ALL
SELECT event_id, pos, type, key, created_at, false FROM outbox.skipped
UNION ALL
SELECT event_id, pos, type, key, created_at, false FROM outbox.unrouted;
