-- $1 types or NULL, $2 destination or NULL
WITH routed AS MATERIALIZED (
    SELECT ordered.*, nextval('outbox.position') AS pos
    FROM (
        SELECT event_id, unrouted.type, key, unrouted.created_at, destination.id AS destination_id,
               CASE WHEN deliver_at > now() THEN deliver_at END AS due,
               octet_length(payload::text) AS bytes, version, is_filtered
        FROM outbox.unrouted
        JOIN outbox.event ON event.id = event_id
        JOIN outbox.destination ON NOT retired AND coalesce(name = $2, unrouted.type LIKE ANY (patterns))
          AND (tenant IS NULL OR tenant = headers ->> 'tenant')
        WHERE coalesce(unrouted.type = ANY ($1), true)
        ORDER BY unrouted.pos
    ) AS ordered
), added AS (
    INSERT INTO outbox.open_row
        (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
    SELECT pos, pos, destination_id, outbox.lane_of(key, pos),
           CASE WHEN due IS NULL THEN 'ready' ELSE 'scheduled' END, due,
           event_id, type, key, created_at, coalesce(due, now()), bytes
    FROM routed
), unsifted AS (
    INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
    SELECT pos, pos, event_id, destination_id, version, bytes, outbox.lane_of(key, pos) FROM routed WHERE is_filtered
), nudged AS (
    INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT CASE WHEN is_filtered THEN -1 ELSE destination_id END FROM routed
)
DELETE FROM outbox.unrouted WHERE event_id = ANY (ARRAY(SELECT event_id FROM routed))
