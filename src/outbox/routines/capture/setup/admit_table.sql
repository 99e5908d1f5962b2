-- Checks a table and gives its record, which is new, or its own, or that of the table whose place it has taken. It keeps
-- writers out until the caller commits. What the capture has missed so far is in the record.
CREATE OR REPLACE FUNCTION outbox.admit_table(of_source regclass, wanted_name text, as_outbox boolean)
RETURNS outbox.captured_table LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    the_table pg_class := (SELECT pg_class FROM pg_class WHERE oid = of_source);
    full_name text := (pg_identify_object('pg_class'::regclass, of_source, 0)).identity;
    known outbox.captured_table := outbox.record_of(of_source, wanted_name);
BEGIN
    wanted_name := coalesce(wanted_name, known.name, regexp_replace(the_table.relname, E'[\\x01- *\\x7f]', '_', 'g'));
    PERFORM outbox.refuse_capture(of_source, CASE
        WHEN the_table.relkind NOT IN ('r', 'p') OR the_table.relpersistence = 't' THEN 'it is no lasting table'
        WHEN the_table.relnamespace = 'outbox'::regnamespace THEN 'it is one of Sendoff''s own'
        WHEN the_table.relispartition THEN format('it is a partition; name %s instead', pg_partition_root(of_source))
        WHEN NOT as_outbox AND outbox.primary_key_of(of_source) IS NULL THEN
            'it has no primary key, by which its events would be named and kept in order'
        WHEN wanted_name !~ E'^[^\\x01- *\\x7f]{1,100}$' THEN 'its name must have 1 to 100 characters, and no space or "*"'
        WHEN known.is_outbox <> as_outbox THEN 'it is captured in another way; call outbox.stop_capture first'
        WHEN EXISTS (SELECT FROM outbox.captured_table WHERE name = wanted_name AND name IS DISTINCT FROM known.name) THEN
            format('another table''s events are named %s; give this one a name, as in name => ''other''', wanted_name)
    END);
    EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', of_source);

    IF known.name IS NULL THEN
        DELETE FROM outbox.capture_note WHERE capture = wanted_name;
        INSERT INTO outbox.captured_table (source, name, is_outbox, table_name) VALUES (of_source, wanted_name, as_outbox, full_name)
        RETURNING * INTO known;
    ELSE
        PERFORM outbox.check_capture(known.name);
        IF known.source IS DISTINCT FROM of_source THEN
            PERFORM outbox.remove_triggers(known.source);
            UPDATE outbox.captured_table SET fault = 'The table has been replaced.', lacks_deletes = true, is_mending = false
            WHERE name = known.name;
        END IF;
        UPDATE outbox.captured_table SET source = of_source, name = wanted_name, table_name = full_name, earlier_names = '{}'
        WHERE name = known.name RETURNING * INTO known;
    END IF;
    RETURN known;
END $$;
