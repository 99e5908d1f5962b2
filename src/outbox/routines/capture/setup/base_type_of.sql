-- A column's type, or the one that its domain is over.
CREATE OR REPLACE FUNCTION outbox.base_type_of(source regclass, of_column text) RETURNS pg_type LANGUAGE sql STABLE AS $$
    SELECT base FROM pg_attribute JOIN pg_type AS declared ON declared.oid = atttypid
    JOIN pg_type AS base ON base.oid = coalesce(nullif(declared.typbasetype, 0), declared.oid)
    WHERE attrelid = source AND attname = of_column
$$;
