-- Says what is wrong with a type or a key, or gives NULL.
CREATE OR REPLACE FUNCTION outbox.name_fault(what text, name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN name = '' THEN 'the ' || what || ' is empty; it must have 1 to 255 characters'
    WHEN length(name) > 255 THEN 'the ' || what || ' has ' || length(name)::text || ' characters; the limit is 255'
    WHEN name ~ '[\x01-\x1f\x7f]' THEN 'the ' || what || ' holds a control character'
END;
