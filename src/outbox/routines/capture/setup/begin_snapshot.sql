-- Starts a snapshot, unless one is unfinished and the capture has missed nothing since that began.
CREATE OR REPLACE FUNCTION outbox.begin_snapshot(of_source regclass) RETURNS outbox.captured_table
LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    known outbox.captured_table := outbox.table_record_of(of_source);
    is_broken boolean;
BEGIN
    PERFORM outbox.check_capture(known.name);
    SELECT source IS DISTINCT FROM of_source OR fault IS NOT NULL AND NOT is_mending INTO is_broken
    FROM outbox.captured_table WHERE name = known.name;
    IF is_broken THEN
        SET LOCAL client_min_messages = error;
        PERFORM outbox.capture(of_source, known.columns, known.name);
    END IF;
    UPDATE outbox.captured_table
    SET snapshot_began_at = now(), snapshot_ended_at = NULL, snapshot_rows = 0, snapshot_reached = NULL, is_mending = fault IS NOT NULL
    WHERE name = known.name AND (is_broken OR snapshot_began_at IS NULL OR snapshot_ended_at IS NOT NULL);
    PERFORM outbox.check_capture(known.name);
    RETURN (SELECT captured FROM outbox.captured_table AS captured WHERE name = known.name);
END $$;
