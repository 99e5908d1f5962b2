-- The destinations that take an event now, or that did in an epoch. Those of other tenants are not even read.
CREATE OR REPLACE FUNCTION outbox.takers(event_type text, event_tenant text, of_epoch bigint DEFAULT NULL)
RETURNS TABLE (destination_id integer, is_filtered boolean) LANGUAGE sql STABLE AS $$
    SELECT destination_id, is_filtered
    FROM (
        SELECT * FROM outbox.subscriptions(of_epoch) WHERE tenant IS NULL
        UNION ALL
        SELECT * FROM outbox.subscriptions(of_epoch) WHERE tenant = event_tenant COLLATE "C"
    ) AS candidate
    WHERE outbox.takes(patterns, tenant, event_type, event_tenant)
$$;
