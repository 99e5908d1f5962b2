-- The first of these names that is no column of the table.
CREATE OR REPLACE FUNCTION outbox.missing_column(source regclass, names text[]) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT min(coalesce(quote_ident(name), 'NULL')) FROM unnest(names) AS name
    WHERE NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attname = name AND attnum > 0 AND NOT attisdropped)
);
