-- Gives delayed events that have come due their positions, in that order. Each holds for every destination.
CREATE OR REPLACE FUNCTION outbox.place_delayed() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    due uuid;
BEGIN
    IF NOT EXISTS (SELECT FROM outbox.delay WHERE pos IS NULL AND due_at <= now()) THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();
    FOR due IN
        SELECT event_id FROM outbox.delay WHERE pos IS NULL AND due_at <= now()
        ORDER BY due_at, commit_pos
        LIMIT 4096
        FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        UPDATE outbox.delay SET pos = nextval('outbox.position') WHERE event_id = due;
    END LOOP;
END $$;
