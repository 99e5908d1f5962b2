-- A column that is left out, and that a rebuilt or restored table lacks. It may be there under another name.
CREATE OR REPLACE FUNCTION outbox.lost_column(known outbox.captured_table, source regclass) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT outbox.missing_column(source, known.without)
    WHERE known.origin IS DISTINCT FROM source
      AND cardinality(known.without_numbers) > (SELECT count(*) FROM pg_attribute WHERE attrelid = source AND attname = ANY (known.without))
$$;
