-- The word before a table's name that reads its partitions, but no table that inherits from it.
CREATE OR REPLACE FUNCTION outbox.without_heirs(source regclass) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT 'ONLY' FROM pg_class WHERE oid = source AND relkind = 'r');
