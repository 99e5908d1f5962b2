-- The function of a captured table's triggers, whose condition does the work and keeps it from running. It runs for a
-- trigger that could not be renewed yet and has no condition. Its arguments are the name, the key and any chosen columns.
CREATE OR REPLACE FUNCTION outbox.capture_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM outbox.capture_row(
        TG_ARGV[0], TG_ARGV[1]::text[], outbox.escaped_key_parts(TG_RELID), '{insert,update,delete}', false, TG_RELID, NULL, NULL,
        CASE WHEN TG_OP <> 'INSERT' THEN outbox.row_as_json(OLD, nullif(TG_ARGV[2], '')::text[], '{}', NULL, NULL, false) END,
        CASE WHEN TG_OP <> 'DELETE' THEN outbox.row_as_json(NEW, nullif(TG_ARGV[2], '')::text[], '{}', NULL, NULL, false) END
    );
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_change FROM PUBLIC;
