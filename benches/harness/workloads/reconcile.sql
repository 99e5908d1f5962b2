-- Gives each member the credit and the finished delivery that a signup leaves.
INSERT INTO mileage.account SELECT id::text, 1000 FROM members.member ORDER BY id::text COLLATE "C";

INSERT INTO mileage.entry (member_id, points, balance, business_key, policy_id, event_id)
SELECT id::text, 1000, 1000, 'signup:' || id, 1, lpad(to_hex(id), 32, '0')::uuid FROM members.member;

INSERT INTO outbox.log (id, event_id, created_at, payload_bytes, type, key)
SELECT id, lpad(to_hex(id), 32, '0')::uuid, now(), 20, 'member.signed_up', 'member-' || id FROM members.member;

INSERT INTO outbox.sent_batch (
    block, first_id, last_id, type_bits, first_created, last_created, finished_at, destination_id, relay, ids, lanes,
    durations_ms
)
SELECT outbox.block_of(id), id, id, outbox.bits_of(type), now(), now(), now(),
       (SELECT id FROM outbox.destination WHERE name = 'mileage'), 'bench', ARRAY[id], ARRAY[outbox.lane_of(key, id)], '{1}'
FROM outbox.log;

UPDATE outbox.round SET ahead = ahead - int8multirange(int8range(NULL, setval('outbox.position_passed', setval('outbox.position', highest)) + 1))
FROM (SELECT max(id) FROM outbox.log) AS log (highest);

UPDATE outbox.lane SET succeeded = (
    SELECT count(*) FROM outbox.sent_batch WHERE (destination_id, lanes[1]) = (lane.destination_id, lane.lane)
)
