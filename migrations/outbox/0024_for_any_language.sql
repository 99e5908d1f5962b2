-- What producers' tests, consumers and `sql` destinations need.

-- This transaction's events. A row that is visible while its own transaction has not ended can only be the caller's,
-- and savepoints have numbers just above their transaction's. It reads the whole table, which costs producers no index.
CREATE FUNCTION outbox.enqueued() RETURNS TABLE (id uuid, type text, key text, payload json, headers jsonb)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET max_parallel_workers_per_gather = 0 AS $$
    SELECT id, type, key, payload, coalesce(headers, '{}')
    FROM (SELECT pg_current_xact_id_if_assigned()::text::bigint AS own OFFSET 0) AS caller,
         outbox.event,
         LATERAL (SELECT (xmin::text::bigint - own) & 4294967295 AS above) AS numbered
    WHERE own IS NOT NULL
      AND CASE WHEN above < 16777216 THEN pg_xact_status((own + above)::text::xid8) = 'in progress' END
    ORDER BY cmin::text::bigint, created_at
$$;

-- Forgets the events that one consumer, or all, received longer ago than that. Gives their number.
CREATE OR REPLACE FUNCTION outbox.purge_inbox(older_than interval, consumer text DEFAULT NULL) RETURNS bigint LANGUAGE sql AS $$
    WITH purged AS (
        DELETE FROM outbox.inbox
        WHERE received_at < now() - older_than AND inbox.consumer = coalesce(purge_inbox.consumer, inbox.consumer)
        RETURNING 1
    )
    SELECT count(*) FROM purged
$$;

-- An inbox that stood alone was set aside before the first migration. It comes back with its rows and its grants.
DO $$ BEGIN
    IF to_regclass('outbox.inbox_alone') IS NOT NULL THEN
        DROP TABLE outbox.inbox;
        ALTER TABLE outbox.inbox_alone RENAME TO inbox;
        ALTER INDEX outbox.inbox_alone_pkey RENAME TO inbox_pkey;
    END IF;
END $$;

-- Whether a destination's effect commits with its SUCCESS. A program's own sink has no version, and may name any kind.
CREATE FUNCTION outbox.is_handler(kind text, version integer) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN kind = 'handler' OR kind = 'sql' AND version IS NOT NULL;
