-- $1 destination, $2 lanes, $3 limit, $4 bytes. The oldest deliveries that wait for a filter, with that many bytes of
-- payloads or the first that goes past it. One that has been discarded meanwhile comes with no filter, and is not judged.
SELECT id, lane, version, left_out_by, event_id,
       CASE WHEN event_type IS NOT NULL AND (SELECT 1 FROM outbox.finished_delivery WHERE id = oldest.id) IS NULL THEN (
           SELECT content ->> 'filter' FROM outbox.definition WHERE destination_id = $1 AND version = oldest.version
       ) END AS filter,
       (SELECT awaits_filter FROM outbox.open_row WHERE id = oldest.id) IS TRUE AS is_repeat,
       coalesce(event_type, '') AS event_type, key, coalesce(created_at, now()) AS created_at,
       coalesce(payload, '') AS payload, coalesce(headers, '{}') AS headers
FROM (
    SELECT * FROM (
        SELECT waiting.*, sum(payload_bytes) OVER (ORDER BY pos ROWS UNBOUNDED PRECEDING) - payload_bytes AS bytes_before
        FROM unnest($2::smallint[]) AS held (lane),
        LATERAL (SELECT * FROM outbox.unsifted WHERE destination_id = $1 AND lane = held.lane ORDER BY pos LIMIT $3 / 4) AS waiting
        ORDER BY pos
        LIMIT $3::bigint
    ) AS counted
    WHERE bytes_before < $4
    OFFSET 0
) AS oldest
LEFT JOIN LATERAL (SELECT type AS event_type, key, created_at FROM outbox.event WHERE id = event_id LIMIT 1) AS event ON true
LEFT JOIN LATERAL outbox.body_of(id, event_id) AS body ON true
