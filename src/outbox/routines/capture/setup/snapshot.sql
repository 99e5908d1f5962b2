-- Enqueues the rows that a captured table has, and commits as it goes. It goes on where an unfinished one stopped. If the
-- capture has missed changes, it mends that.
CREATE OR REPLACE PROCEDURE outbox.snapshot(source regclass) LANGUAGE plpgsql AS $$
DECLARE
    told_at timestamptz := clock_timestamp();
    known outbox.captured_table;
BEGIN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    known := outbox.begin_snapshot(source);
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    IF known.is_mending AND known.snapshot_reached IS NULL AND 'delete' = ANY (known.operations) THEN
        PERFORM outbox.enqueue_vanished(known);
    END IF;
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        EXIT WHEN NOT outbox.advance_snapshot(source);
        IF clock_timestamp() > told_at + interval '5 seconds' THEN
            told_at := clock_timestamp();
            RAISE NOTICE 'Rows enqueued so far: %', (SELECT snapshot_rows FROM outbox.captured_table WHERE name = known.name);
        END IF;
    END LOOP;
    known.problem := outbox.check_capture(known.name);
    IF known.problem IS NOT NULL THEN
        RAISE WARNING '%', known.problem;
    END IF;
END $$;
