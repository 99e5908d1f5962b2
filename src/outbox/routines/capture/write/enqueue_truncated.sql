-- Enqueues a `deleted` for each row in these parts of a table. This runs as Sendoff's owner, so it calls no cast that a
-- type's owner may have written: a column whose type is not built in is sent as its text.
CREATE OR REPLACE FUNCTION outbox.enqueue_truncated(known outbox.captured_table, from_table regclass, parts oid[])
RETURNS void LANGUAGE plpgsql
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    keys text[] := outbox.primary_key_of(known.source);
    list text;
    is_key_sound boolean;
BEGIN
    IF parts = '{}' THEN
        RETURN;
    END IF;
    SELECT string_agg(format(CASE WHEN is_built_in THEN '%1$I' ELSE 'CASE WHEN num_nonnulls(%1$I) = 1 THEN concat(%1$I) END AS %1$I' END, name), ', '),
           count(*) FILTER (WHERE name = ANY (keys) AND (is_built_in OR is_text_in_json)) = cardinality(keys)
    INTO list, is_key_sound
    FROM outbox.captured_column AS own JOIN pg_type AS declared ON declared.oid = own.type
    JOIN pg_type AS base ON base.oid = coalesce(nullif(declared.typbasetype, 0), declared.oid),
    LATERAL (
        SELECT base.oid < 16384 AS is_built_in,
               base.typtype NOT IN ('c', 'd') AND base.typcategory <> 'A'
                   AND NOT EXISTS (SELECT FROM pg_cast WHERE castsource = base.oid AND casttarget = 'json'::regtype) AS is_text_in_json
    ) AS kind
    WHERE capture = known.name
      -- The check may not have seen yet that a column which is left out has been renamed.
      AND (name = ANY (keys) OR is_wanted AND outbox.is_sent(known, name, number) AND has_column_privilege(from_table, name, 'SELECT'));
    IF is_key_sound IS NOT TRUE THEN
        RAISE feature_not_supported USING MESSAGE = 'the text of its primary key may differ from that in its events';
    END IF;
    EXECUTE format(
        'SELECT count(outbox.enqueue_rows($1 || ''.deleted'', outbox.key_of_row($1, $2, $3, before), $2, before, NULL)::text)
         FROM (SELECT to_jsonb(the_row.*) AS before FROM (SELECT %s FROM %s %s WHERE tableoid = ANY ($4)) AS the_row OFFSET 0) AS truncated',
        list, CASE WHEN parts = ARRAY[from_table::oid] THEN 'ONLY' END, from_table
    ) USING known.name, keys, outbox.escaped_key_parts(known.source), parts;
END $$;
