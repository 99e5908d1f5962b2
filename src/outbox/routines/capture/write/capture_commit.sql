-- It runs at commit for each staged change, and the first run takes them all.
--
-- It follows them from the last to the first. Reading the index would make SERIALIZABLE writers fail each other, so that is
-- done only where the chain is broken, as by TRUNCATE or RESET ALL.
CREATE OR REPLACE FUNCTION outbox.capture_commit() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    places tid[];
BEGIN
    IF NOT EXISTS (SELECT FROM outbox.staged_change WHERE ctid = NEW.ctid) THEN
        RETURN NULL;
    END IF;
    WITH RECURSIVE chain (place) AS (
        SELECT nullif(current_setting('sendoff.last_staged', true), '')::tid
        UNION
        SELECT (SELECT previous FROM outbox.staged_change WHERE ctid = place) FROM chain WHERE place <> NEW.ctid
    )
    SELECT array_agg(place) INTO places FROM chain WHERE place IS NOT NULL;
    IF (NEW.ctid = ANY (places)) IS NOT TRUE THEN
        places := ARRAY(SELECT ctid FROM outbox.staged_change WHERE xact = NEW.xact);
    END IF;
    PERFORM outbox.enqueue_staged(places);
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_commit FROM PUBLIC;
