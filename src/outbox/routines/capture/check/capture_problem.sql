-- What is wrong with a capture and how to mend it, or NULL.
CREATE OR REPLACE FUNCTION outbox.capture_problem(known outbox.captured_table) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    own_name text := (pg_identify_object('pg_class'::regclass, known.source, 0)).identity;
    names text[] := parse_ident(known.table_name);
    is_replaced boolean := EXISTS (
        SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE nspname = names[1] AND relname = names[2] AND relkind IN ('r', 'p') AND pg_class.oid IS DISTINCT FROM known.source
          AND NOT EXISTS (SELECT FROM outbox.captured_table WHERE source = pg_class.oid)
          -- It may have become a partition of its successor, or the other way round.
          AND NOT relispartition
    );
    mended text := CASE WHEN is_replaced THEN known.table_name ELSE own_name END;
    mend text := CASE
        WHEN known.is_outbox THEN 'call outbox.follow again, with an unsent that picks the rows which it has missed'
        WHEN NOT is_replaced AND outbox.missing_column(known.source, known.columns) IS NOT NULL THEN
            format('call outbox.capture with its present columns, and then CALL outbox.snapshot(%L)', mended)
        WHEN NOT is_replaced AND outbox.primary_key_of(known.source) IS NULL THEN
            format('give it a primary key, and then CALL outbox.snapshot(%L)', mended)
        ELSE format('CALL outbox.snapshot(%L)', mended)
    END;
    heir text := (
        SELECT min((pg_identify_object('pg_class'::regclass, inhrelid, 0)).identity) FROM pg_inherits JOIN pg_class ON oid = inhrelid
        WHERE inhparent = known.source AND NOT relispartition AND NOT EXISTS (SELECT FROM outbox.captured_table WHERE source = inhrelid)
    );
BEGIN
    RETURN CASE
        WHEN is_replaced THEN format('Another table has taken its place, and makes no events. To mend that, %s.', mend)
        WHEN own_name IS NULL THEN
            format('The table has been dropped. Make it again and %s, or SELECT outbox.stop_capture(%L).',
                   CASE WHEN known.is_outbox THEN 'follow it' ELSE format('CALL outbox.snapshot(%L)', known.table_name) END, known.table_name)
        WHEN known.is_mending THEN format('%s A snapshot is mending that. If it was cut off, %s.', known.fault, mend)
        WHEN known.fault IS NOT NULL THEN format('%s To mend that, %s.', known.fault, mend)
        WHEN heir IS NOT NULL THEN
            format('%s inherits from it, and makes no events. %s that table too, or end the inheritance.', heir,
                   CASE WHEN known.is_outbox THEN 'Follow' ELSE 'Capture and snapshot' END)
        WHEN known.baseline IS NULL THEN
            format('Its triggers could not be renewed, and may send changes out of order. As its owner, SELECT outbox.capture(%L%s).',
                   own_name, ', ' || quote_literal(known.columns::text))
    END;
END $$;
