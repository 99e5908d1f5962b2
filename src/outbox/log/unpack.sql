-- Follows take.sql. $2 the state of the new rows.
, gone AS (
    DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM member))
)
INSERT INTO outbox.open_row
    (id, pos, destination_id, lane, state, event_id, type, key, created_at, waiting_since, payload_bytes)
SELECT member.id, member.pos, member.destination_id, lane, $2, event_id, type, key, created_at, member.waiting_since,
       payload_bytes
FROM member, LATERAL (SELECT * FROM outbox.log WHERE id = member.id LIMIT 1) AS entry
