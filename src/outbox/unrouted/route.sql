-- $1 a type or NULL for all, $2 the earlier types that go with it, $3 a destination's name or NULL, $4 whether to send out
-- of order, $5 actor. Asks for a backfill for each destination that is to get some, and gives those and the events.
WITH chosen AS MATERIALIZED (
    SELECT id, tenant FROM outbox.destination WHERE name = $3 AND NOT retired
), share AS MATERIALIZED (
    SELECT type, tenant, array_agg(event_id) AS event_ids,
           -- An earlier type goes where it is configured to, and to the chosen destination only if there is no such place.
           CASE WHEN $3 IS NULL OR type = ANY ($2) THEN (SELECT array_agg(destination_id) FROM outbox.takers(type, tenant)) END AS takers
    FROM outbox.unrouted
    WHERE $1::text IS NULL OR type = $1 OR type = ANY ($2::text[])
    GROUP BY type, tenant
), routed AS MATERIALIZED (
    SELECT destination_id, unnest(event_ids) AS event_id
    FROM share,
    unnest(coalesce(takers, ARRAY(SELECT id FROM chosen WHERE outbox.takes('{%}', chosen.tenant, share.type, share.tenant)))) AS destination_id
    UNION
    SELECT destination_id, event_id FROM outbox.skipped
    WHERE $4 AND left_out_by IN (SELECT id FROM outbox.backfill WHERE subject = 'unrouted')
      AND ($1 IS NULL OR type = $1 OR type = ANY ($2))
      AND (
          SELECT outbox.takes(CASE WHEN $3 IS NULL THEN patterns ELSE '{%}' END, tenant, skipped.type, headers ->> 'tenant')
          FROM outbox.destination, outbox.event
          WHERE destination.id = destination_id AND name = coalesce($3, name) AND NOT retired
            AND event.id = event_id AND erased_at IS NULL
      )
), requested AS (
    INSERT INTO outbox.backfill (destination_id, since, actor, subject, out_of_order, chosen)
    SELECT destination_id, 'epoch', $5, 'unrouted', $4, array_agg(event_id) FROM routed GROUP BY destination_id
    RETURNING id, destination_id
)
SELECT ARRAY(SELECT id FROM requested), ARRAY(SELECT destination_id FROM requested), ARRAY(SELECT DISTINCT event_id FROM routed)
