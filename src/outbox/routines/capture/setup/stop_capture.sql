CREATE OR REPLACE FUNCTION outbox.stop_capture(source regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM outbox.stop_capture(source::text);
END $$;

-- A table that has been dropped has only its name.
CREATE OR REPLACE FUNCTION outbox.stop_capture(source text) RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    known outbox.captured_table;
BEGIN
    PERFORM outbox.recover_captures();
    SELECT * INTO known FROM outbox.captured_table AS captured
    WHERE captured.source = to_regclass(stop_capture.source)
       OR parse_ident(table_name) IN (SELECT ARRAY[home::text] || parse_ident(stop_capture.source) FROM unnest(current_schemas(false)) AS home)
       OR parse_ident(table_name) = parse_ident(stop_capture.source)
    ORDER BY captured.source = to_regclass(stop_capture.source) DESC NULLS LAST LIMIT 1;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not captured.', source);
    END IF;
    DELETE FROM outbox.captured_table WHERE name = known.name;
    PERFORM outbox.remove_triggers(known.source);
    DELETE FROM outbox.capture_note WHERE capture = known.name;
END $$;
