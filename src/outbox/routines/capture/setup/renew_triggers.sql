-- Brings a working capture's triggers up to date with its table, as far as Sendoff's owner may.
CREATE OR REPLACE FUNCTION outbox.renew_triggers(of_capture text) RETURNS void LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
DECLARE
    known outbox.captured_table := (SELECT captured FROM outbox.captured_table AS captured WHERE name = of_capture);
    newcomer regclass;
BEGIN
    PERFORM outbox.allow_partitions(known.source, known.is_outbox);
    IF known.fault IS NOT NULL OR outbox.lost_column(known, known.source) IS NOT NULL
        OR NOT EXISTS (SELECT FROM pg_class WHERE oid = known.source AND pg_has_role(relowner, 'USAGE'))
    THEN
        RETURN;
    END IF;

    IF (CASE
        WHEN known.is_outbox THEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = known.source AND tgname = '_sendoff_capture' AND tgenabled = 'O')
        ELSE known.baseline IS NULL OR outbox.lacks_virtual_trigger(known.source) OR known.sent IS NOT NULL AND (
            known.origin IS DISTINCT FROM known.source OR EXISTS (
                SELECT FROM outbox.captured_column
                WHERE capture = of_capture
                  AND (name <> ALL (known.sent || known.unsent) OR name = ANY (known.without) AND number <> ALL (known.without_numbers))
            )
        )
    END) THEN
        PERFORM set_config('lock_timeout', '500ms', true) WHERE known.baseline IS NULL;
        PERFORM FROM outbox.captured_table WHERE name = of_capture FOR NO KEY UPDATE;
        EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', known.source);
        -- New triggers would cover the traces of what the old ones have missed.
        PERFORM outbox.check_capture(of_capture);
        IF known.is_outbox THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _sendoff_capture', known.source);
            UPDATE outbox.captured_table SET baseline = outbox.capture_state(name) WHERE name = of_capture;
        ELSE
            PERFORM outbox.install_triggers(of_capture);
        END IF;
        PERFORM outbox.check_capture(of_capture);
    ELSIF 'delete' = ANY (known.operations) AND NOT known.is_outbox THEN
        -- A few at a time, so that their writers wait only briefly.
        FOR newcomer IN
            SELECT oid FROM jsonb_populate_recordset(NULL::outbox.captured_part, known.baseline -> 'parts')
            WHERE truncation_trigger IS NULL ORDER BY random() LIMIT 50
        LOOP
            BEGIN
                EXECUTE format('LOCK ONLY %s IN SHARE ROW EXCLUSIVE MODE NOWAIT', newcomer);
                PERFORM outbox.watch_truncation(of_capture, newcomer);
            EXCEPTION WHEN lock_not_available OR insufficient_privilege THEN
                NULL;
            END;
        END LOOP;
        PERFORM outbox.check_capture(of_capture) WHERE newcomer IS NOT NULL;
    END IF;
END $$;
