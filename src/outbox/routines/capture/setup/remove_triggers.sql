-- Takes Sendoff's triggers from a table and its partitions, if it still exists.
CREATE OR REPLACE FUNCTION outbox.remove_triggers(source regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    trigger record;
BEGIN
    FOR trigger IN
        SELECT tgname, tgrelid::regclass FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
        WHERE pronamespace = 'outbox'::regnamespace AND tgparentid = 0 AND tgname ~ '^[_~]sendoff_capture'
          AND (tgrelid = source OR tgrelid IN (SELECT relid FROM pg_partition_tree(source)))
    LOOP
        EXECUTE format('DROP TRIGGER %I ON %s', trigger.tgname, trigger.tgrelid);
    END LOOP;
END $$;
