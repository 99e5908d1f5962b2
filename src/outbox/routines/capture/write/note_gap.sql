-- Tells the next check that a change made no event. One note is enough for a transaction.
CREATE OR REPLACE FUNCTION outbox.note_gap(name text, reason text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('sendoff.gap_noted', true) IS DISTINCT FROM name THEN
        INSERT INTO outbox.capture_note (capture, kind, reason) VALUES (name, 'gap', reason);
        PERFORM set_config('sendoff.gap_noted', name, true);
    END IF;
END $$;
