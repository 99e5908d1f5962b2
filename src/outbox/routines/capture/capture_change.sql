-- The arguments are the name, the primary key's columns, and the chosen columns or nothing. The settings make a value's
-- text, and so a key, the same whoever writes.
CREATE OR REPLACE FUNCTION outbox.capture_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    name text := TG_ARGV[0];
    keys text[] := TG_ARGV[1];
    columns text[] := nullif(TG_ARGV[2], '');
    before jsonb;
    after jsonb;
BEGIN
    FOR attempt IN 1..2 LOOP
        before := CASE WHEN TG_OP <> 'INSERT' THEN outbox.row_as_json(OLD, TG_RELID, columns) END;
        after := CASE WHEN TG_OP <> 'DELETE' THEN outbox.row_as_json(NEW, TG_RELID, columns) END;
        EXIT WHEN coalesce(after, before) ?& keys;
        -- A column of the key has been renamed or dropped.
        keys := coalesce(outbox.primary_key_of(TG_RELID), '{}');
        columns := CASE WHEN columns IS NOT NULL THEN columns || keys END;
    END LOOP;

    IF TG_OP <> 'UPDATE' THEN
        PERFORM outbox.enqueue_change(name, CASE TG_OP WHEN 'INSERT' THEN 'inserted' ELSE 'deleted' END, keys, before, after);
    ELSIF outbox.key_of_row(name, keys, before) <> outbox.key_of_row(name, keys, after) THEN
        PERFORM outbox.enqueue_change(name, 'deleted', keys, before, NULL);
        PERFORM outbox.enqueue_change(name, 'inserted', keys, NULL, after);
    ELSIF before::text <> after::text OR after ? '' THEN
        PERFORM outbox.enqueue_change(name, 'updated', keys, before, after);
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_change FROM PUBLIC;
