-- The stored events from a time on that a destination with these patterns and this tenant takes and has not had, each
-- with its position. The destination need not exist yet. The tail is left to the router.
CREATE OR REPLACE FUNCTION outbox.missing_since(of_destination integer, patterns text[], tenant text, since timestamptz)
RETURNS TABLE (event_id uuid, pos bigint, is_overtaken boolean) LANGUAGE plpgsql STABLE
SET enable_nestloop = off SET jit = off SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    unrecorded CONSTANT outbox.unrecorded_purge := (SELECT own FROM outbox.unrecorded_purge AS own WHERE destination_id = of_destination);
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
        SELECT event_id, key, max(pos) AS pos, min(created_at) AS created_at FROM outbox.reference
        WHERE NOT is_in_tail AND created_at >= since
          AND outbox.takes(patterns, tenant, type, (SELECT headers ->> 'tenant' FROM outbox.event WHERE id = event_id))
          AND NOT EXISTS (SELECT FROM had WHERE had.event_id = reference.event_id)
          AND NOT EXISTS (SELECT FROM erased WHERE id = event_id)
        GROUP BY event_id, key
    ), placed AS (
        SELECT event_id, key, coalesce(delay.pos, missing.pos) AS pos, created_at FROM missing LEFT JOIN outbox.delay USING (event_id)
    )
    SELECT event_id, pos, outbox.is_overtaken(of_destination, event_id, key, pos, created_at, last_sent, unrecorded)
    FROM placed LEFT JOIN newest USING (key);
END $$;
