-- The same as record_of, for what only a table of `outbox.capture` can do.
CREATE OR REPLACE FUNCTION outbox.table_record_of(source regclass) RETURNS outbox.captured_table LANGUAGE plpgsql AS $$
DECLARE
    known outbox.captured_table := outbox.record_of(source, NULL);
BEGIN
    IF known.is_outbox IS NOT FALSE THEN
        RAISE invalid_parameter_value USING MESSAGE = format(CASE
            WHEN known.is_outbox THEN '%s is a followed outbox. Call outbox.follow again, with an unsent that picks any rows which it has missed.'
            ELSE '%s is not captured. Call outbox.capture first.'
        END, source);
    END IF;
    RETURN known;
END $$;
