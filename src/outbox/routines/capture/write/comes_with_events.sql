-- Whether the rows that this session writes are copies, whose events are copied along with them.
CREATE OR REPLACE FUNCTION outbox.comes_with_events(of_capture text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF current_setting('session_replication_role') = 'replica' THEN
        RETURN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = 'outbox.event'::regclass);
    ELSIF current_setting('application_name') = 'pg_restore' THEN
        -- With several jobs, it may make a table's triggers while it still fills the partitions. Rows that it brings to a
        -- database whose capture is at work are new.
        RETURN NOT EXISTS (SELECT FROM outbox.captured_table WHERE name = of_capture AND baseline ->> 'copy' = outbox.this_copy());
    END IF;
    RETURN false;
END $$;
