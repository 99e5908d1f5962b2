-- A row's wanted columns. It runs as the writer, and so does any type's own cast to JSON. The writer may have no right to
-- this schema, so nothing in it is named here. The settings make a value's text, and so a key, the same whoever writes.
--
-- `sent` and `unsent` are the columns that were and were not wanted when the capture began, or NULL if all are. A column
-- with another name may be an unsent one that was renamed. So it is sent only if all of those still stand before it.
--
-- If a column cannot be JSON at all, the reason is under the name "", which no column has.
CREATE OR REPLACE FUNCTION outbox.row_as_json(the_row anyelement, sent text[], unsent text[], takes_new boolean)
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    nulls jsonb;
    whole jsonb;
    names text[];
    name text;
    value jsonb;
    result jsonb := '{}';
BEGIN
    BEGIN
        IF sent IS NULL THEN
            RETURN to_jsonb(the_row);
        END IF;
        nulls := jsonb_object(unsent, array_fill(NULL::text, ARRAY[cardinality(unsent)]));
        whole := to_jsonb(jsonb_populate_record(the_row, nulls)) - unsent;
        IF whole - sent = '{}' THEN
            RETURN whole;
        END IF;
        names := ARRAY(SELECT json_object_keys(to_json(jsonb_populate_record(the_row, nulls))));
    EXCEPTION WHEN OTHERS OR assert_failure THEN
        whole := NULL;
        names := ARRAY(
            SELECT attname::text FROM pg_type JOIN pg_attribute ON attrelid = typrelid
            WHERE pg_type.oid = pg_typeof(the_row) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
        );
    END;

    FOR place IN 1..cardinality(names) LOOP
        name := names[place];
        CONTINUE WHEN name <> ALL (sent) AND NOT (takes_new AND names[:place - 1] @> unsent);
        IF whole IS NOT NULL THEN
            result := result || jsonb_build_object(name, whole -> name);
            CONTINUE;
        END IF;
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
