CREATE OR REPLACE FUNCTION outbox.patterns_of(types text[]) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(
    SELECT replace(regexp_replace(type, E'[\\\\%_]', E'\\\\\\&', 'g'), '*', '%') FROM unnest(types) AS type
);
