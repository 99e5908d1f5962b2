-- Gives a captured table, or one of its partitions, the trigger for TRUNCATE, and lets Sendoff's owner read what that sends.
CREATE OR REPLACE FUNCTION outbox.watch_truncation(of_capture text, part regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reader regrole := (SELECT proowner FROM pg_proc WHERE oid = 'outbox.capture_truncation'::regproc);
    home regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = part);
    list text := (SELECT string_agg(quote_ident(one), ', ') FROM outbox.captured_table, unnest(sent) AS one WHERE name = of_capture);
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture_truncation BEFORE TRUNCATE ON %1$s EXECUTE FUNCTION outbox.capture_truncation();
         ALTER TABLE ONLY %1$s ENABLE ALWAYS TRIGGER _sendoff_capture_truncation',
        part
    );
    IF NOT has_table_privilege(reader, part, 'SELECT') THEN
        EXECUTE format('GRANT SELECT %s ON %s TO %s', '(tableoid, ' || list || ')', part, reader);
    END IF;
    IF NOT has_schema_privilege(reader, home, 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', home, reader);
    END IF;
END $$;
