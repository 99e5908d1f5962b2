-- $1 limit. Purges members of long-finished batches, and gives each with its event. One that still waits for its
-- receipt stays, as a row. purge.sql explains the counting.
WITH expired AS MATERIALIZED (
    SELECT block, first_id, last_id, ($1 + size - sum(size) OVER (ROWS UNBOUNDED PRECEDING))::integer AS room
    FROM (
        SELECT block, first_id, last_id, cardinality(ids) AS size FROM outbox.sent_batch
        WHERE finished_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
        ORDER BY finished_at
        LIMIT $1
    ) AS oldest
), batch AS MATERIALIZED (
    SELECT found.*, room
    FROM expired,
    LATERAL (
        SELECT ctid AS place, * FROM outbox.sent_batch
        WHERE block = expired.block AND first_id = expired.first_id AND last_id = expired.last_id
        LIMIT 1
    ) AS found
    WHERE room > 0
), emptied AS (
    DELETE FROM outbox.sent_batch WHERE ctid = ANY (ARRAY(SELECT place FROM batch WHERE cardinality(ids) <= room))
), shortened AS (
    UPDATE outbox.sent_batch SET (ids, lanes, durations_ms, topic_numbers, partitions, offsets) = (
        SELECT ids[room + 1:], lanes[room + 1:], durations_ms[room + 1:], topic_numbers[room + 1:], partitions[room + 1:],
               offsets[room + 1:]
        FROM batch WHERE cardinality(ids) > room
    )
    WHERE ctid = (SELECT place FROM batch WHERE cardinality(ids) > room)
), member AS MATERIALIZED (
    SELECT each.id, each.destination_id, version, lane, event_id, key, pos,
           each.destination_id = ANY (ARRAY(SELECT id FROM outbox.destination WHERE receipt_grace IS NOT NULL)) AND (
               SELECT state = 'awaited' AND delivery_id = each.id FROM outbox.receipt
               WHERE event_id = entry.event_id AND destination_id = each.destination_id
           ) IS TRUE AS is_awaited
    FROM (SELECT destination_id, version, unnest(ids[:room]) AS id, unnest(lanes[:room]) AS lane FROM batch) AS each,
    LATERAL (SELECT event_id, key, coalesce(pos, id) AS pos FROM outbox.log WHERE id = each.id LIMIT 1) AS entry
), gone AS (
    DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM member))
), kept AS (
    INSERT INTO outbox.finished_delivery
        (id, event_id, lane, type, key, created_at, retry_count, destination_id, finished_at, last_attempt_at,
         first_pos, duration_ms, relay, broker_topic, broker_partition, broker_offset, version)
    SELECT id, event_id, lane, type, key, created_at, 0, destination_id, finished_at, finished_at, nullif(pos, id),
           duration_ms, relay, broker_topic, broker_partition, broker_offset, version
    FROM outbox.logged
    WHERE id = ANY (ARRAY(SELECT id FROM member WHERE is_awaited))
), counted AS (
    INSERT INTO outbox.lane AS twin (destination_id, lane, worker_id, succeeded)
    SELECT destination_id, -1 - lane, '00000000-0000-0000-0000-000000000000', -count(*)
    FROM member
    WHERE NOT is_awaited
    GROUP BY destination_id, lane
    ON CONFLICT (destination_id, lane) DO UPDATE SET succeeded = twin.succeeded + excluded.succeeded
)
SELECT id, event_id, destination_id, version, key, pos AS sent_pos, is_awaited AS is_kept FROM member
