-- Enqueues a row of a home-made outbox. `columns` name its type, key, payload and id, or are NULL.
CREATE OR REPLACE FUNCTION outbox.enqueue_row(the_row anyelement, name text, columns text[], is_binary boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    values text[];
    event_id uuid;
    omission text;
BEGIN
    BEGIN
        EXECUTE format(
            'SELECT ARRAY[($1).%I::text, %s, %s, %s]', columns[1],
            coalesce('($1).' || quote_ident(columns[2]) || '::text', 'NULL'),
            format(CASE WHEN is_binary THEN 'convert_from(($1).%I, ''UTF8'')' ELSE '($1).%I::text' END, columns[3]),
            coalesce('($1).' || quote_ident(columns[4]) || '::text', 'NULL')
        ) INTO values USING the_row;
        event_id := values[4];
        PERFORM coalesce(values[3], '')::json ->> '';
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR undefined_column THEN
        omission := 'The row cannot be read: ' || SQLERRM || '.';
    END;
    PERFORM outbox.enqueue_anyway(
        event_id, coalesce(values[1], name || '.unreadable'), values[2], values[3],
        jsonb_build_object('text', CASE WHEN omission IS NULL THEN left(values[3], 1000) ELSE values[3] END), omission
    );
END $$;
