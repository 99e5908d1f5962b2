CREATE OR REPLACE FUNCTION outbox.columns_of(source regclass) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped);
