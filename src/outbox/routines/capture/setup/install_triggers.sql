-- Gives a captured table the triggers that its record asks for, and takes the table as it is now for the next check.
CREATE OR REPLACE FUNCTION outbox.install_triggers(of_capture text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    known outbox.captured_table := (SELECT captured FROM outbox.captured_table AS captured WHERE name = of_capture);
    is_deferrable boolean := EXISTS (SELECT FROM pg_constraint WHERE conrelid = known.source AND contype = 'p' AND condeferrable);
    has_virtual boolean := EXISTS (SELECT FROM pg_attribute WHERE attrelid = known.source AND attgenerated = 'v');
    -- A dump keeps the name in this, and the number as it is.
    if_origin text := CASE WHEN known.columns IS NULL AND known.without = '{}' THEN 'NULL'
                           ELSE format('CASE WHEN %L::regclass = %2$s::oid THEN %2$s::oid END', known.source, known.source::oid) END;
    trigger record;
    images text[];
    side text;
BEGIN
    EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', known.source);
    IF known.columns IS NULL AND known.without = '{}' THEN
        known.sent := NULL;
        known.unsent := NULL;
    ELSE
        SELECT array_agg(name) FILTER (WHERE is_wanted), array_agg(name) FILTER (WHERE NOT is_wanted AND name <> ALL (known.without)) || known.without
        INTO known.sent, known.unsent FROM outbox.captured_column WHERE capture = of_capture;
    END IF;
    known.without_numbers := ARRAY(SELECT number FROM outbox.captured_column WHERE capture = of_capture AND name = ANY (known.without));
    PERFORM outbox.allow_partitions(known.source, false);

    FOR trigger IN
        SELECT * FROM (VALUES
            ('_sendoff_capture', 'UPDATE', 'OLD', 'NEW'), ('_sendoff_capture_insert', 'INSERT', NULL, 'NEW'), ('_sendoff_capture_delete', 'DELETE', 'OLD', NULL)
        ) AS kinds (name, event, old, new)
    LOOP
        images := '{}';
        FOREACH side IN ARRAY ARRAY[trigger.old, trigger.new] LOOP
            images := images || CASE WHEN side IS NULL THEN 'NULL' ELSE format(
                CASE WHEN has_virtual THEN 'CASE WHEN current_setting(''sendoff.row_is_unreadable'', true) IS DISTINCT FROM ''true'' THEN %s END' ELSE '%s' END,
                format('outbox.row_as_json(%s, %L, %L, %s, %L, %L)', side, known.sent, known.unsent, if_origin, known.without_numbers, known.columns IS NULL)
            ) END;
        END LOOP;
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER %I AFTER %s ON %s FOR EACH ROW
             WHEN (outbox.capture_row(%L, %L, %L, %L, %L, %s.tableoid, %s, %s, %s, %s))
             EXECUTE FUNCTION outbox.capture_change(%L, %L, %L, %L)',
            trigger.name, trigger.event, known.source,
            known.name, outbox.primary_key_of(known.source), outbox.escaped_key_parts(known.source), known.operations, is_deferrable,
            coalesce(trigger.new, trigger.old), coalesce(trigger.old || '.ctid', 'NULL'), coalesce(trigger.new || '.ctid', 'NULL'), images[1], images[2],
            -- These are for recover_captures.
            known.name, outbox.primary_key_of(known.source), coalesce(known.columns::text, ''),
            outbox.only_columns(to_jsonb(known), '{without,without_numbers,operations,sent,unsent}')
        );
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', known.source, trigger.name);
    END LOOP;
    IF has_virtual THEN
        -- Triggers fire in the order of their names, and this one must see the row as the others leave it.
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER "~sendoff_capture" BEFORE INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW EXECUTE FUNCTION outbox.try_virtual_columns();
             ALTER TABLE %1$s ENABLE ALWAYS TRIGGER "~sendoff_capture"',
            known.source
        );
    ELSIF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = known.source AND tgname = '~sendoff_capture') THEN
        EXECUTE format('DROP TRIGGER "~sendoff_capture" ON %s', known.source);
    END IF;

    UPDATE outbox.captured_table SET sent = known.sent, unsent = known.unsent, without_numbers = known.without_numbers, origin = source
    WHERE name = of_capture;
    IF 'delete' = ANY (known.operations) THEN
        PERFORM outbox.watch_truncation(of_capture, oid) FROM outbox.captured_part WHERE capture = of_capture;
    END IF;
    UPDATE outbox.captured_table SET baseline = outbox.capture_state(of_capture) WHERE name = of_capture;
END $$;
