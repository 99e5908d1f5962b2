-- This transaction's events. A row that is visible while its own transaction has not ended can only be the caller's,
-- and savepoints have numbers just above their transaction's. It reads the whole table, which costs producers no index.
CREATE OR REPLACE FUNCTION outbox.enqueued() RETURNS TABLE (id uuid, type text, key text, payload json, headers jsonb)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET max_parallel_workers_per_gather = 0 AS $$
    SELECT id, type, key, payload, coalesce(headers, '{}')
    FROM (SELECT pg_current_xact_id_if_assigned()::text::bigint AS own OFFSET 0) AS caller,
         outbox.event,
         LATERAL (SELECT (xmin::text::bigint - own) & 4294967295 AS above) AS numbered
    WHERE own IS NOT NULL
      AND CASE WHEN above < 16777216 THEN pg_xact_status((own + above)::text::xid8) = 'in progress' END
    ORDER BY cmin::text::bigint, created_at
$$;
