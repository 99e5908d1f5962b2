-- Enqueues a row of a home-made outbox, and says whether that made an event. `columns` name its type, key, payload and id,
-- or are NULL. Values are read by `concat`, which calls no cast that a type's owner may have written.
--
-- A row with no id of its own gets one from its primary key and its content, so it has the same one each time. `twin`
-- counts the equal rows of a table with no primary key. It is NULL for a row that is being inserted, which is always new.
CREATE OR REPLACE FUNCTION outbox.enqueue_row(
    the_row anyelement, name text, columns text[], is_binary boolean, keys text[], twin bigint, headers jsonb
) RETURNS boolean LANGUAGE plpgsql
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    text_of CONSTANT text := 'CASE WHEN num_nonnulls(($1).%1$I) = 1 THEN concat(($1).%1$I) END';
    values text[];
    omission text;
    brief jsonb;
    type text;
    digest text;
    own_id text;
BEGIN
    BEGIN
        EXECUTE format(
            'SELECT ARRAY[%s, %s, %s, %s, concat(%s), pg_typeof(($1).%I)::text]',
            format(text_of, columns[1]),
            CASE WHEN columns[2] IS NULL THEN 'NULL' ELSE format(text_of, columns[2]) END,
            format(CASE WHEN is_binary THEN 'convert_from(($1).%I, ''UTF8'')' ELSE text_of END, columns[3]),
            CASE WHEN columns[4] IS NULL THEN 'NULL' ELSE format(text_of, columns[4]) END,
            coalesce('ROW(' || (SELECT string_agg(format('($1).%I', part), ', ') FROM unnest(keys) AS part) || ')', '$1'),
            columns[3]
        ) INTO values USING the_row;
        IF values[6] IN ('oid', 'lo') THEN
            RAISE data_exception USING MESSAGE = 'its payload is the number of a large object';
        END IF;
        PERFORM coalesce(values[3], '')::json ->> '';
    EXCEPTION WHEN OTHERS THEN
        omission := 'The row cannot be read: ' || SQLERRM || '.';
    END;
    brief := jsonb_build_object('text', CASE WHEN omission IS NULL THEN left(values[3], 1000) ELSE values[3] END);
    type := coalesce(values[1], name || '.unreadable');

    own_id := translate(values[4], '-{} ', '');
    IF own_id ~* '^[0-9a-f]{32}$' THEN
        RETURN outbox.enqueue_anyway(own_id::uuid, type, values[2], values[3], brief, omission, headers);
    END IF;
    digest := encode(sha256(convert_to(concat(ROW(name, values[1:3], coalesce(values[5], concat(the_row)), coalesce(twin, 1))), 'UTF8')), 'hex');
    -- A UUID of version 8.
    own_id := left(digest, 12) || '8' || substr(digest, 14, 3) || '8' || substr(digest, 18, 15);
    IF outbox.enqueue_anyway(own_id::uuid, type, values[2], values[3], brief, omission, headers) THEN
        RETURN true;
    ELSIF twin IS NULL THEN
        RETURN outbox.enqueue_anyway(NULL, type, values[2], values[3], brief, omission, headers);
    END IF;
    RETURN false;
END $$;
