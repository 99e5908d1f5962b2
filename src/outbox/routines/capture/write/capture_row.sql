-- Makes the events of one change. It is the condition of the table's triggers, and always false.
--
-- PostgreSQL evaluates that condition as each row is written, but runs the triggers later, and those of a nested statement
-- first. Only here do changes come in their true order.
--
-- A condition runs as the writer, so anyone may call this. It answers only to a transaction that writes a captured table.
CREATE OR REPLACE FUNCTION outbox.capture_row(
    name text, keys text[], escaped text[], operations text[], is_deferrable boolean,
    part oid, old_version tid, new_version tid, before jsonb, after jsonb
) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old_key text;
    new_key text;
BEGIN
    -- A move between partitions is told for each of them, and once more for their root, with no table.
    IF part = 0 OR outbox.comes_with_events(name) THEN
        RETURN false;
    ELSIF pg_stat_get_xact_tuples_inserted(part) + pg_stat_get_xact_tuples_updated(part) + pg_stat_get_xact_tuples_deleted(part) = 0
        AND current_setting('track_counts')::boolean
    THEN
        RAISE insufficient_privilege USING MESSAGE = 'Only the triggers of a captured table call outbox.capture_row.';
    ELSIF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = part AND tgname = '_sendoff_capture' AND tgfoid = 'outbox.capture_change'::regproc) THEN
        -- A transaction that is older than the trigger does not see it, but does see the grant that came with it.
        IF NOT EXISTS (
            SELECT FROM pg_class
            WHERE oid = coalesce(pg_partition_root(part), part) AND has_function_privilege(relowner, 'outbox.capture_change'::regproc, 'EXECUTE')
        ) THEN
            PERFORM outbox.note_gap(name, 'A transaction that began before the table was made has written to it.');
            RETURN false;
        END IF;
    END IF;

    IF before IS NULL AND after IS NULL THEN
        PERFORM outbox.note_gap(name, 'A row made no event, since one of its virtual columns cannot be computed.');
        RETURN false;
    ELSIF new_version = '(0,1)' THEN
        INSERT INTO outbox.capture_note (capture, kind, part, file) VALUES (name, 'filled', part, pg_relation_filenode(part));
    END IF;

    IF NOT coalesce(after, before) ?& keys THEN
        -- A column of the key has been renamed or dropped.
        keys := coalesce(outbox.primary_key_of(part), '{}');
        escaped := outbox.escaped_key_parts(part);
    END IF;
    old_key := outbox.key_of_row(name, keys, escaped, before);
    new_key := outbox.key_of_row(name, keys, escaped, after);

    IF is_deferrable THEN
        -- Two rows may share a key until the commit, which alone shows what became of it.
        SET CONSTRAINTS outbox.capture_commit, outbox.route_event DEFERRED;
        PERFORM outbox.stage_change(name, keys, operations, old_key, part, old_version, false, before),
                outbox.stage_change(name, keys, operations, new_key, part, new_version, true, after);
    ELSIF old_key <> new_key THEN
        PERFORM outbox.enqueue_change(name, old_key, keys, operations, before, NULL);
        PERFORM outbox.enqueue_change(name, new_key, keys, operations, NULL, after);
    ELSE
        PERFORM outbox.enqueue_change(name, coalesce(new_key, old_key), keys, operations, before, after);
    END IF;
    RETURN false;
END $$;

GRANT EXECUTE ON FUNCTION outbox.capture_row TO PUBLIC;
