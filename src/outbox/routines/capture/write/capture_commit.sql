-- It runs at commit for each staged change, and the first run takes them all.
CREATE OR REPLACE FUNCTION outbox.capture_commit() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM outbox.staged_change WHERE xact = NEW.xact AND id = NEW.id) THEN
        PERFORM outbox.enqueue_staged(NULL);
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_commit FROM PUBLIC;
