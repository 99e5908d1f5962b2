-- Every delivery, for looking them up by id, event or key. Ask in a subquery, since a join would read all of them.
CREATE OR REPLACE VIEW outbox.delivery AS
SELECT id, pos, event_id, destination_id, lane, type, key, created_at, state, retry_count, last_error, last_attempt_at,
       due_at, NULL::timestamptz AS finished_at, NULL AS discard_reason, NULL AS relay, NULL::real AS duration_ms,
       NULL AS broker_topic, NULL::integer AS broker_partition, NULL::bigint AS broker_offset, first_at, first_pos,
       NULL::integer AS version
FROM outbox.open_row
UNION ALL
SELECT id, NULL, event_id, destination_id, lane, type, key, created_at,
       CASE WHEN discard_reason IS NULL THEN 'success' ELSE 'discarded' END COLLATE "C", retry_count, last_error,
       last_attempt_at, NULL, finished_at, discard_reason, relay, duration_ms, broker_topic, broker_partition,
       broker_offset, first_at, first_pos, version
FROM outbox.finished_delivery
UNION ALL
SELECT id, CASE WHEN finished_at IS NULL THEN pos END, event_id, destination_id, lane, type, key, created_at, state, 0,
       NULL, finished_at, NULL, finished_at, NULL, relay, duration_ms, broker_topic, broker_partition, broker_offset,
       NULL, nullif(pos, id), version
FROM outbox.logged;
