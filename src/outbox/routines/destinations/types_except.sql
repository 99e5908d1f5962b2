CREATE OR REPLACE FUNCTION outbox.types_except(types text[], others text[]) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT DISTINCT type FROM unnest(types) AS type WHERE type <> ALL (others) ORDER BY type);
