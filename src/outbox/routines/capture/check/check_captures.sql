-- Checks each capture. One whose table is locked is left for the next time.
CREATE OR REPLACE FUNCTION outbox.check_captures() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' AS $$
DECLARE
    each_name text;
    known outbox.captured_table;
    newcomer regclass;
BEGIN
    FOR each_name IN SELECT name FROM outbox.captured_table WHERE NOT current_setting('transaction_read_only')::boolean ORDER BY name LOOP
        BEGIN
            PERFORM outbox.check_capture(each_name);
        EXCEPTION
            WHEN lock_not_available THEN
                CONTINUE;
            WHEN OTHERS THEN
                UPDATE outbox.captured_table SET problem = format('It cannot be checked: %s.', SQLERRM) WHERE name = each_name;
                CONTINUE;
        END;

        -- Where Sendoff's owner may, it renews triggers after an upgrade, and watches new partitions for TRUNCATE.
        SELECT * INTO known FROM outbox.captured_table WHERE name = each_name AND NOT is_outbox AND fault IS NULL;
        CONTINUE WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = known.source AND pg_has_role(relowner, 'USAGE'));
        BEGIN
            IF known.baseline IS NULL THEN
                SET LOCAL lock_timeout = '500ms';
                PERFORM FROM outbox.captured_table WHERE name = each_name FOR NO KEY UPDATE;
                PERFORM outbox.install_triggers(each_name), outbox.check_capture(each_name);
                SET LOCAL lock_timeout = '50ms';
            ELSIF 'delete' = ANY (known.operations) THEN
                FOR newcomer IN
                    SELECT oid FROM jsonb_populate_recordset(NULL::outbox.captured_part, known.baseline -> 'parts') WHERE truncation_trigger IS NULL
                LOOP
                    EXECUTE format('LOCK ONLY %s IN SHARE ROW EXCLUSIVE MODE NOWAIT', newcomer);
                    PERFORM outbox.watch_truncation(each_name, newcomer), outbox.check_capture(each_name);
                END LOOP;
            END IF;
        EXCEPTION WHEN OTHERS THEN
            -- The check tells of whatever this costs.
            NULL;
        END;
    END LOOP;
END $$;
