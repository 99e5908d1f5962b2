-- Enqueues what this transaction has made of each deferrable key, in these partitions or in all. A version that it both
-- added and removed counts for nothing.
CREATE OR REPLACE FUNCTION outbox.enqueue_staged(parts oid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    net record;
BEGIN
    FOR net IN
        WITH staged AS (
            DELETE FROM outbox.staged_change WHERE xact = pg_current_xact_id() AND (parts IS NULL OR part = ANY (parts)) RETURNING *
        )
        SELECT capture, key, keys, operations,
               (array_agg(image) FILTER (WHERE NOT is_added))[1] AS before, (array_agg(image) FILTER (WHERE is_added))[1] AS after
        FROM (SELECT *, count(*) OVER (PARTITION BY part, version) AS mentions FROM staged) AS counted
        WHERE mentions = 1
        GROUP BY capture, key, keys, operations
        ORDER BY min(id)
    LOOP
        PERFORM outbox.enqueue_change(net.capture, net.key, net.keys, net.operations, net.before, net.after);
    END LOOP;
END $$;
