-- Writes the tables as SQL, in a way that does not differ between versions of PostgreSQL as pg_dump's does.
SELECT E'-- Sendoff''s tables as the migrations leave them, for reading. A test writes this file, and nothing runs it.\n'
       || E'-- The functions and views are in the folders named `routines`.\n'
UNION ALL
(
    SELECT format(E'CREATE TABLE %s (\n    %s\n)%s;\n', oid::regclass, array_to_string(ARRAY(
        SELECT concat_ws(
            ' ', quote_ident(attname), format_type(atttypid, atttypmod),
            (SELECT 'COLLATE "C"' FROM pg_collation WHERE oid = attcollation AND collname = 'C'),
            CASE WHEN attidentity <> '' THEN 'GENERATED ALWAYS AS IDENTITY' WHEN attnotnull THEN 'NOT NULL' END,
            'DEFAULT ' || trim(regexp_replace(pg_get_expr(adbin, adrelid), '\s+', ' ', 'g'))
        )
        FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped
        ORDER BY attnum
    ) || ARRAY(
        SELECT format('CONSTRAINT %I %s', conname, regexp_replace(pg_get_constraintdef(oid), '\s+', ' ', 'g'))
        FROM pg_constraint WHERE conrelid = own.oid AND contype IN ('p', 'u', 'f', 'c')
        ORDER BY contype <> 'p', conname
    ), E',\n    '), ' WITH (' || array_to_string(reloptions, ', ') || ')') || array_to_string(ARRAY(
        SELECT pg_get_indexdef(indexrelid) || E';\n' FROM pg_index
        WHERE indrelid = own.oid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
        UNION ALL
        SELECT pg_get_triggerdef(oid) || E';\n' FROM pg_trigger WHERE tgrelid = own.oid AND NOT tgisinternal
        ORDER BY 1
    ), '')
    FROM pg_class AS own
    WHERE relkind = 'r' AND oid >= 16384
    ORDER BY relnamespace <> 'outbox'::regnamespace, oid::regclass::text
)
