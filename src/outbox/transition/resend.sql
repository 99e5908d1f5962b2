-- $1 finished deliveries, in the order in which to send them again
WITH copied AS MATERIALIZED (
    SELECT wanted.id AS source_id, source.*, nextval('outbox.position') AS pos
    FROM unnest($1::bigint[]) AS wanted (id),
    LATERAL (
        SELECT event_id, destination_id, lane, type, key,
               coalesce(first_at, finished_at) AS first_at, coalesce(first_pos, id) AS first_pos,
               (SELECT octet_length(payload::text) FROM outbox.event WHERE event.id = event_id AND erased_at IS NULL) AS bytes
        FROM outbox.delivery
        WHERE id = wanted.id AND finished_at IS NOT NULL
        LIMIT 1
    ) AS source
    WHERE bytes IS NOT NULL
), added AS (
    INSERT INTO outbox.open_row (
        id, pos, destination_id, lane, state, event_id, type, key, created_at, waiting_since, payload_bytes,
        first_at, first_pos
    )
    SELECT pos, pos, destination_id, lane, 'ready', event_id, type, key, now(), now(), bytes, first_at, first_pos
    FROM copied
), amended AS (
    INSERT INTO outbox.amendment (delivery_id, at, number, actor, reason, payload)
    SELECT pos, own.* FROM copied,
    LATERAL (SELECT at, number, actor, reason, payload FROM outbox.amendment WHERE delivery_id = source_id OFFSET 0) AS own
), marked AS (
    INSERT INTO outbox.out_of_order
    SELECT event_id, pos FROM copied
    WHERE (SELECT true FROM outbox.out_of_order WHERE event_id = copied.event_id AND delivery_id = source_id)
), nudged AS (
    INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT destination_id FROM copied
)
SELECT pos FROM copied
