-- Reading a row computes its virtual columns, and an error in that would fail the write. This tries them first, as the
-- writer, and tells the triggers' condition not to read a row for which they fail.
CREATE OR REPLACE FUNCTION outbox.try_virtual_columns() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    expressions text := (
        SELECT string_agg(pg_get_expr(adbin, adrelid), ', ')
        FROM pg_attribute JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attrelid = TG_RELID AND attgenerated = 'v'
    );
    attempt text := format('SELECT %s FROM (SELECT ($1).*, $2 AS tableoid OFFSET 0) AS the_row', expressions);
    is_unreadable boolean := false;
BEGIN
    BEGIN
        IF TG_OP <> 'INSERT' THEN
            EXECUTE attempt USING OLD, TG_RELID;
        END IF;
        IF TG_OP <> 'DELETE' THEN
            EXECUTE attempt USING NEW, TG_RELID;
        END IF;
    EXCEPTION WHEN OTHERS THEN
        is_unreadable := true;
    END;
    PERFORM set_config('sendoff.row_is_unreadable', is_unreadable::text, true);
    RETURN CASE WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END;
END $$;

GRANT EXECUTE ON FUNCTION outbox.try_virtual_columns TO PUBLIC;
