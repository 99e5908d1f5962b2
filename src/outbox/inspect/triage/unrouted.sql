-- $1 how many types to skip, $2 limit. Each comes with the destinations that would now take some of its events.
SELECT event_type, count, first_seen, last_seen, ARRAY(
    SELECT name FROM outbox.destination
    WHERE id = ANY (ARRAY(SELECT destination_id FROM unnest(tenants) AS each (tenant), outbox.takers(event_type, each.tenant)))
    ORDER BY name
) AS matches
FROM (
    SELECT type AS event_type, sum(count)::bigint AS count, min(first_seen) AS first_seen, max(last_seen) AS last_seen,
           array_agg(tenant) AS tenants
    FROM (
        SELECT type, tenant, count(*), min(created_at) AS first_seen, max(created_at) AS last_seen
        FROM outbox.unrouted
        GROUP BY type, tenant
    ) AS shares
    GROUP BY type
    ORDER BY count DESC, type
    OFFSET $1 LIMIT $2
) AS groups
ORDER BY count DESC, event_type
