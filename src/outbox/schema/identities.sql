-- $1 schema. Gives each identity's sequence, table and column, quoted for SQL.
SELECT sequence, attrelid::regclass::text, quote_ident(attname)
FROM (
    SELECT attrelid, attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relnamespace = to_regnamespace($1) AND relkind = 'r' AND attidentity <> '' AND NOT attisdropped
    OFFSET 0
) AS identity,
pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence
WHERE has_sequence_privilege(sequence, 'UPDATE') AND has_sequence_privilege(sequence, 'SELECT, USAGE')
