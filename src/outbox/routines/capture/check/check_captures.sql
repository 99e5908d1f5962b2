-- Checks each capture. One whose table is locked is left for the next time.
CREATE OR REPLACE FUNCTION outbox.check_captures() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' AS $$
DECLARE
    each_name text;
BEGIN
    IF current_setting('transaction_read_only')::boolean THEN
        RETURN;
    END IF;
    PERFORM outbox.recover_captures();
    FOR each_name IN SELECT name FROM outbox.captured_table ORDER BY name LOOP
        BEGIN
            PERFORM outbox.check_capture(each_name);
        EXCEPTION
            WHEN lock_not_available THEN
                NULL;
            WHEN OTHERS THEN
                UPDATE outbox.captured_table SET problem = format('It cannot be checked: %s.', SQLERRM) WHERE name = each_name;
        END;
    END LOOP;

    -- This comes last, since it keeps writers out until the commit.
    FOR each_name IN SELECT name FROM outbox.captured_table WHERE source IS NOT NULL ORDER BY name LOOP
        BEGIN
            PERFORM outbox.renew_triggers(each_name);
        EXCEPTION WHEN OTHERS THEN
            -- The check tells of whatever this costs.
            NULL;
        END;
    END LOOP;
END $$;
