-- Putting the triggers of capture on a table, and taking them off.

-- Checks a table and records it, and gives the name of its events. It keeps writers out until the caller commits.
CREATE FUNCTION outbox.admit_table(of_source regclass, wanted_name text, as_outbox boolean, with_columns text[])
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

-- Triggers fire in the order of their names, and a later one may change the row again.
CREATE FUNCTION outbox.capture(source regclass, columns text[] DEFAULT NULL, name text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    keys text[];
    member regclass;
BEGIN
    name := outbox.admit_table(source, name, false, columns);
    keys := outbox.primary_key_of(source);
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT OR UPDATE OR DELETE ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_change(%L, %L, %L)',
        source, name, keys, CASE WHEN columns IS NULL THEN '' ELSE (keys || columns)::text END
    );
    FOR member IN SELECT source UNION SELECT relid FROM pg_partition_tree(source) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER _sendoff_capture_truncation AFTER TRUNCATE ON %s
             EXECUTE FUNCTION outbox.capture_truncation(%L, %L)',
            member, name, member <> source
        );
    END LOOP;
END $$;

-- Makes each new row of a home-made outbox an event. The first call also enqueues the rows that meet the condition
-- `unsent`, in the order of `order_by` or else of the primary key, and gives their number.
CREATE FUNCTION outbox.follow(
    source regclass, type text, key text, payload text, id text DEFAULT NULL, unsent text DEFAULT 'false', order_by text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SET lock_timeout = '3s' SET row_security = off AS $$
DECLARE
    columns text[] := ARRAY[type, key, payload, id];
    is_binary boolean := EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attname = payload AND atttypid = 'bytea'::regtype);
    name text;
    is_new boolean;
    copied bigint := 0;
BEGIN
    order_by := coalesce(order_by, (SELECT string_agg(quote_ident(part), ', ') FROM unnest(outbox.primary_key_of(source)) AS part));
    IF type IS NULL OR payload IS NULL OR order_by IS NULL AND unsent <> 'false' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'Name the columns of the type and the payload, and give order_by if the table has no primary key.';
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'Call outbox.follow at READ COMMITTED, or it would miss the latest rows.';
    END IF;
    name := outbox.admit_table(source, NULL, true, array_remove(columns, NULL));
    is_new := NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = source AND tgname = '_sendoff_capture');
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_outbox_row(%L, %L, %L)',
        source, name, columns, is_binary
    );
    IF is_new AND unsent <> 'false' THEN
        EXECUTE format(
            'SELECT count(outbox.enqueue_row(the_row, $1, $2, $3)::text)
             FROM (SELECT old_row.*::%1$s AS the_row FROM %1$s AS old_row WHERE %2$s ORDER BY %3$s OFFSET 0) AS in_order',
            source, unsent, order_by
        ) INTO copied USING name, columns, is_binary;
    END IF;
    RETURN copied;
END $$;

CREATE FUNCTION outbox.stop_capture(source regclass) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '3s' SET client_min_messages = warning AS $$
DECLARE
    member regclass;
BEGIN
    DELETE FROM outbox.captured_table AS captured WHERE captured.source = stop_capture.source;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not captured.', source);
    END IF;
    EXECUTE format('DROP TRIGGER IF EXISTS _sendoff_capture ON %s', source);
    FOR member IN SELECT source UNION SELECT relid FROM pg_partition_tree(source) LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS _sendoff_capture_truncation ON %s', member);
    END LOOP;
END $$;
