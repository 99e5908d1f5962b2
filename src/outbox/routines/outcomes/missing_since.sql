-- The stored events from a time on that a destination with these patterns and this tenant takes and has not had, each
-- with its position. For a delayed one that is where it joined a line, if it has. The destination need not exist yet.
-- The tail is left to the router.
CREATE OR REPLACE FUNCTION outbox.missing_since(of_destination integer, patterns text[], tenant text, since timestamptz)
RETURNS TABLE (event_id uuid, pos bigint, is_overtaken boolean) LANGUAGE plpgsql STABLE
SET enable_nestloop = off SET jit = off SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH had AS MATERIALIZED (
        SELECT * FROM outbox.had(of_destination)
    ), newest AS (
        SELECT key, max(pos) AS last_sent
        FROM (
            SELECT key COLLATE "C", max(pos) AS pos FROM had
            WHERE is_delivered
            GROUP BY key, version
            HAVING outbox.shares_keys(outbox.tenant_of(of_destination, version), tenant)
            UNION ALL
            SELECT key, pos FROM outbox.last_sent
            WHERE destination_id = of_destination AND outbox.shares_keys(last_sent.tenant, missing_since.tenant)
        ) AS sent
        GROUP BY key
    ), erased AS MATERIALIZED (
        -- This reads every event, but only where somebody has erased one.
        SELECT id FROM outbox.event WHERE erased_at IS NOT NULL AND EXISTS (SELECT FROM outbox.audit WHERE action = 'key.erase')
    ), missing AS (
        SELECT event_id, key, max(pos) AS pos FROM outbox.reference
        WHERE NOT is_in_tail AND created_at >= since
          AND outbox.takes(patterns, tenant, type, (SELECT headers ->> 'tenant' FROM outbox.event WHERE id = event_id))
          AND NOT EXISTS (SELECT FROM had WHERE had.event_id = reference.event_id)
          AND NOT EXISTS (SELECT FROM erased WHERE id = event_id)
        GROUP BY event_id, key
    )
    SELECT event_id, pos, outbox.is_overtaken(of_destination, event_id, pos, last_sent) FROM missing LEFT JOIN newest USING (key);
END $$;
