-- Enqueues what these staged changes have made of each deferrable key. A version that was both added and removed counts
-- for nothing.
CREATE OR REPLACE FUNCTION outbox.enqueue_staged(places tid[]) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    net record;
BEGIN
    PERFORM outbox.note_gap(capture, 'It was rewritten by a transaction that also changed its rows.')
    FROM outbox.staged_change WHERE ctid = ANY (places) GROUP BY capture, part HAVING min(file) <> max(file);
    FOR net IN
        WITH staged AS (DELETE FROM outbox.staged_change WHERE ctid = ANY (places) RETURNING *)
        SELECT capture, key, keys, operations,
               (array_agg(image) FILTER (WHERE NOT is_added))[1] AS before, (array_agg(image) FILTER (WHERE is_added))[1] AS after
        FROM (SELECT *, count(*) OVER (PARTITION BY part, file, version) AS mentions FROM staged) AS counted
        WHERE mentions = 1
        GROUP BY capture, key, keys, operations
        ORDER BY min(id)
    LOOP
        PERFORM outbox.enqueue_change(net.capture, net.key, net.keys, net.operations, net.before, net.after);
    END LOOP;
END $$;
