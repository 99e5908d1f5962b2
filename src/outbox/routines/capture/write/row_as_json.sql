-- A row's wanted columns. It runs as the writer, and so does any type's own cast to JSON. The writer may have no right to
-- this schema, so nothing in it is named here. The settings make a value's text, and so a key, the same whoever writes.
--
-- `sent` and `unsent` are the names that are and are not wanted, or NULL if all are. `numbers` are columns of the table
-- `origin` that stay unsent under any name. Once a restore has changed the numbers, `origin` is NULL, and a new name is not
-- trusted.
--
-- If a column cannot be JSON at all, the reason is under the name "", which no column has.
CREATE OR REPLACE FUNCTION outbox.row_as_json(the_row anyelement, sent text[], unsent text[], origin oid, numbers integer[], takes_new boolean)
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    number integer;
    whole jsonb;
    name text;
    value jsonb;
    result jsonb := '{}';
BEGIN
    IF origin IS NULL THEN
        takes_new := false;
    ELSE
        FOREACH number IN ARRAY numbers LOOP
            -- This has the present name, also for a transaction whose snapshot is older.
            unsent := unsent || (pg_identify_object_as_address('pg_class'::regclass, origin, number)).object_names[3];
        END LOOP;
    END IF;
    BEGIN
        IF sent IS NULL THEN
            RETURN to_jsonb(the_row);
        END IF;
        whole := to_jsonb(jsonb_populate_record(the_row, jsonb_object(unsent, array_fill(NULL::text, ARRAY[cardinality(unsent)])))) - unsent;
        IF takes_new OR whole - sent = '{}' THEN
            RETURN whole;
        END IF;
        RETURN whole - ARRAY(SELECT jsonb_object_keys(whole - sent));
    EXCEPTION WHEN OTHERS OR assert_failure THEN
        NULL;
    END;

    FOR name IN
        SELECT attname FROM pg_type JOIN pg_attribute ON attrelid = typrelid
        WHERE pg_type.oid = pg_typeof(the_row) AND attnum > 0 AND NOT attisdropped
          AND (sent IS NULL OR attname <> ALL (unsent) AND (takes_new OR attname = ANY (sent)))
    LOOP
        BEGIN
            EXECUTE format('SELECT to_jsonb(($1).%I)', name) INTO value USING the_row;
            result := result || jsonb_build_object(name, value);
        EXCEPTION WHEN OTHERS OR assert_failure THEN
            -- A type whose own cast fails is sent as it would be without one. The text of a built-in type would pass for a value.
            BEGIN
                EXECUTE format('SELECT to_jsonb(concat(($1).%1$I)) WHERE pg_typeof(($1).%1$I)::oid >= 16384', name) INTO STRICT value USING the_row;
                result := result || jsonb_build_object(name, value);
            EXCEPTION WHEN OTHERS THEN
                result := result || jsonb_build_object('', format('The column %I cannot be written as JSON.', name));
            END;
        END;
    END LOOP;
    RETURN result;
END $$;

GRANT EXECUTE ON FUNCTION outbox.row_as_json TO PUBLIC;
