-- A copy of the schema alone has the triggers but no records, and so has a database that a test cleaner has emptied. This
-- makes the records again from the triggers' arguments.
CREATE OR REPLACE FUNCTION outbox.recover_captures() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.captured_table (source, table_name, name, is_outbox, columns, without, without_numbers, operations, sent, unsent)
    SELECT tgrelid, (pg_identify_object('pg_class'::regclass, tgrelid, 0)).identity, arguments[1], is_outbox_row,
           array_remove(nullif(arguments[CASE WHEN is_outbox_row THEN 2 ELSE 3 END], '')::text[], NULL),
           coalesce(rest.without, '{}'), coalesce(rest.without_numbers, '{}'), coalesce(rest.operations, '{insert,update,delete}'),
           rest.sent, rest.unsent
    FROM pg_trigger,
    LATERAL (
        SELECT tgfoid = 'outbox.capture_outbox_row'::regproc AS is_outbox_row, ARRAY(
            -- Each ends with a zero byte.
            SELECT convert_from(decode(digits[1], 'hex'), getdatabaseencoding())
            FROM regexp_matches(encode(tgargs, 'hex'), '((?:[^0].|0[^0])*)00', 'g') AS digits
        ) AS arguments
    ) AS own,
    jsonb_populate_record(NULL::outbox.captured_table, arguments[4]::jsonb) AS rest
    WHERE tgname = '_sendoff_capture' AND tgfoid IN ('outbox.capture_change'::regproc, 'outbox.capture_outbox_row'::regproc)
      AND tgparentid = 0 AND NOT EXISTS (SELECT FROM outbox.captured_table WHERE source = tgrelid)
    ON CONFLICT DO NOTHING;
END $$;
