-- Enqueues a `deleted` for each row that is about to be truncated, or else notes why it cannot.
CREATE OR REPLACE FUNCTION outbox.capture_truncation() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    known outbox.captured_table;
    -- Each partition has this trigger, except one that is newer than the latest check. The nearest trigger stands in for it.
    parts oid[] := ARRAY(
        SELECT relid FROM pg_partition_tree(TG_RELID) AS tree
        WHERE isleaf AND TG_RELID = (
            SELECT above.relid FROM pg_partition_ancestors(tree.relid) WITH ORDINALITY AS above (relid, distance)
            WHERE EXISTS (SELECT FROM pg_trigger WHERE tgrelid = above.relid AND tgname = TG_NAME AND tgenabled <> 'D')
            ORDER BY distance LIMIT 1
        )
        UNION SELECT TG_RELID WHERE pg_partition_root(TG_RELID) IS NULL
    );
    obstacle text;
BEGIN
    SELECT * INTO known FROM outbox.captured_table
    WHERE source = TG_RELID OR source IN (SELECT relid FROM pg_partition_ancestors(TG_RELID));
    IF NOT FOUND OR known.is_outbox OR 'delete' <> ALL (known.operations) OR outbox.comes_with_events(known.name) THEN
        RETURN NULL;
    END IF;

    obstacle := CASE
        WHEN TG_WHEN = 'AFTER' THEN 'its triggers had not been renewed'
        WHEN NOT EXISTS (SELECT FROM unnest(parts) AS part WHERE pg_relation_size(part) > 0) THEN NULL
        WHEN current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
            'only a transaction at READ COMMITTED sees all the rows that it truncates'
        WHEN EXISTS (
            SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND relation = 'outbox.event'::regclass AND mode = 'AccessExclusiveLock'
        ) THEN 'outbox.event was truncated too'
    END;
    IF obstacle IS NULL THEN
        BEGIN
            PERFORM outbox.enqueue_staged(ARRAY(SELECT ctid FROM outbox.staged_change WHERE xact = pg_current_xact_id() AND part = ANY (parts)));
            PERFORM outbox.enqueue_truncated(known, TG_RELID, ARRAY(SELECT part FROM unnest(parts) AS part WHERE pg_relation_size(part) > 0));
        EXCEPTION WHEN OTHERS THEN
            -- Other errors may quote a value.
            obstacle := CASE WHEN SQLSTATE IN ('42501', '0A000') THEN SQLERRM ELSE 'its rows could not be read (SQLSTATE ' || SQLSTATE || ')' END;
        END;
    END IF;
    IF obstacle IS NULL THEN
        INSERT INTO outbox.capture_note (capture, kind, part, file)
        SELECT known.name, 'emptied', part, pg_relation_filenode(part) FROM unnest(parts) AS part;
    ELSE
        PERFORM outbox.note_gap(known.name, format('A TRUNCATE made no events: %s.', obstacle));
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_truncation FROM PUBLIC;
