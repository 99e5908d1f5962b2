-- Checks a table and records it, and gives the name of its events. It keeps writers out until the caller commits.
CREATE OR REPLACE FUNCTION outbox.admit_table(of_source regclass, wanted_name text, as_outbox boolean, with_columns text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    the_table pg_class := (SELECT pg_class FROM pg_class WHERE oid = of_source);
    known outbox.captured_table;
    unknown text := (SELECT min(name) FROM unnest(with_columns) AS name WHERE name <> ALL (outbox.columns_of(of_source)));
    fault text;
BEGIN
    DELETE FROM outbox.captured_table WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = source);
    SELECT * INTO known FROM outbox.captured_table WHERE source = of_source;
    wanted_name := coalesce(wanted_name, known.name, regexp_replace(the_table.relname, '[\x01- *\x7f]', '_', 'g'));
    fault := CASE
        WHEN the_table.relkind NOT IN ('r', 'p') OR the_table.relpersistence = 't' THEN 'it is no lasting table'
        WHEN the_table.relnamespace = 'outbox'::regnamespace THEN 'it is one of Sendoff''s own'
        WHEN the_table.relispartition THEN format('it is a partition; name %s instead', pg_partition_root(of_source))
        WHEN NOT as_outbox AND outbox.primary_key_of(of_source) IS NULL THEN
            'it has no primary key, by which its events would be named and kept in order'
        WHEN unknown IS NOT NULL THEN format('it has no column %I', unknown)
        WHEN wanted_name !~ '^[^\x01- *\x7f]{1,100}$' THEN 'its name must have 1 to 100 characters, and no space or "*"'
        WHEN known.is_outbox <> as_outbox THEN 'it is captured in another way; call outbox.stop_capture first'
        WHEN EXISTS (SELECT FROM outbox.captured_table WHERE name = wanted_name AND source <> of_source) THEN
            format('another table''s events are named %s; give this one a name, as in name => ''other''', wanted_name)
    END;
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s cannot be captured: %s.', of_source, fault);
    END IF;
    EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', of_source);
    INSERT INTO outbox.captured_table (source, name, is_outbox, columns) VALUES (of_source, wanted_name, as_outbox, with_columns)
    ON CONFLICT (source) DO UPDATE SET name = excluded.name, columns = excluded.columns;
    -- A new partition gets a copy of the trigger, which its maker must be allowed.
    IF the_table.relkind = 'p' THEN
        EXECUTE format('GRANT EXECUTE ON FUNCTION outbox.capture_change, outbox.capture_outbox_row TO %s', the_table.relowner::regrole);
    END IF;
    RETURN wanted_name;
END $$;
