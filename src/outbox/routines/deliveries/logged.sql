-- The deliveries in the log, for looking them up by id, event or key. Their state is 'ready' or 'success', or 'new'
-- in the tail, where all of an event's deliveries still show the id of the first.
CREATE OR REPLACE VIEW outbox.logged AS
SELECT id, coalesce(pos, id) AS pos, event_id, type, key, created_at,
       coalesce(waiting_since, created_at) AS waiting_since, place.*
FROM outbox.log,
LATERAL (
    (
        SELECT destination_id, lanes[n] AS lane, 'success' COLLATE "C" AS state, finished_at, relay,
               durations_ms[n] AS duration_ms, topics[topic_numbers[n]] AS broker_topic,
               CASE WHEN topic_numbers[n] > 0 THEN partitions[n] END AS broker_partition,
               CASE WHEN topic_numbers[n] > 0 THEN offsets[n] END AS broker_offset, version
        FROM (SELECT *, array_position(ids, log.id) AS n FROM outbox.sent_batch) AS batch
        WHERE block = outbox.block_of(log.id) AND first_id <= log.id AND last_id >= log.id AND n > 0
        ORDER BY first_id DESC
        LIMIT 1
    )
    UNION ALL
    (
        SELECT destination_id, lane, 'ready', NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM outbox.ready_batch
        WHERE block = outbox.block_of(log.id) AND log.id = ANY (ids)
        LIMIT 1
    )
    UNION ALL
    (
        SELECT destination_id, NULL, 'new', NULL, NULL, NULL, NULL, NULL, NULL, NULL
        FROM (SELECT (SELECT number FROM outbox.epoch WHERE positions @> log.id ORDER BY number LIMIT 1) OFFSET 0) AS own (epoch),
             outbox.takers(log.type, log.tenant, epoch)
        WHERE log.id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)
        ORDER BY destination_id
    )
) AS place;
