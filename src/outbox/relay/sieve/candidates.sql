-- The oldest deliveries that wait for a filter, with 8 MB of payloads or the first that goes past that.
SELECT id, destination_id, lane, version, event_id,
       CASE WHEN event_type IS NOT NULL THEN (
           SELECT content ->> 'filter' FROM outbox.definition
           WHERE destination_id = oldest.destination_id AND version = oldest.version
       ) END AS filter,
       (SELECT awaits_filter FROM outbox.open_row WHERE id = oldest.id) IS TRUE AS is_repeat,
       coalesce(event_type, '') AS event_type, key, coalesce(created_at, now()) AS created_at,
       coalesce(payload, '') AS payload, coalesce(headers, '{}') AS headers
FROM (
    SELECT * FROM (
        SELECT *, sum(payload_bytes) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - payload_bytes AS bytes_before
        FROM outbox.unsifted
        ORDER BY id
        LIMIT 2000
    ) AS counted
    WHERE bytes_before < 8000000
) AS oldest
LEFT JOIN LATERAL (SELECT type AS event_type, key, created_at FROM outbox.event WHERE id = event_id LIMIT 1) AS event ON true
LEFT JOIN LATERAL outbox.body_of(id, event_id) AS body ON true
ORDER BY id
