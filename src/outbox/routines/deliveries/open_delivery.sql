-- Every PENDING or FAILED delivery, for reading them all. Those in the tail show the id of their event's first.
CREATE OR REPLACE VIEW outbox.open_delivery AS
SELECT id, pos, event_id, created_at, waiting_since, destination_id, payload_bytes, lane, suspicion, retry_count,
       outage_count, due_at, last_attempt_at, state, type, key, last_error, cause, first_at, first_pos
FROM outbox.open_row
UNION ALL
SELECT id, pos, event_id, created_at, waiting_since, destination_id, payload_bytes, lane, 0::smallint, 0, 0, due_at,
       NULL, CASE WHEN due_at IS NULL THEN 'ready' ELSE 'scheduled' END, type, key, NULL, NULL, NULL, NULL
FROM (
    SELECT member.id, member.pos, event_id, created_at, member.waiting_since, member.destination_id, payload_bytes,
           lane, due_at, type, key
    FROM outbox.ready_member AS member, LATERAL (SELECT * FROM outbox.log WHERE id = member.id LIMIT 1) AS entry
    UNION ALL
    SELECT tail.id, tail.id, event_id, tail.created_at, coalesce(due_at, waiting_since, tail.created_at), taker.destination_id,
           payload_bytes, outbox.lane_of(key, tail.id), due_at, type, key
    FROM outbox.tail, outbox.takers(type, tenant, epoch) AS taker
) AS logged;
