-- What is wrong with a capture and how to mend it, or NULL.
CREATE OR REPLACE FUNCTION outbox.capture_problem(known outbox.captured_table) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    own_name text := (pg_identify_object('pg_class'::regclass, known.source, 0)).identity;
    successor regclass := outbox.successor_of(known);
    mended regclass := coalesce(successor, known.source);
    mended_name text := (pg_identify_object('pg_class'::regclass, mended, 0)).identity;
    mend text := CASE WHEN known.is_outbox THEN 'call outbox.follow again, with an unsent that picks the rows which it has missed' ELSE concat(
        CASE
            WHEN outbox.primary_key_of(mended) IS NULL THEN 'give it a primary key, and then '
            WHEN outbox.missing_column(mended, known.columns) IS NOT NULL THEN 'call outbox.capture with its present columns, and then '
            WHEN outbox.lost_column(known, mended) IS NOT NULL THEN
                format('call outbox.capture with the present names in without, since it has no column %s, and then ', outbox.lost_column(known, mended))
        END,
        format('CALL outbox.snapshot(%L)', mended_name)
    ) END;
    heir text := (
        SELECT min((pg_identify_object('pg_class'::regclass, inhrelid, 0)).identity) FROM pg_inherits JOIN pg_class ON oid = inhrelid
        WHERE inhparent = known.source AND NOT relispartition AND NOT EXISTS (SELECT FROM outbox.captured_table WHERE source = inhrelid)
    );
BEGIN
    RETURN CASE
        WHEN successor IS NOT NULL THEN
            format('Another table has taken its place, and makes no events. To mend that, %s.', mend)
            || CASE WHEN own_name IS NULL THEN '' ELSE format(
                ' If %s is unrelated, %s.', mended_name,
                CASE WHEN known.is_outbox THEN format('follow %s again', own_name) ELSE format('SELECT outbox.accept_gap(%L)', own_name) END
            ) END
        WHEN own_name IS NULL THEN
            format('The table has been dropped. Make it again and %s, or SELECT outbox.stop_capture(%L).',
                   CASE WHEN known.is_outbox THEN 'follow it' ELSE format('CALL outbox.snapshot(%L)', known.table_name) END, known.table_name)
        WHEN known.is_mending THEN format('%s A snapshot is mending that. If it was cut off, %s.', known.fault, mend)
        WHEN known.fault IS NOT NULL THEN format('%s To mend that, %s.', known.fault, mend)
        WHEN known.lacks_deletes AND 'delete' = ANY (known.operations) THEN
            format('The snapshot has sent every row. But a row that went unseen got no deleted if its events had been purged. '
                   'Have the receivers drop what the snapshot did not bring, and then SELECT outbox.accept_gap(%L).', own_name)
        WHEN heir IS NOT NULL THEN
            format('%s inherits from it, and makes no events. %s that table too, or end the inheritance.', heir,
                   CASE WHEN known.is_outbox THEN 'Follow' ELSE 'Capture and snapshot' END)
        WHEN known.baseline IS NULL OR outbox.lacks_virtual_trigger(known.source) AND NOT known.is_outbox THEN
            format('Its triggers could not be renewed, and may %s. As its owner, SELECT outbox.capture(%L%s).',
                   CASE WHEN known.baseline IS NULL THEN 'send changes out of order' ELSE 'fail a write whose virtual column cannot be computed' END,
                   own_name, ', ' || quote_literal(known.columns::text))
    END;
END $$;
