-- The parts of a key whose colons could be taken for the one that follows them. A time's colons stand in known places.
CREATE OR REPLACE FUNCTION outbox.escaped_key_parts(source regclass) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT attname::text FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = source AND typcategory <> 'D' AND attname = ANY (trim_array(coalesce(outbox.primary_key_of(source), '{""}'), 1))
);
