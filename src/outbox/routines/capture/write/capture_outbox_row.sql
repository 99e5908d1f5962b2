CREATE OR REPLACE FUNCTION outbox.capture_outbox_row() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT outbox.comes_with_events(TG_ARGV[0]) THEN
        PERFORM outbox.enqueue_row(NEW, TG_ARGV[0], TG_ARGV[1]::text[], TG_ARGV[2]::boolean, outbox.primary_key_of(TG_RELID), NULL, NULL);
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_outbox_row FROM PUBLIC;
