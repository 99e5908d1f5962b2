-- As outbox.missing_since, for some events. Its cost does not grow with what the destination has had of other keys.
CREATE OR REPLACE FUNCTION outbox.missing_among(of_destination integer, of_tenant text, events uuid[])
RETURNS TABLE (event_id uuid, pos bigint, is_overtaken boolean) LANGUAGE sql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET work_mem = '64MB' AS $$
    WITH line AS MATERIALIZED (
        SELECT key, array_agg(event_id) AS event_ids, array_agg(pos) AS positions, array_agg(created_at) AS times, greatest(
            (
                SELECT max(pos) FROM outbox.last_sent
                WHERE key = stored.key AND destination_id = of_destination AND outbox.shares_keys(tenant, of_tenant)
            ),
            (
                SELECT max(pos) FROM outbox.outcome
                WHERE key <> '' AND key = stored.key AND CASE WHEN destination_id = of_destination AND outcome = 'delivered' THEN
                    outbox.shares_keys(outbox.tenant_of(of_destination, version), of_tenant)
                END
            )
        ) AS last_sent
        FROM unnest(events) AS chosen (event_id),
        LATERAL (
            SELECT min(key) AS key, min(created_at) AS created_at,
                   coalesce((SELECT pos FROM outbox.delay WHERE event_id = chosen.event_id), max(pos)) AS pos
            FROM outbox.reference WHERE event_id = chosen.event_id
        ) AS stored
        WHERE created_at IS NOT NULL AND (
            SELECT 1 FROM outbox.outcome WHERE event_id = chosen.event_id AND (destination_id = of_destination AND is_had) IS TRUE
            LIMIT 1
        ) IS NULL
        GROUP BY key
    )
    SELECT event_id, pos, outbox.is_overtaken(of_destination, event_id, key, pos, created_at, last_sent, unrecorded)
    FROM line CROSS JOIN unnest(event_ids, positions, times) AS missing (event_id, pos, created_at)
    LEFT JOIN outbox.unrecorded_purge AS unrecorded ON destination_id = of_destination
$$;
