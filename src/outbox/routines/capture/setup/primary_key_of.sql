CREATE OR REPLACE FUNCTION outbox.primary_key_of(source regclass) RETURNS text[] LANGUAGE sql STABLE
RETURN (
    SELECT array_agg(attname::text ORDER BY number)
    FROM pg_index, unnest(indkey) WITH ORDINALITY AS part (attnum, number), pg_attribute
    WHERE indrelid = source AND indisprimary AND number <= indnkeyatts
      AND attrelid = source AND pg_attribute.attnum = part.attnum
);
