-- Puts a capture's triggers back, and forgets what it has missed so far.
CREATE OR REPLACE FUNCTION outbox.accept_gap(source regclass) RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    known outbox.captured_table := outbox.table_record_of(source);
    level text := current_setting('client_min_messages');
BEGIN
    SET LOCAL client_min_messages = error;
    PERFORM outbox.capture(source, known.columns, known.name);
    PERFORM set_config('client_min_messages', level, true);
    UPDATE outbox.captured_table SET fault = NULL, lacks_deletes = false, is_mending = false WHERE name = known.name;
    known.problem := outbox.check_capture(known.name);
    IF known.problem IS NOT NULL THEN
        RAISE WARNING '%', known.problem;
    END IF;
END $$;
