-- $1 deliveries. Gives what a list shows of each.
WITH listed AS MATERIALIZED (
    SELECT found.*
    FROM (SELECT DISTINCT unnest($1::bigint[]) AS id) AS wanted,
    LATERAL (SELECT * FROM outbox.delivery WHERE id = wanted.id AND state <> 'new' LIMIT 1) AS found
)
SELECT listed.id, event_id, name AS destination, type AS event_type, key, state, retry_count, last_error,
       listed.created_at, last_attempt_at, due_at, paused,
       outage_since IS NOT NULL AS in_outage,
       EXISTS (SELECT FROM outbox.worker WHERE destination_id = destination.id AND leased_until > now()) AS served,
       coalesce(payload.preview, '') AS payload_preview, coalesce(payload.is_cut, false) AS is_payload_cut,
       (
           SELECT status FROM outbox.receipt_status AS receipt
           WHERE receipt.event_id = listed.event_id AND receipt.destination_id = listed.destination_id
       ) AS receipt,
       front.blocked_by, coalesce(front.has_failed, false) AS is_behind_failure
FROM listed
JOIN outbox.destination ON destination.id = listed.destination_id
LEFT JOIN LATERAL (
    -- The preview is NULL where it would take unpacking a large payload.
    SELECT CASE WHEN pg_column_size(payload) > 2000 THEN payload_start ELSE outbox.start_of(payload) END AS preview,
           CASE WHEN pg_column_size(payload) > 2000 THEN true ELSE length(payload::text) > 160 END AS is_cut
    FROM outbox.event WHERE event.id = event_id
    LIMIT 1
) AS payload ON true
LEFT JOIN LATERAL (
    SELECT CASE WHEN head.state <> 'parked' THEN head.id END AS blocked_by, head.state = 'failed' AS has_failed
    FROM outbox.held(listed.destination_id, listed.key) AS head
    WHERE head.pos < listed.pos
    ORDER BY head.pos
    LIMIT 1
) AS front ON true
ORDER BY listed.id DESC
