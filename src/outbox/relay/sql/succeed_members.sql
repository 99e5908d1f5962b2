-- Follows take.sql. For each delivery in $1: $2 duration, $5 the number of its topic in $4 or 0, $6 partition,
-- $7 offset. $3 relay, $8 version. Gives the lane of each that was in a batch, their waits added up, and the time.
, sent AS (
    INSERT INTO outbox.sent_batch (
        destination_id, block, first_id, last_id, type_bits, first_created, last_created, finished_at, relay, ids,
        lanes, durations_ms, topics, topic_numbers, partitions, offsets, version
    )
    SELECT destination_id, block, min(id), max(id), bit_or(type_bits), min(first_created), max(last_created),
           statement_timestamp(), $3, array_agg(id), array_agg(lane), array_agg(($2::real[])[n]),
           nullif($4::text[], '{}'),
           array_agg(($5::smallint[])[n]) FILTER (WHERE cardinality($4) > 0),
           array_agg(($6::integer[])[n]) FILTER (WHERE cardinality($4) > 0),
           array_agg(($7::bigint[])[n]) FILTER (WHERE cardinality($4) > 0), $8::integer
    FROM member
    GROUP BY destination_id, block
)
SELECT coalesce(array_agg(lane), '{}'),
       coalesce(sum(greatest(date_part('epoch', statement_timestamp() - waiting_since), 0)), 0) * 1000,
       statement_timestamp()
FROM member
