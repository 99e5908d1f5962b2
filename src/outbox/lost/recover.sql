-- $1 events. Each that some destination lacks, or that nothing refers to, becomes unrouted with a new position. Asks for a
-- backfill for each of those destinations, and gives them. One that was added after an event does not lack it.
WITH lost AS MATERIALIZED (
    SELECT event.*, ARRAY(
        SELECT destination_id FROM outbox.takers(type, event.tenant) AS taker
        WHERE (SELECT created_at <= event.created_at FROM outbox.destination WHERE id = destination_id)
          AND (SELECT 1 FROM outbox.outcome WHERE event_id = event.id AND destination_id = taker.destination_id LIMIT 1) IS NULL
    ) AS lacking
    FROM unnest($1::uuid[]) AS wanted (event_id),
    LATERAL (SELECT id, created_at, type, key, left(headers ->> 'tenant', 256) AS tenant FROM outbox.event WHERE id = event_id LIMIT 1) AS event
), kept AS (
    INSERT INTO outbox.unrouted (event_id, pos, created_at, type, key, tenant)
    SELECT id, nextval('outbox.position'), created_at, type, key, tenant FROM lost
    WHERE lacking <> '{}' OR (SELECT 1 FROM outbox.reference WHERE event_id = lost.id LIMIT 1) IS NULL
    ON CONFLICT DO NOTHING
)
INSERT INTO outbox.backfill (destination_id, since, actor, subject, out_of_order, chosen)
SELECT destination_id, 'epoch', 'repair', 'lost', true, array_agg(id) FROM lost, unnest(lacking) AS destination_id
GROUP BY destination_id
RETURNING destination_id
