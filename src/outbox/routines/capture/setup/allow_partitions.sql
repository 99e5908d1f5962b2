-- Whoever makes a partition makes a copy of the triggers, and needs the right to their function. `capture_row` also goes by
-- this grant.
CREATE OR REPLACE FUNCTION outbox.allow_partitions(source regclass, is_outbox boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    owner regrole := (SELECT relowner FROM pg_class WHERE oid = source);
    routine regproc := CASE WHEN is_outbox THEN 'outbox.capture_outbox_row' ELSE 'outbox.capture_change' END;
BEGIN
    IF NOT has_function_privilege(owner, routine, 'EXECUTE') THEN
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', routine, owner);
    END IF;
END $$;
