-- Enqueues the rows that a captured table has, and commits as it goes. It goes on where an unfinished one stopped.
CREATE OR REPLACE PROCEDURE outbox.snapshot(source regclass) LANGUAGE plpgsql AS $$
DECLARE
    told_at timestamptz := clock_timestamp();
BEGIN
    IF NOT EXISTS (SELECT FROM outbox.captured_table AS captured WHERE captured.source = snapshot.source AND NOT is_outbox) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not captured. Call outbox.capture first.', source);
    END IF;
    UPDATE outbox.captured_table AS captured
    SET snapshot_began_at = now(), snapshot_ended_at = NULL, snapshot_rows = 0, snapshot_reached = NULL
    WHERE captured.source = snapshot.source AND (snapshot_began_at IS NULL OR snapshot_ended_at IS NOT NULL);
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        EXIT WHEN NOT outbox.advance_snapshot(source);
        IF clock_timestamp() > told_at + interval '5 seconds' THEN
            told_at := clock_timestamp();
            RAISE NOTICE 'Rows enqueued so far: %', (SELECT snapshot_rows FROM outbox.captured_table AS captured WHERE captured.source = snapshot.source);
        END IF;
    END LOOP;
END $$;
