-- $1 events. Those that nothing refers to become unrouted, with new positions. Asks for a backfill for each destination
-- that takes some, and gives those destinations.
WITH lost AS MATERIALIZED (
    SELECT event.* FROM unnest($1::uuid[]) AS wanted (event_id),
    LATERAL (SELECT id, created_at, type, key, left(headers ->> 'tenant', 256) AS tenant FROM outbox.event WHERE id = event_id LIMIT 1) AS event
), kept AS (
    INSERT INTO outbox.unrouted (event_id, pos, created_at, type, key, tenant)
    SELECT id, nextval('outbox.position'), created_at, type, key, tenant FROM lost
    WHERE (SELECT 1 FROM outbox.reference WHERE event_id = lost.id LIMIT 1) IS NULL
)
INSERT INTO outbox.backfill (destination_id, since, actor, subject, chosen)
SELECT destination_id, 'epoch', 'repair', 'unrouted', array_agg(id) FROM lost, outbox.takers(type, lost.tenant)
GROUP BY destination_id
RETURNING destination_id
