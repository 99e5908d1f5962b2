CREATE OR REPLACE FUNCTION outbox.stop_capture(source regclass) RETURNS void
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
