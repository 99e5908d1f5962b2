-- Triggers fire in the order of their names, and a later one may change the row again.
CREATE OR REPLACE FUNCTION outbox.capture(source regclass, columns text[] DEFAULT NULL, name text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    keys text[];
    member regclass;
BEGIN
    name := outbox.admit_table(source, name, false, columns);
    keys := outbox.primary_key_of(source);
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT OR UPDATE OR DELETE ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_change(%L, %L, %L)',
        source, name, keys, CASE WHEN columns IS NULL THEN '' ELSE (keys || columns)::text END
    );
    FOR member IN SELECT source UNION SELECT relid FROM pg_partition_tree(source) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER _sendoff_capture_truncation AFTER TRUNCATE ON %s
             EXECUTE FUNCTION outbox.capture_truncation(%L, %L)',
            member, name, member <> source
        );
    END LOOP;
END $$;
