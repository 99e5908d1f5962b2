-- Follows a CTE named "found". Adds the position of the first waiting, shelved or FAILED delivery of each one's key,
-- and its event if that is at its address and the payload has $6 bytes at most.
SELECT number, id, pos, event_id, type, key, created_at, payload_bytes, retry_count, outage_count, suspicion,
       secs_since_attempt, ((
           -- Once for each key, since a look may step over the dead rows of a long line.
           SELECT jsonb_object_agg(key, pos)
           FROM (SELECT DISTINCT key FROM found) AS keys,
           LATERAL (SELECT pos FROM outbox.held($1, key) ORDER BY pos LIMIT 1) AS first_held
       ) -> key)::bigint, body.*
FROM found
LEFT JOIN LATERAL (
    -- The id is tested in a way that leaves the planner no index.
    SELECT payload::text, headers, aggregatetype FROM outbox.event
    WHERE ctid = event_address AND (id = event_id AND payload_bytes <= $6) IS TRUE
    OFFSET 0
) AS body ON true
